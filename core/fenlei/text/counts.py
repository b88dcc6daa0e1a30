"""Looks tokens up in a vocabulary and gives each document one sparse, weighted vector."""

import math
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fenlei.arrays import Floats, Indexes, Keys, all_below, require
from fenlei.jit import kernel
from fenlei.text.fingerprints import Spans, fingerprints, lines_of, prefix_hashes
from fenlei.text.lookup import build_lookup, find_all
from fenlei.text.tokeniser import PARTS, Tokens

# What a look-up gives: nothing, a stop word, or FIRST_TERM + the term's number.
UNKNOWN, IGNORED, FIRST_TERM = range(3)

_DAMPED = np.array([0, *(1 + math.log(count) for count in range(1, 4096))], np.float32)


class Vocabulary(Struct):
    """Several forms may share a term: `rate` and `rates` have one stem."""

    forms: str  # folded and distinct, each followed by a line break
    entries: Indexes  # for each form: IGNORED, or FIRST_TERM + its term
    idf: Floats  # (term,)
    title_weight: int  # how many times a token of the title counts

    def __post_init__(self) -> None:
        sound = self.entries.size == self.forms.count("\n") and self.entries.all() and self.idf.ndim == 1
        require(sound and all_below(self.entries, FIRST_TERM + self.idf.size), "The vocabulary's terms")
        require(
            ((self.idf > 0) & (self.idf < 100)).all() and 0 < self.title_weight < 100,
            "The vocabulary's weights",
        )

    def names(self) -> list[str]:
        """Each term's first form, which is its commonest."""
        forms = dict(zip(self.entries[::-1].tolist(), self.forms.split("\n")[-2::-1], strict=True))
        return [forms.get(FIRST_TERM + term, "") for term in range(self.idf.size)]


class Coverage(NamedTuple):
    """For each document: its tokens, without stop words, and those of them that the vocabulary lacks."""

    tokens: Indexes
    unknown: Indexes


class Tally(NamedTuple):
    """Each document's distinct terms, in the order in which they first stand."""

    offsets: Indexes
    terms: Indexes
    counts: Indexes
    tokens: Indexes  # the number of each term's first token
    coverage: Coverage


class Block(NamedTuple):
    """A sparse matrix of documents by terms, with LTC weights."""

    offsets: Indexes
    terms: Indexes
    values: Floats


class Counts(NamedTuple):
    """What every method scores from."""

    words: Block
    grams: Block


class Counted(NamedTuple):
    """A block, with the way back from its terms to the text."""

    block: Block
    tokens: Indexes
    spans: Spans
    coverage: Coverage


class Counter:
    def __init__(self, vocabulary: Vocabulary) -> None:
        codes, forms = lines_of(vocabulary.forms)
        self._lookup = build_lookup(fingerprints(prefix_hashes(codes), forms), vocabulary.entries)
        self._idf, self._title_weight = vocabulary.idf, vocabulary.title_weight

    def look_up(self, hashes: Keys, spans: Spans) -> Indexes:
        entries = np.empty(spans.starts.size, np.uint32)
        find_all(self._lookup, fingerprints(hashes, spans), entries)
        return entries

    def count(self, hashes: Keys, tokens: Tokens) -> Counted:
        tallied = tally(
            self.look_up(hashes, tokens.spans), tokens.offsets, self._idf.size, self._title_weight
        )
        return Counted(weigh(*tallied[:3], self._idf), tallied.tokens, tokens.spans, tallied.coverage)


def tally(entries: Indexes, part_offsets: Indexes, term_count: int, title_weight: int) -> Tally:
    by_document = np.empty((3, part_offsets.size // PARTS + 1), np.uint32)
    by_term = np.empty((4, entries.size + 1), np.uint32)
    size = _tally(entries, part_offsets, title_weight, np.empty(term_count, np.uint32), by_document, by_term)
    coverage = Coverage(by_document[1, :-1], by_document[2, :-1])
    return Tally(by_document[0], by_term[0, :size], by_term[1, :size], by_term[2, :size], coverage)


def weigh(offsets: Indexes, terms: Indexes, counts: Indexes, idf: Floats) -> Block:
    """LTC: (1 + log count) x idf, cosine-normalised."""
    values = np.empty(terms.size, np.float32)
    _weigh(offsets, terms, counts, idf, values)
    return Block(offsets, terms, values)


@kernel
def _tally(
    entries: Indexes,
    part_offsets: Indexes,
    title_weight: int,
    slots: Indexes,
    by_document: Indexes,
    by_term: Indexes,
) -> int:
    """`slots` needs no clearing: a term's slot counts only if it is this document's and holds the term."""
    offsets, totals, unknown = by_document[0], by_document[1], by_document[2]
    terms, counts, tokens, known = by_term[0], by_term[1], by_term[2], by_term[3]
    size = 0
    for document in range(offsets.size - 1):
        offsets[document] = first = size
        totals[document] = unknown[document] = 0
        for part in range(PARTS * document, PARTS * document + PARTS):
            weight = 1 if part % PARTS else title_weight
            found = missing = 0
            for token in range(part_offsets[part], part_offsets[part + 1]):
                known[np.uint32(found)] = token
                found += entries[np.uint32(token)] >= FIRST_TERM
                missing += entries[np.uint32(token)] == UNKNOWN
            totals[document] += weight * (found + missing)
            unknown[document] += weight * missing
            for token in known[:found]:
                term, fresh = np.uint32(entries[token] - FIRST_TERM), np.uint32(size)
                terms[fresh], counts[fresh], tokens[fresh] = term, 0, token
                slot = min(slots[term], fresh)
                slot = np.uint32(fresh - (fresh - slot) * ((slot >= first) & (terms[slot] == term)))
                counts[slot] += weight
                slots[term] = slot
                size += slot == fresh
    offsets[offsets.size - 1] = size
    return size


@kernel
def _weigh(offsets: Indexes, terms: Indexes, counts: Indexes, idf: Floats, values: Floats) -> None:
    for document in range(offsets.size - 1):
        first, last = offsets[document], offsets[document + 1]
        squares = np.float32(0)
        for index in range(first, last):
            value = _DAMPED[min(counts[index], np.uint32(_DAMPED.size - 1))] * idf[terms[index]]
            values[index] = value
            squares += value * value
        scale = np.float32(1) / np.sqrt(squares)
        for index in range(first, last):
            values[index] *= scale
