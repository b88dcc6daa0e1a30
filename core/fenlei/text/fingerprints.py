"""A 64-bit fingerprint of any short span of text in constant time, so that no token is ever a string."""

from typing import NamedTuple

import numpy as np

from fenlei.arrays import Indexes, Keys, code_points
from fenlei.jit import inline, kernel

LONGEST_TERM = 64

_BASE = np.uint64(0x9E3779B97F4A7C15)
_MIXER = np.uint64(0xD6E8FEB86659FD93)
_HALF = np.uint64(32)
_POWERS = np.array([pow(int(_BASE), length, 2**64) for length in range(LONGEST_TERM + 2)], np.uint64)
_BASE_SQUARED = _POWERS[2]


class Spans(NamedTuple):
    """Stretches of a batch's text, in order."""

    starts: Indexes
    ends: Indexes


def lines_of(lines: str) -> tuple[Indexes, Spans]:
    """The code points and the span of each line, for words that are stored one to a line."""
    codes = code_points(lines)
    ends = np.flatnonzero(codes == ord("\n")).astype(np.uint32)
    starts = np.zeros_like(ends)
    starts[1:] = ends[:-1] + 1
    return codes, Spans(starts, ends)


def prefix_hashes(codes: Indexes) -> Keys:
    """The polynomial hash of every prefix of `codes`, the empty one first."""
    hashes = np.empty(codes.size + 1, np.uint64)
    _hash_prefixes(codes, hashes)
    return hashes


def fingerprints(hashes: Keys, spans: Spans) -> Keys:
    keys = np.empty(spans.starts.size, np.uint64)
    _fingerprint_all(hashes, spans.starts, spans.ends, keys)
    return keys


@inline
def fingerprint(hashes: Keys, start: int, end: int) -> np.uint64:
    """A span longer than LONGEST_TERM gets a fingerprint that no term has."""
    power = _POWERS[np.uint32(min(end - start, LONGEST_TERM + 1))]
    key = hashes[np.uint32(end)] - hashes[np.uint32(start)] * power
    key = (key ^ (key >> _HALF)) * _MIXER
    return np.uint64(key ^ (key >> _HALF))


@kernel
def _hash_prefixes(codes: Indexes, hashes: Keys) -> None:
    """Two characters a step, which halves the chain of multiplications."""
    hashes[0] = running = np.uint64(0)
    for pair in range(codes.size // 2):
        first, second = np.uint64(codes[2 * pair] + 1), np.uint64(codes[2 * pair + 1] + 1)
        hashes[2 * pair + 1] = running * _BASE + first
        hashes[2 * pair + 2] = running = running * _BASE_SQUARED + (first * _BASE + second)
    if codes.size % 2:
        hashes[-1] = running * _BASE + np.uint64(codes[-1] + 1)


@kernel
def _fingerprint_all(hashes: Keys, starts: Indexes, ends: Indexes, keys: Keys) -> None:
    for span in range(starts.size):
        keys[span] = fingerprint(hashes, np.int64(starts[span]), np.int64(ends[span]))
