"""Writes JSON from inside a kernel.

Every function takes the place to write at and returns the place after what it wrote. Past the end
of the buffer they only count, so the caller can try again with the exact size.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fenlei.arrays import Bytes, Indexes, offsets_of
from fenlei.jit import inline

_HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
_QUOTE, _BACKSLASH, _ZERO, _POINT, _U = b'"\\0.u'


class Pieces(NamedTuple):
    """Ready-made stretches of JSON, by number."""

    offsets: Indexes
    data: Bytes

    @classmethod
    def of(cls, pieces: Sequence[bytes]) -> "Pieces":
        return cls(offsets_of(list(map(len, pieces))), np.frombuffer(b"".join(pieces), np.uint8))


@inline
def put_byte(out: Bytes, at: int, byte: int) -> int:
    if at < out.size:
        out[np.uint64(at)] = byte
    return at + 1


@inline
def put_piece(out: Bytes, at: int, pieces: Pieces, number: int) -> int:
    first = pieces.offsets[np.uint32(number)]
    size = np.int64(pieces.offsets[np.uint32(number + 1)]) - np.int64(first)
    if at + size <= out.size:
        for index in range(size):
            out[np.uint64(at + index)] = pieces.data[np.uint32(first + index)]
    return int(at + size)


@inline
def put_fraction(out: Bytes, at: int, fraction: float, decimals: int) -> int:
    """A number from 0 to 1."""
    rest = np.uint32(min(max(0.0, fraction), 1.0) * 10**decimals + 0.5)
    for place in range(at + decimals + 1, at + 1, -1):
        put_byte(out, place, _ZERO + rest % np.uint32(10))
        rest //= np.uint32(10)
    put_byte(out, put_byte(out, at, _ZERO + rest), _POINT)
    return at + decimals + 2


@inline
def put_string(out: Bytes, at: int, codes: Indexes) -> int:
    """A quoted string in UTF-8. Half of a surrogate pair has no encoding and is left out."""
    at = put_byte(out, at, _QUOTE)
    for code in codes:
        if code < 0x20 or code in (_QUOTE, _BACKSLASH):
            for byte in (_BACKSLASH, _U, _ZERO, _ZERO, np.int64(_HEX[code >> 4]), np.int64(_HEX[code & 15])):
                at = put_byte(out, at, byte)
        elif code < 0x80:
            at = put_byte(out, at, code)
        elif not 0xD800 <= code < 0xE000:
            following = 1 + (code >= 0x800) + (code >= 0x10000)
            at = put_byte(out, at, 0xFF80 >> following | code >> 6 * following)
            for shift in range(6 * following - 6, -1, -6):
                at = put_byte(out, at, 0x80 | code >> shift & 0x3F)
    return put_byte(out, at, _QUOTE)
