"""The most probable path through the graph of dictionary words, with jieba's arithmetic and ties."""

from typing import NamedTuple

import numpy as np

from fenlei.arrays import Bytes, Doubles, Indexes, Ints, Keys, SmallIndexes
from fenlei.jit import inline, kernel
from fenlei.text.characters import HAN, kind_of
from fenlei.text.matcher import Matches

NO_WORD = 0

_SHORT = 4
_HAS_LONGER = _SHORT - 1
_FEW_WORDS = 200  # characters for each word, from which the blocks with a word are routed one by one


class Graph(NamedTuple):
    """The words that start at each place. Those of over four characters are rare enough for a linked list."""

    short: SmallIndexes  # (place, 4): the ranks of words of 2, 3 and 4 characters, and a flag for longer
    any_word: Keys  # each row of `short` as one number
    longest: Ints  # (place,): a match
    shorter: Ints  # (match,): the next at its place, or -1
    matches: Matches


class Frequencies(NamedTuple):
    singles: SmallIndexes  # the rank of each character that is a word
    weights: Doubles  # the log probability of each rank
    unknown: float  # that of a character that is no word


def find_route(codes: Indexes, matches: Matches, frequencies: Frequencies) -> tuple[Bytes, Graph]:
    """For each place, the length of the first word of the best path from there; 0 outside blocks."""
    size = codes.size
    any_word = np.zeros(size, np.uint64)
    links = np.empty(size, np.int32), np.empty(matches.starts.size, np.int32)
    graph = Graph(any_word.view(np.uint16).reshape(size, _SHORT), any_word, *links, matches)
    steps = np.empty(size, np.uint8)
    _route(codes, graph, frequencies, np.empty(size), steps)
    return steps, graph


@inline
def is_word(graph: Graph, place: int, length: int) -> bool:
    if length < 2 or graph.short[np.uint32(place), np.uint32(min(length - 2, _HAS_LONGER))] == NO_WORD:
        return False
    if length <= _SHORT:
        return True
    match = graph.longest[place]
    while match >= 0 and graph.matches.lengths[match] != length:
        match = graph.shorter[match]
    return bool(match >= 0)


@kernel
def _route(codes: Indexes, graph: Graph, frequencies: Frequencies, best: Doubles, steps: Bytes) -> None:
    short, _, longest, shorter, (starts, lengths, ranks) = graph
    for match in range(starts.size):
        start = starts[match]
        if lengths[match] <= _SHORT:
            short[start, np.uint32(lengths[match] - 2)] = ranks[match]
        elif np.int64(start) + lengths[match] < codes.size:
            shorter[match] = longest[start] if short[start, _HAS_LONGER] else -1
            longest[start], short[start, _HAS_LONGER] = match, 1

    # In English nearly every block holds no word, and is then all single characters.
    sparse = starts.size * _FEW_WORDS < codes.size
    for place in range(codes.size if sparse else 0):
        steps[place] = kind_of(codes[place]) >= HAN
    first = last = 0
    for match in range(starts.size if sparse else 1):
        if not sparse:
            last = codes.size - 1
        elif first <= starts[match] < last:
            continue
        else:
            first = last = starts[match] + 0
            while first > 0 and steps[first - 1]:
                first -= 1
            while steps[last]:
                last += 1
        _route_back(codes, first, last, graph, frequencies, best, steps)


@inline
def _route_back(
    codes: Indexes, first: int, last: int, graph: Graph, frequencies: Frequencies, best: Doubles, steps: Bytes
) -> None:
    """From `last`, which is outside any block, back to `first`. In a tie the longer word wins."""
    short, any_word, longest, shorter, (_, lengths, ranks) = graph
    singles, weights, unknown = frequencies
    after1 = after2 = after3 = after4 = 0.0
    for backwards in range(last, first - 1, -1):
        place = np.uint32(backwards)
        score, step = weights[short[place, 2]] + after4, 4
        if short[place, _HAS_LONGER]:
            long_score, long_step, match = -np.inf, 0, longest[place]
            while match >= 0:
                candidate = weights[ranks[match]] + best[backwards + lengths[match]]
                long_score, long_step = _better(long_score, long_step, candidate, np.int64(lengths[match]))
                match = shorter[match]
            score, step = _better(long_score, long_step, score, step)
        score, step = _better(score, step, weights[short[place, 1]] + after3, 3)
        score, step = _better(score, step, weights[short[place, 0]] + after2, 2)
        # A character that is no word stands alone only where no word starts with it.
        single = weights[singles[min(codes[place], np.uint32(singles.size - 1))]]
        score, step = _better(score, step, max(single, unknown - 1e300 * (any_word[place] != 0)) + after1, 1)
        inside = kind_of(codes[place]) >= HAN
        score *= inside
        best[place], steps[place] = score, step * inside
        after1, after2, after3, after4 = score, after1, after2, after3


@inline
def _better(score: float, step: int, other_score: float, other_step: int) -> tuple[float, int]:
    return max(score, other_score), other_step if other_score > score else step
