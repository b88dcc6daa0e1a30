"""Cuts text into words exactly as jieba's precise mode does, in time linear in the text."""

import math

import numpy as np
from msgspec import Struct

from fenlei.arrays import Bytes, Doubles, Indexes, Keys, SmallIndexes, require
from fenlei.jit import inline, kernel
from fenlei.text.characters import DIGIT, HAN, JOINER, KINDS, LETTER, OTHER, kind_of
from fenlei.text.fingerprints import Spans, lines_of
from fenlei.text.hmm import Hmm, mark_word_ends
from fenlei.text.matcher import Matcher

# Each place has a row of the words that start there: the ranks of those of 2, 3 and 4 characters,
# and whether there are longer ones, which are rare enough for a linked list.
_SHORT = 4
_HAS_LONGER = _SHORT - 1
_NO_WORD = 0
_DOT, _PERCENT, _RETURN, _NEWLINE = map(ord, ".%\r\n")


class Dictionary(Struct):
    words: str  # distinct, each followed by a line break
    frequencies: Indexes
    total: int
    hmm: Hmm


class Segmenter:
    def __init__(self, dictionary: Dictionary) -> None:
        codes, words = lines_of(dictionary.words)
        frequencies, order = np.unique(dictionary.frequencies, return_inverse=True)
        sound = order.shape == words.starts.shape and frequencies.size < 0xFFFF and frequencies.all()
        require(sound and dictionary.total > 0, "The dictionary's frequencies")
        ranks = order.astype(np.uint32) + 1
        log_total = math.log(dictionary.total)
        self._unknown = -log_total
        self._weights = np.array(
            [-math.inf, *(math.log(count) - log_total for count in frequencies.tolist())]
        )

        outside = np.cumsum(KINDS.take(codes, mode="clip") < HAN)
        in_one_block = np.diff(outside[words.ends], prepend=0) == 1
        lengths = words.ends - words.starts
        single, longer = in_one_block & (lengths == 1), in_one_block & (lengths > 1)
        self._singles = np.full(KINDS.size, _NO_WORD, np.uint16)
        self._singles[codes[words.starts[single]]] = ranks[single]
        self._matcher = Matcher(codes, Spans(words.starts[longer], words.ends[longer]), ranks[longer])
        self._hmm = (dictionary.hmm.start, dictionary.hmm.transition, dictionary.hmm.emission)

    def cut(self, codes: Indexes, hashes: Keys, *, punctuation: bool = False) -> Spans:
        """The tokens of `codes`, which ends with a separator. Spaces count as punctuation."""
        size = codes.size
        matches = self._matcher.match(codes, hashes)
        graph = (
            np.zeros((size, _SHORT), np.uint16),
            np.empty(size, np.int32),
            np.empty(matches.starts.size, np.int32),
            matches.lengths,
        )
        steps, best = np.empty(size, np.uint8), np.empty(size)
        _route(
            codes,
            matches.starts,
            matches.values,
            graph,
            self._singles,
            self._weights,
            self._unknown,
            best,
            steps,
        )
        starts, ends = np.empty(size + 1, np.uint32), np.empty(size + 1, np.uint32)
        count = _walk(codes, steps, graph, self._hmm, punctuation, starts, ends)
        return Spans(starts[:count], ends[:count])


Graph = tuple[SmallIndexes, Indexes, Indexes, Bytes]


@kernel
def _route(
    codes: Indexes,
    starts: Indexes,
    ranks: Indexes,
    graph: Graph,
    singles: SmallIndexes,
    weights: Doubles,
    unknown: float,
    best: Doubles,
    steps: Bytes,
) -> None:
    """Sets `steps` to the length of the first word of the most probable path from each place on.

    It is 0 outside blocks. Of two equally probable words, the longer wins.
    """
    short, longest, shorter, lengths = graph
    for match in range(starts.size):
        start = starts[match]
        if lengths[match] <= _SHORT:
            short[start, np.uint32(lengths[match] - 2)] = ranks[match]
        elif np.int64(start) + lengths[match] < codes.size:
            shorter[match] = longest[start] if short[start, _HAS_LONGER] else -1
            longest[start], short[start, _HAS_LONGER] = match, 1
    after1 = after2 = after3 = after4 = 0.0
    for backwards in range(codes.size - 1, -1, -1):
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
        single = singles[min(codes[place], np.uint32(singles.size - 1))]
        alone = (single | short[place, 0] | short[place, 1] | short[place, 2] | short[place, 3]) == _NO_WORD
        score, step = _better(score, step, max(weights[single], unknown - 1e300 * (not alone)) + after1, 1)
        inside = kind_of(codes[place]) >= HAN
        score *= inside
        best[place], steps[place] = score, step * inside
        after1, after2, after3, after4 = score, after1, after2, after3


@inline
def _better(score: float, step: int, other_score: float, other_step: int) -> tuple[float, int]:
    return max(score, other_score), other_step if other_score > score else step


@kernel
def _walk(
    codes: Indexes,
    steps: Bytes,
    graph: Graph,
    hmm: tuple[Doubles, Doubles, Doubles],
    punctuation: bool,
    starts: Indexes,
    ends: Indexes,
) -> int:
    """Follows the path. A run of single characters that is no word is cut again, by the HMM."""
    count = place = 0
    last = codes.size - 1
    while place < last:
        step = steps[np.uint32(place)]
        if step == 0:
            code = codes[np.uint32(place)]
            end = place + 1 + ((code == _RETURN) & (codes[np.uint32(place + 1)] == _NEWLINE))
            count = _emit(starts, ends, count, place, end, punctuation | (kind_of(code) == OTHER))
            place = end
            continue
        if step > 1:
            count = _emit(starts, ends, count, place, min(place + step, last), True)
            place += step
            continue
        stop = place + 1
        while steps[np.uint32(stop)] == 1:
            stop += 1
        if stop - place == 1 or _is_word(graph, place, stop - place):
            for single in range(place, stop):
                wanted = punctuation | (kind_of(codes[np.uint32(single)]) != JOINER)
                count = _emit(starts, ends, count, single, single + 1, wanted)
            place = stop
        while place < stop:
            kind = kind_of(codes[np.uint32(place)])
            if kind == HAN:
                end = _run_end(codes, place, stop, HAN, HAN)
                mark_word_ends(codes, place, end, hmm[0], hmm[1], hmm[2], steps)
                for inside in range(place, end):
                    word_ends = steps[np.uint32(inside)]
                    count = _emit(starts, ends, count, place, inside + 1, word_ends)
                    place += word_ends * (inside + 1 - place)
            else:
                end = _latin_end(codes, place, stop, kind)
                count = _emit(starts, ends, count, place, end, punctuation | (kind != JOINER))
                place = end
    return count


@inline
def _emit(starts: Indexes, ends: Indexes, count: int, start: int, end: int, wanted: bool) -> int:
    starts[np.uint32(count)], ends[np.uint32(count)] = start, end
    return count + wanted


@inline
def _is_word(graph: Graph, place: int, length: int) -> bool:
    short, longest, shorter, lengths = graph
    if short[np.uint32(place), np.uint32(min(length - 2, _HAS_LONGER))] == _NO_WORD:
        return False
    if length <= _SHORT:
        return True
    match = longest[place]
    while match >= 0 and lengths[match] != length:
        match = shorter[match]
    return bool(match >= 0)


@inline
def _run_end(codes: Indexes, place: int, stop: int, lowest: int, highest: int) -> int:
    while place < stop and lowest <= kind_of(codes[np.uint32(place)]) <= highest:
        place += 1
    return place


@inline
def _latin_end(codes: Indexes, place: int, stop: int, kind: int) -> int:
    """The end of a run of joiners, or of letters and digits with an optional fraction and percent sign."""
    if kind == JOINER:
        return _run_end(codes, place, stop, JOINER, JOINER)
    end = _run_end(codes, place, stop, LETTER, DIGIT)
    if end + 1 < stop and codes[end] == _DOT and kind_of(codes[end + 1]) == DIGIT:
        end = _run_end(codes, end + 1, stop, DIGIT, DIGIT)
    return end + 1 if end < stop and codes[end] == _PERCENT else end
