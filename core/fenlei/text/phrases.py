"""Phrases that are found in the folded text as they stand, whatever the dictionary would make of them."""

import numpy as np

from fenlei.arrays import Bytes, Indexes
from fenlei.text.characters import LETTER
from fenlei.text.fingerprints import Spans, lines_of
from fenlei.text.folding import Text
from fenlei.text.matcher import build_trie, find_matches


class Phrases:
    def __init__(self, lines: str) -> None:
        """`lines` holds distinct folded phrases, each followed by a line break."""
        codes, spans = lines_of(lines)
        self._trie = build_trie(codes, spans, np.arange(1, spans.starts.size + 1, dtype=np.uint32))

    def find(self, text: Text) -> tuple[Spans, Indexes]:
        """Every occurrence that cuts no Latin word or number in two, and the line of its phrase."""
        starts, lengths, lines = find_matches(self._trie, text.codes)
        ends = starts + lengths
        whole = ~(_inside_word(text.kinds, starts) | _inside_word(text.kinds, ends))
        return Spans(starts[whole], ends[whole]), lines[whole] - 1

    def find_longest(self, text: Text) -> Spans:
        """Occurrences that do not overlap, in order: the leftmost first, and of those the longest."""
        (starts, ends), _ = self.find(text)
        order = np.lexsort((~ends, starts))
        starts, ends = starts[order], ends[order]
        following = np.searchsorted(starts, ends).tolist()
        kept, index = [], 0
        while index < starts.size:
            kept.append(index)
            index = following[index]
        return Spans(starts[kept], ends[kept])


def _inside_word(kinds: Bytes, places: Indexes) -> np.ndarray:
    # Before the first place stands the last code, which is a separator.
    return np.asarray(np.minimum(kinds[places.astype(np.int64) - 1], kinds[places]) >= LETTER)
