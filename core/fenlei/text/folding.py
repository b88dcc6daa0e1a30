"""Normalises a batch of text, one code point at a time, by the bundle's table."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fenlei.arrays import Indexes, code_points, offsets_of, require, text_of
from fenlei.jit import kernel

LONGEST_FOLD = 4
SEPARATOR = 0
SPACE = ord(" ")

# A table entry is a code point, or one of these.
_BLANK = 1 << 21
_SEVERAL = 1 << 22


class Text(NamedTuple):
    """Several parts (titles and bodies) end to end, each followed by a separator."""

    codes: Indexes
    bounds: Indexes  # where each part starts in `codes`, and where the last one ends
    original: Indexes
    origins: Indexes  # for each of `codes`, the place in `original` that it came from


class Folder:
    """Applies a table of replacements. A run of characters that fold to a space becomes one space."""

    def __init__(self, replacements: dict[int, str]) -> None:
        self._table = np.arange(sys.maxunicode + 1, dtype=np.uint32)
        several: list[str] = []
        for code, folded in replacements.items():
            require(0 <= code <= sys.maxunicode and len(folded) <= LONGEST_FOLD, "The folding's entries")
            if len(folded) == 1:
                self._table[code] = ord(folded) | (_BLANK if folded == " " else 0)
            else:
                self._table[code] = _SEVERAL + len(several)
                several.append(folded.ljust(LONGEST_FOLD, chr(SEPARATOR)))
        self._several = code_points("".join(several)).reshape(-1, LONGEST_FOLD)

    def fold(self, parts: Sequence[str]) -> Text:
        original = code_points("".join(parts))
        offsets = offsets_of(list(map(len, parts)))
        bounds = np.empty_like(offsets)
        capacity = original.size + original.size // 8 + len(parts) + LONGEST_FOLD
        while True:
            codes, origins = np.empty(capacity, np.uint32), np.empty(capacity, np.uint32)
            size = _fold(original, offsets, self._table, self._several, codes, origins, bounds)
            if size >= 0:
                return Text(codes[:size], bounds, original, origins[:size])
            capacity *= 2

    def fold_words(self, words: Sequence[str]) -> list[str]:
        """Dictionary entries, phrases and stop words as they would stand in folded text."""
        folded = text_of(self.fold(words).codes).split(chr(SEPARATOR))
        return [word.strip(" ") for word in folded[:-1]]


@kernel
def _fold(
    original: Indexes,
    offsets: Indexes,
    table: Indexes,
    several: Indexes,
    codes: Indexes,
    origins: Indexes,
    bounds: Indexes,
) -> int:
    """The number of codes written, or -1 if they may not fit."""
    parts = offsets.size - 1
    size = 0
    for part in range(parts):
        bounds[part] = size
        blank = np.uint32(0)
        for place in range(offsets[part], offsets[part + 1]):
            entry = table[original[np.uint32(place)]]
            if entry < _SEVERAL:
                codes[np.uint32(size)] = entry & (_BLANK - 1)
                origins[np.uint32(size)] = place
                size += (blank & entry & _BLANK) == 0
                blank = entry
                continue
            if size + LONGEST_FOLD + (original.size - place) + (parts - part) > codes.size:
                return -1
            for code in several[entry - _SEVERAL]:
                if code != SEPARATOR:
                    codes[size], origins[size] = code, place
                    size += 1
                    blank = np.uint32(0)
        codes[size], origins[size] = SEPARATOR, offsets[part + 1]
        size += 1
    bounds[parts] = size
    return size
