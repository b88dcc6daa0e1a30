"""A pruned matrix of terms by columns, and its product with a batch of documents."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fenlei.arrays import Floats, Indexes, Shorts, all_below, are_offsets, offsets_of, require
from fenlei.jit import inline, kernel, prefetch
from fenlei.lanes import LANES, add_scaled, zero_rows
from fenlei.text.counts import Block

_AHEAD = 16


class Weights(Struct):
    """Compressed sparse rows, one for each term. A weight is its value times `scale`."""

    offsets: Indexes
    columns: Indexes  # ascending within a row
    values: Shorts
    scale: float

    def check(self, terms: int, columns: int) -> None:
        sound = self.offsets.size == terms + 1 and are_offsets(self.offsets, self.columns.size)
        sound = sound and all_below(self.columns, columns) and self.values.shape == self.columns.shape
        require(sound and 0 <= self.scale < 1, "The weights")


class Index(NamedTuple):
    """An inverted index: for each term, the groups of LANES columns in which it has any weight."""

    offsets: Indexes
    groups: Indexes
    rows: Shorts
    scale: np.float32


def build_index(weights: Weights) -> Index:
    term_count = weights.offsets.size - 1
    terms = np.repeat(np.arange(term_count, dtype=np.uint32), np.diff(weights.offsets))
    groups, lanes = np.divmod(weights.columns, np.uint32(LANES))
    opens = np.ones(terms.size, np.bool_)
    opens[1:] = (terms[1:] != terms[:-1]) | (groups[1:] != groups[:-1])
    rows = zero_rows(int(opens.sum()), np.int16)
    rows[np.cumsum(opens) - 1, lanes] = weights.values
    offsets = offsets_of(np.bincount(terms[opens], minlength=term_count))
    return Index(offsets, groups[opens], rows, np.float32(weights.scale))


def multiply(columns: int, *factors: tuple[Block, Index]) -> Floats:
    """The sum of the products, of shape (document, columns rounded up to LANES).

    Each document is summed on its own and in order, so its scores do not depend on its batch.
    """
    documents = factors[0][0].offsets.size - 1
    groups = -(-columns // LANES)
    scores = zero_rows(documents * groups)
    for block, index in factors:
        _multiply(*block, *index, groups, scores)
    return scores.reshape(documents, groups * LANES)


@inline
def weight_of(index: Index, term: int, column: int) -> np.float32:
    first, group = np.int64(index.offsets[term]), column // LANES
    # Groups ascend, so this is the row if the term has all the groups before it, as common terms do.
    row = min(first + group, np.int64(index.offsets[np.uint32(term + 1)]) - 1)
    while row >= first and index.groups[np.uint32(row)] > group:
        row -= 1
    if row < first or index.groups[np.uint32(row)] != group:
        return np.float32(0)
    return np.float32(index.rows[np.uint32(row), column % LANES] * index.scale)


@kernel
def _multiply(
    offsets: Indexes,
    terms: Indexes,
    values: Floats,
    row_offsets: Indexes,
    groups: Indexes,
    rows: Shorts,
    scale: np.float32,
    group_count: int,
    scores: Floats,
) -> None:
    for document in range(offsets.size - 1):
        for index in range(offsets[document], offsets[document + 1]):
            term = terms[index]
            coming = terms[np.uint32(min(index + _AHEAD, terms.size - 1))]
            first, last = np.int64(row_offsets[coming]), np.int64(row_offsets[np.uint32(coming + 1)]) - 1
            prefetch(groups, first)
            for early in (first, min(first + 2, last), min(first + 4, last), last):
                prefetch(rows, early)
            for row in range(row_offsets[term], row_offsets[np.uint32(term + 1)]):
                add_scaled(scores, document * group_count + groups[row], rows, row, values[index] * scale)
