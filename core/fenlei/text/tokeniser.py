"""The one tokeniser: titles and texts in, the spans of their words and character n-grams out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fenlei.arrays import Indexes, Keys, require
from fenlei.jit import kernel
from fenlei.text.characters import LETTER, kind_of
from fenlei.text.fingerprints import Spans, prefix_hashes
from fenlei.text.folding import SEPARATOR, SPACE, Folder, Text
from fenlei.text.markup import strip_markup
from fenlei.text.phrases import Phrases
from fenlei.text.segmenter import Dictionary, Segmenter

PARTS = 2  # a title and a text


class Language(Struct):
    """All that tokenising depends on. It travels in the bundle, so no upgrade changes a model's answers."""

    folding: dict[int, str]  # by code point
    dictionary: Dictionary
    phrases: str  # the user's, folded, each followed by a line break
    lead: int  # how many characters of the title, and of the text, give n-grams

    def __post_init__(self) -> None:
        require(0 <= self.lead <= 1 << 16, "The tokeniser's settings")


class Tokens(NamedTuple):
    """Spans of the folded text, and where each part's spans start among them."""

    spans: Spans
    offsets: Indexes


class Tokenised(NamedTuple):
    text: Text
    hashes: Keys
    words: Tokens
    grams: Tokens


class Tokeniser:
    def __init__(self, language: Language) -> None:
        self.folder = Folder(language.folding)
        self._segmenter = Segmenter(language.dictionary)
        self._phrases = Phrases(language.phrases) if language.phrases else None
        self._lead = language.lead

    def tokenise(self, parts: Sequence[str]) -> Tokenised:
        """`parts` holds each document's title, then its text."""
        text = self.folder.fold(
            [strip_markup(part) if "<" in part or "&" in part else part for part in parts]
        )
        hashes = prefix_hashes(text.codes)
        words = self._words(text.codes, hashes)
        offsets = words.starts.searchsorted(text.bounds).astype(np.uint32)
        return Tokenised(text, hashes, Tokens(words, offsets), self._grams(text))

    def _words(self, codes: Indexes, hashes: Keys) -> Spans:
        phrases = self._phrases.find_longest(codes, hashes) if self._phrases else None
        if phrases is None or phrases.starts.size == 0:
            return self._segmenter.cut(codes, hashes)
        edges = np.zeros(codes.size + 1, np.int8)
        edges[phrases.starts] += 1
        edges[phrases.ends] -= 1
        rest = np.where(np.cumsum(edges[:-1], dtype=np.int8), np.uint32(SEPARATOR), codes)
        words = self._segmenter.cut(rest, prefix_hashes(rest))
        places = words.starts.searchsorted(phrases.starts)
        return Spans(
            np.insert(words.starts, places, phrases.starts), np.insert(words.ends, places, phrases.ends)
        )

    def _grams(self, text: Text) -> Tokens:
        capacity = 2 * min(text.codes.size, self._lead * text.bounds.size) + 2
        starts, ends = np.empty(capacity, np.uint32), np.empty(capacity, np.uint32)
        offsets = np.empty_like(text.bounds)
        count = _find_grams(text.codes, text.bounds, self._lead, starts, ends, offsets)
        return Tokens(Spans(starts[:count], ends[:count]), offsets)


@kernel
def _find_grams(
    codes: Indexes, bounds: Indexes, lead: int, starts: Indexes, ends: Indexes, offsets: Indexes
) -> int:
    """Single characters and pairs. A Latin letter means nothing alone, so English gives few."""
    count = 0
    for part in range(bounds.size - 1):
        offsets[part] = count
        last = np.int64(bounds[part + 1]) - 1
        for place in range(bounds[part], min(last, bounds[part] + lead)):
            code, following = codes[np.uint32(place)], codes[np.uint32(place + 1)]
            alone = (code > SPACE) & (kind_of(code) != LETTER)
            paired = (min(code, following) > SPACE) & (max(code, following) > 0x7F)
            for length, wanted in ((1, alone), (2, paired)):
                starts[np.uint32(count)], ends[np.uint32(count)] = place, place + length
                count += wanted
    offsets[bounds.size - 1] = count
    return count
