"""The one tokeniser: titles and texts in, the spans of their words and character n-grams out."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from fenlei.arrays import require
from fenlei.text.folding import Folder, Text
from fenlei.text.markup import without_markup
from fenlei.text.phrases import Phrases
from fenlei.text.segmenter import NO_PHRASES, Dictionary, build_segmenter, cut
from fenlei.text.tokens import Tokens, find_grams

PARTS = 2  # a title and a text


class Language(Struct):
    """All that tokenising depends on. It travels in the bundle, so no upgrade changes a model's answers."""

    folding: dict[int, str]  # by code point
    dictionary: Dictionary
    phrases: str  # the user's, folded, each followed by a line break
    lead: int  # how many characters of the title, and of the text, give n-grams

    def __post_init__(self) -> None:
        require(0 <= self.lead <= 1 << 16, "The tokeniser's settings")


class Tokenised(NamedTuple):
    text: Text
    words: Tokens
    grams: Tokens


class Tokeniser:
    def __init__(self, language: Language) -> None:
        self.folder = Folder(language.folding)
        self._segmenter = build_segmenter(language.dictionary)
        self._phrases = Phrases(language.phrases) if language.phrases else None
        self._lead = language.lead

    def tokenise(self, parts: Sequence[str]) -> Tokenised:
        """`parts` holds each document's title, then its text."""
        text = self.folder.fold_joined(without_markup(parts))
        phrases = self._phrases.find_longest(text) if self._phrases else NO_PHRASES
        return Tokenised(text, cut(self._segmenter, text, phrases, False), find_grams(text, self._lead))
