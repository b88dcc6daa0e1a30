"""Groups of rows that some attributes cannot tell apart, updated in time proportional to one column."""

import numpy as np
from scipy.sparse import csr_array

from fenlei.jit import kernel


class Columns:
    """Each attribute's rows and their values, ordered by value."""

    def __init__(self, table: csr_array) -> None:
        columns = table.tocsc()
        self.shape, self._offsets = table.shape, columns.indptr.tolist()
        order = np.lexsort((columns.data, np.repeat(np.arange(table.shape[1]), np.diff(columns.indptr))))
        self._rows, self._values = (
            columns.indices[order].astype(np.int64),
            columns.data[order].astype(np.int64),
        )

    def __getitem__(self, attribute: int) -> tuple[np.ndarray, np.ndarray]:
        place = slice(self._offsets[attribute], self._offsets[attribute + 1])
        return self._rows[place], self._values[place]


class Partition:
    def __init__(self, groups: np.ndarray) -> None:
        self._groups = groups.astype(np.int64)
        self._sizes = np.bincount(self._groups, minlength=len(groups))
        self._unused = np.flatnonzero(self._sizes == 0).tolist()

    def parted(self, rows: np.ndarray, values: np.ndarray) -> int:
        """How many pairs of rows that share a group this column would part."""
        return _parted(self._groups, self._sizes, rows, values)

    def split(self, rows: np.ndarray, values: np.ndarray) -> None:
        pieces, piece_of, sizes = np.unique(
            self._groups[rows] << 8 | values, return_inverse=True, return_counts=True
        )
        np.subtract.at(self._sizes, pieces >> 8, sizes)
        touched = np.unique(pieces >> 8)
        self._unused += touched[self._sizes[touched] == 0].tolist()
        numbers = np.array([self._unused.pop() for _ in pieces])
        self._groups[rows], self._sizes[numbers] = numbers[piece_of], sizes


@kernel
def _parted(groups: np.ndarray, sizes: np.ndarray, rows: np.ndarray, values: np.ndarray) -> int:
    """The rows of each value in turn leave their groups, and part from all that are still there."""
    pairs = first = 0
    for last in range(1, rows.size + 1):
        if last == rows.size or values[last] != values[first]:
            for row in rows[first:last]:
                sizes[groups[row]] -= 1
            for row in rows[first:last]:
                pairs += sizes[groups[row]]
            first = last
    for row in rows:
        sizes[groups[row]] += 1
    return pairs


class Indiscernible:
    """Rows are alike where the sums of a random 64-bit number for each of their values are equal."""

    def __init__(self, columns: Columns, attributes: list[int], decisions: np.ndarray) -> None:
        self._columns, self._decisions = columns, decisions
        self._sums = np.zeros(columns.shape[0], np.uint64)
        for attribute in attributes:
            rows, numbers = self._numbers(attribute)
            self._sums[rows] += numbers
        self._sort()

    def cost_of_removing(self, attribute: int) -> tuple[int, int]:
        """The pairs of rows of different classes that become alike, and the rows that become inconsistent."""
        rows, numbers = self._numbers(attribute)
        after = self._sums[rows] - numbers
        met = np.unique(after)
        firsts, lasts = (self._sorted.searchsorted(met, side) for side in ("left", "right"))
        joined = lasts > firsts
        others = np.concatenate(
            [rows[:0], *map(self._order.__getitem__, map(slice, firsts[joined], lasts[joined]))]
        )
        decisions = self._decisions[np.concatenate([rows, others])]
        confusion_before, confusion_after = (
            _confusion(np.concatenate([sums, self._sums[others]]), decisions)
            for sums in (self._sums[rows], after)
        )
        return confusion_after[0] - confusion_before[0], confusion_after[1] - confusion_before[1]

    def remove(self, attribute: int) -> None:
        rows, numbers = self._numbers(attribute)
        self._sums[rows] -= numbers
        self._sort()

    def _numbers(self, attribute: int) -> tuple[np.ndarray, np.ndarray]:
        rows, values = self._columns[attribute]
        return rows, np.random.PCG64(attribute).random_raw(values.max(initial=0) + 1)[values]

    def _sort(self) -> None:
        self._order = np.argsort(self._sums)
        self._sorted = self._sums[self._order]


def _confusion(sums: np.ndarray, decisions: np.ndarray) -> tuple[int, int]:
    """Twice the pairs of alike rows of different classes, and the rows that are in such a pair."""
    cells = sums + decisions.astype(np.uint64)
    rivals = _copies(sums) - _copies(cells)
    return int(rivals.sum()), int(np.count_nonzero(rivals))


def _copies(keys: np.ndarray) -> np.ndarray:
    ordered = np.sort(keys)
    return np.asarray(ordered.searchsorted(keys, "right") - ordered.searchsorted(keys, "left"))
