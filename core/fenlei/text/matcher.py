"""Finds every place where any of a set of words stands in a text.

It walks a trie one level at a time over the whole batch: first all spans of the shortest length, then
those that could go on by one more character, and so on. No step waits for the one before it.
"""

from typing import NamedTuple

import numpy as np

from fenlei.arrays import Bytes, Indexes, Keys, offsets_of, require
from fenlei.jit import kernel
from fenlei.text.fingerprints import LONGEST_TERM, Spans, fingerprint, fingerprints, prefix_hashes
from fenlei.text.lookup import Lookup, build_lookup, find_all

_GOES_ON = 1  # the low bit of a trie entry; the word's value is above it
_FIRST, _SECOND = 1, 2  # a character's possible places in a word
_PLANE = 0xFFFF


class Matches(NamedTuple):
    """Ordered by length, then by start."""

    starts: Indexes
    lengths: Bytes
    values: Indexes


class Matcher:
    def __init__(self, codes: Indexes, words: Spans, values: Indexes) -> None:
        """`words` are distinct spans of `codes`, and their `values` are above zero."""
        lengths = (words.ends - words.starts).astype(np.int64)
        require(((lengths > 0) & (lengths <= LONGEST_TERM)).all(), "The words")
        self._shortest = 1 if (lengths == 1).any() else 2
        self._places = np.zeros(_PLANE + 1, np.uint8)
        self._places[codes[words.starts] & _PLANE] |= _FIRST
        self._places[slice(None) if self._shortest == 1 else codes[words.starts + 1] & _PLANE] |= _SECOND

        prefix_counts = lengths - self._shortest + 1
        word = np.repeat(np.arange(lengths.size), prefix_counts)
        cut = (offsets_of(prefix_counts)[1:][word] - 1 - np.arange(word.size)).astype(np.uint32)
        keys = fingerprints(prefix_hashes(codes), Spans(words.starts[word], words.ends[word] - cut))
        distinct, prefix = np.unique(keys, return_inverse=True)
        entries = np.zeros(distinct.size, np.uint32)
        entries[prefix[cut == 0]] = values << 1
        entries[prefix[cut > 0]] |= _GOES_ON
        self._trie = build_lookup(distinct, entries)

    def match(self, codes: Indexes, hashes: Keys) -> Matches:
        alive, keys = np.empty(codes.size, np.uint32), np.empty(codes.size, np.uint64)
        capacity = codes.size + 1
        while True:
            found = Matches(
                np.empty(capacity, np.uint32), np.empty(capacity, np.uint8), np.empty(capacity, np.uint32)
            )
            count = _match(codes, hashes, self._trie, self._places, self._shortest, alive, keys, *found)
            if count >= 0:
                return Matches(found.starts[:count], found.lengths[:count], found.values[:count])
            capacity *= 2


@kernel
def _match(
    codes: Indexes,
    hashes: Keys,
    trie: Lookup,
    places: Bytes,
    shortest: int,
    alive: Indexes,
    keys: Keys,
    starts: Indexes,
    lengths: Bytes,
    values: Indexes,
) -> int:
    """The number of matches, or -1 if they may not fit. Each loop writes first and counts after."""
    living = 0
    for start in range(codes.size - 1):
        alive[np.uint32(living)] = start
        living += places[codes[start] & _PLANE] & (places[codes[start + 1] & _PLANE] >> 1) & 1
    count = 0
    for length in range(shortest, LONGEST_TERM + 1):
        while living > 0 and alive[living - 1] + length > codes.size:
            living -= 1
        if count + living >= starts.size:
            return -1
        for index in range(living):
            keys[index] = fingerprint(hashes, np.int64(alive[index]), alive[index] + length)
        entries = values[count:]
        find_all(trie, keys[:living], entries)
        survivors = 0
        for index in range(living):
            start, entry, slot = alive[index], entries[index], np.uint32(count)
            starts[slot], lengths[slot], values[slot] = start, length, entry >> 1
            count += entry > _GOES_ON
            alive[np.uint32(survivors)] = start
            survivors += entry & _GOES_ON
        living = survivors
    return count
