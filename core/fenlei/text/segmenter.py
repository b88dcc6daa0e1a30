"""Cuts text into words exactly as jieba's precise mode does, in time linear in the text."""

import math

import numpy as np
from msgspec import Struct

from fenlei.arrays import Bytes, Doubles, Indexes, Keys, require
from fenlei.jit import inline, kernel
from fenlei.text.characters import DIGIT, HAN, JOINER, KINDS, LETTER, OTHER, kind_of
from fenlei.text.fingerprints import Spans, lines_of
from fenlei.text.hmm import Hmm, mark_word_ends
from fenlei.text.matcher import Matcher
from fenlei.text.routes import NO_WORD, Frequencies, Graph, find_route, is_word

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
        weights = np.array([-math.inf, *(math.log(count) - log_total for count in frequencies.tolist())])

        outside = np.cumsum(KINDS.take(codes, mode="clip") < HAN)
        in_one_block = np.diff(outside[words.ends], prepend=0) == 1
        lengths = words.ends - words.starts
        single, longer = in_one_block & (lengths == 1), in_one_block & (lengths > 1)
        singles = np.full(KINDS.size, NO_WORD, np.uint16)
        singles[codes[words.starts[single]]] = ranks[single]
        self._frequencies = Frequencies(singles, weights, -log_total)
        self._matcher = Matcher(codes, Spans(words.starts[longer], words.ends[longer]), ranks[longer])
        self._hmm = (dictionary.hmm.start, dictionary.hmm.transition, dictionary.hmm.emission)

    def cut(self, codes: Indexes, hashes: Keys, *, punctuation: bool = False) -> Spans:
        """The tokens of `codes`, which ends with a separator. Spaces count as punctuation."""
        steps, graph = find_route(codes, self._matcher.match(codes, hashes), self._frequencies)
        starts, ends = np.empty(codes.size + 1, np.uint32), np.empty(codes.size + 1, np.uint32)
        count = _walk(codes, steps, graph, self._hmm, punctuation, starts, ends)
        return Spans(starts[:count], ends[:count])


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
        step, code = steps[np.uint32(place)], codes[np.uint32(place)]
        if step != 1:
            line_end = (code == _RETURN) & (codes[np.uint32(place + 1)] == _NEWLINE)
            end = min(place + max(step, 1) + line_end, last)
            count = _emit(
                starts, ends, count, place, end, punctuation | (step > 0) | (kind_of(code) == OTHER)
            )
            place = end
            continue
        if graph.any_word[np.uint32(place)]:
            stop = _run_end(codes, steps, place, HAN, DIGIT)
            if is_word(graph, place, stop - place):
                for single in range(place, stop):
                    wanted = punctuation | (kind_of(codes[np.uint32(single)]) != JOINER)
                    count = _emit(starts, ends, count, single, single + 1, wanted)
                place = stop
        while steps[np.uint32(place)] == 1:
            kind = kind_of(codes[np.uint32(place)])
            end = (
                _run_end(codes, steps, place, HAN, HAN)
                if kind == HAN
                else _latin_end(codes, steps, place, kind)
            )
            if kind == HAN and end > place + 1:
                mark_word_ends(codes, place, end, hmm[0], hmm[1], hmm[2], steps)
                for inside in range(place, end):
                    word_ends = steps[np.uint32(inside)]
                    count = _emit(starts, ends, count, place, inside + 1, word_ends)
                    place += word_ends * (inside + 1 - place)
            else:
                count = _emit(starts, ends, count, place, end, punctuation | (kind != JOINER))
                place = end
    return count


@inline
def _emit(starts: Indexes, ends: Indexes, count: int, start: int, end: int, wanted: bool) -> int:
    starts[np.uint32(count)], ends[np.uint32(count)] = start, end
    return count + wanted


@inline
def _is_single(codes: Indexes, steps: Bytes, place: int, lowest: int, highest: int) -> bool:
    """Whether the path takes this character alone, and it is of one of these kinds."""
    kind = kind_of(codes[np.uint32(place)])
    return bool((steps[np.uint32(place)] == 1) & (kind >= lowest) & (kind <= highest))


@inline
def _run_end(codes: Indexes, steps: Bytes, place: int, lowest: int, highest: int) -> int:
    while _is_single(codes, steps, place, lowest, highest):
        place += 1
    return place


@inline
def _latin_end(codes: Indexes, steps: Bytes, place: int, kind: int) -> int:
    """The end of a run of joiners, or of letters and digits with an optional fraction and percent sign."""
    if kind == JOINER:
        return _run_end(codes, steps, place, JOINER, JOINER)
    end = _run_end(codes, steps, place, LETTER, DIGIT)
    if steps[end] == 1 and codes[end] == _DOT and _is_single(codes, steps, end + 1, DIGIT, DIGIT):
        end = _run_end(codes, steps, end + 1, DIGIT, DIGIT)
    return end + 1 if steps[end] == 1 and codes[end] == _PERCENT else end
