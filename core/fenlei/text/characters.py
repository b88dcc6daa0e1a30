"""The kinds of character that segmenting tells apart. jieba's patterns fix the last four."""

import string

import numpy as np

from fenlei.arrays import code_points
from fenlei.jit import inline
from fenlei.text.hmm import FIRST_HAN, LAST_HAN

# Characters from HAN on form blocks, and a word never leaves its block.
PUNCTUATION, OTHER, HAN, JOINER, LETTER, DIGIT = range(6)

KINDS = np.full(0x10001, OTHER, np.uint8)
KINDS[:0xC0] = KINDS[0x2000:0x3005] = KINDS[0x3008:0x3021] = KINDS[0xE000:0xF900] = KINDS[0xFFFD] = (
    PUNCTUATION
)
KINDS[FIRST_HAN : LAST_HAN + 1] = HAN
KINDS[code_points("+#&._%-")] = JOINER
KINDS[code_points(string.ascii_letters)] = LETTER
KINDS[code_points(string.digits)] = DIGIT


@inline
def kind_of(code: int) -> int:
    return KINDS[min(np.uint32(code), np.uint32(KINDS.size - 1))]  # type: ignore[no-any-return]
