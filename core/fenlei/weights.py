"""A pruned matrix of terms by columns, and its product with a batch of documents."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fenlei.arrays import Floats, Indexes, Shorts, all_below, are_offsets, offsets_of, require
from fenlei.jit import glue, inline, kernel, prefetch
from fenlei.lanes import LANES, row_of, rows_for, zero_rows
from fenlei.places import first_at_least
from fenlei.text.counts import Block
from fenlei.vectors import load, store, widen

_DENSE_FROM = 2  # weights for each LANES columns; with fewer, adding them one by one is as quick
_SPARSE_START, _DENSE_START = range(2)
_QUEUE = 512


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
    """`Weights`, with the terms that have many written out in full."""

    starts: Indexes  # (term + 1, 2): its start in the next two, and its first row of `dense`
    columns: Indexes
    values: Shorts
    dense: Shorts  # (row, LANES); the sparse terms share the first rows, which are zeros
    scale: np.float32

    @classmethod
    def of(cls, weights: Weights, columns: int) -> "Index":
        width, sizes = rows_for(columns), np.diff(weights.offsets)
        is_dense = sizes >= _DENSE_FROM * width
        starts = np.zeros((sizes.size + 1, 2), np.uint32)
        starts[:, _SPARSE_START] = offsets_of(sizes * ~is_dense)
        starts[:-1, _DENSE_START] = np.cumsum(is_dense) * is_dense * width
        dense, moved = zero_rows((int(is_dense.sum()) + 1) * width, np.int16), np.repeat(is_dense, sizes)
        places = np.repeat(starts[:-1, _DENSE_START][is_dense].astype(np.int64) * LANES, sizes[is_dense])
        dense.reshape(-1)[places + weights.columns[moved]] = weights.values[moved]
        # Padded, since they are read LANES at a time.
        sparse = np.pad(weights.columns[~moved], (0, LANES)), np.pad(weights.values[~moved], (0, LANES))
        return cls(starts, *sparse, dense, np.float32(weights.scale))


class _Pending(NamedTuple):
    """What is still to be added to one document's scores: places in an index, each with a number."""

    places: Indexes
    numbers: Floats


@glue
def zero_scores(documents: int, columns: int) -> Floats:
    """Of shape (document, columns rounded up to LANES)."""
    width = rows_for(columns)
    return zero_rows(documents * width, np.float32).reshape((documents, width * LANES))


@glue
def multiply(scores: Floats, block: Block, index: Index) -> None:
    """Adds the product to `scores`.

    Each document is summed on its own and in order, so its scores do not depend on its batch.
    """
    size = np.int64(block.offsets[-1]) - np.int64(block.offsets[0]) + _QUEUE + LANES
    places, numbers = np.empty((3, size), np.uint32), np.empty((3, size), np.float32)
    _multiply(scores, block, index, places, numbers)


@inline
def weight_of(index: Index, term: int, column: int) -> np.float32:
    row = np.int64(index.starts[term, _DENSE_START])
    weight = index.dense[np.uint32(row + column // LANES), column % LANES]
    if row == 0:
        first, end = _sparse_range(index, term)
        place = np.uint32(first_at_least(index.columns, first, end - first, column))
        weight = index.values[place] * ((place < end) & (index.columns[place] == column))
    return np.float32(weight * index.scale)


@kernel
def _multiply(scores: Floats, block: Block, index: Index, places: Indexes, numbers: Floats) -> None:
    offsets, terms, values = block
    rows, rare, queue = (
        _Pending(places[0], numbers[0]),
        _Pending(places[1], numbers[1]),
        _Pending(places[2], numbers[2]),
    )
    for document in range(offsets.size - 1):
        dense = sparse = 0
        for place in range(offsets[document], offsets[document + 1]):
            term, factor = terms[place], values[place] * index.scale
            row, (first, end) = index.starts[term, _DENSE_START], _sparse_range(index, term)
            rows.places[np.uint64(dense)], rows.numbers[np.uint64(dense)] = row, factor
            rare.places[np.uint64(sparse)], rare.numbers[np.uint64(sparse)] = term, factor
            dense, sparse = dense + (row != 0), sparse + (first != end)
            prefetch(index.dense, row)
            prefetch(index.dense, row + min(2, scores.shape[1] // LANES - 1))
            prefetch(index.columns, first)
            prefetch(index.values, first)
        _add_dense(scores[document], index.dense, rows, dense)
        _add_sparse(scores[document], index, rare, sparse, queue)


@inline
def _add_dense(scores: Floats, dense: Shorts, rows: _Pending, count: int) -> None:
    """Four sums at a time, each in a register."""
    width = scores.size // LANES
    for at in range(0, width - 3, 4):
        a, b, c, d = (
            row_of(scores, at),
            row_of(scores, at + 1),
            row_of(scores, at + 2),
            row_of(scores, at + 3),
        )
        for term in range(count):
            row, factor = rows.places[term] + at, rows.numbers[term]
            prefetch(dense, row + 4)
            prefetch(dense, row + 6)
            a, b = a + row_of(dense, row) * factor, b + row_of(dense, row + 1) * factor
            c, d = c + row_of(dense, row + 2) * factor, d + row_of(dense, row + 3) * factor
        for step, sums in enumerate((a, b, c, d)):
            store(scores, (at + step) * LANES, sums)
    for at in range(width - width % 4, width):
        sums = row_of(scores, at)
        for term in range(count):
            sums = sums + row_of(dense, rows.places[term] + at) * rows.numbers[term]
        store(scores, at * LANES, sums)


@inline
def _add_sparse(scores: Floats, index: Index, terms: _Pending, count: int, queue: _Pending) -> None:
    """A loop over each term's weights would end where the processor does not expect it, so they queue."""
    term = first = end = 0
    while term < count:
        queued = 0
        while term < count and queued < _QUEUE:
            if first >= end:
                first, end = _sparse_range(index, terms.places[term])
            store(queue.places, queued, load(index.columns, first, LANES))
            store(
                queue.numbers,
                queued,
                widen(load(index.values, first, LANES), np.float32) * terms.numbers[term],
            )
            queued += min(end - first, LANES)
            first += LANES
            term += first >= end
        for place in range(queued):
            scores[queue.places[place]] += queue.numbers[place]


@inline
def _sparse_range(index: Index, term: int) -> tuple[int, int]:
    first, end = index.starts[term, _SPARSE_START], index.starts[np.uint32(term + 1), _SPARSE_START]
    return int(np.int64(first)), int(np.int64(end))
