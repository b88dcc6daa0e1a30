"""Phrases that are found in the folded text as they stand, whatever the dictionary would make of them."""

import numpy as np

from fenlei.arrays import Indexes, Keys
from fenlei.text.characters import KINDS, LETTER
from fenlei.text.fingerprints import Spans, lines_of
from fenlei.text.matcher import Matcher


class Phrases:
    def __init__(self, lines: str) -> None:
        """`lines` holds distinct folded phrases, each followed by a line break."""
        codes, spans = lines_of(lines)
        self._matcher = Matcher(codes, spans, np.arange(1, spans.starts.size + 1, dtype=np.uint32))

    def find(self, codes: Indexes, hashes: Keys) -> tuple[Spans, Indexes]:
        """Every occurrence that cuts no Latin word or number in two, and the line of its phrase."""
        starts, lengths, lines = self._matcher.match(codes, hashes)
        ends = starts + lengths
        whole = ~(_inside_word(codes, starts) | _inside_word(codes, ends))
        return Spans(starts[whole], ends[whole]), lines[whole] - 1

    def find_longest(self, codes: Indexes, hashes: Keys) -> Spans:
        """Occurrences that do not overlap, in order: the leftmost first, and of those the longest."""
        (starts, ends), _ = self.find(codes, hashes)
        order = np.lexsort((~ends, starts))
        starts, ends = starts[order], ends[order]
        following = np.searchsorted(starts, ends).tolist()
        kept, index = [], 0
        while index < starts.size:
            kept.append(index)
            index = following[index]
        return Spans(starts[kept], ends[kept])


def _inside_word(codes: Indexes, places: Indexes) -> np.ndarray:
    # Before the first place stands the last code, which is a separator.
    before, after = codes[places.astype(np.int64) - 1], codes.take(places, mode="wrap")
    return np.asarray(np.minimum(KINDS.take(before, mode="clip"), KINDS.take(after, mode="clip")) >= LETTER)
