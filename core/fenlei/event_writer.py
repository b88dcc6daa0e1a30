"""Writes a batch of events as JSON Lines, straight from the arrays.

This is the only place that builds an event: the worker and the command pass these bytes on, and the
Python interface decodes them. Building objects first would cost more than classifying a headline.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.json import encode

from fenlei.analysis import Analysis
from fenlei.arrays import Bytes, Flags, Indexes, code_points, offsets_of
from fenlei.bundle import Bundle
from fenlei.decide import Decision
from fenlei.events import DEFAULT, EMPTY, MATCHES, STATUSES
from fenlei.jit import inline, kernel
from fenlei.json_writer import Pieces, put_byte, put_fraction, put_piece, put_string
from fenlei.methods.panel import Verdicts
from fenlei.methods.prototypes import NO_PROTOTYPE, Likeness
from fenlei.methods.rules import NO_RULE, Firing
from fenlei.taxonomy import Taxonomy
from fenlei.text.folding import Text

_COMMA = ord(",")
_SCORE_DECIMALS, _SIMILARITY_DECIMALS = 6, 3
_USUAL_EVENT_BYTES = 800

_OPEN, _TERMS, _LABEL_END, _FORCED_END, _HIERARCHY, _PROTOTYPE, _RULES, _FORBIDDEN, _CLOSE = range(9)
_CLOSE_LIST, _STATUS = _CLOSE + 1, _CLOSE + 2
_MATCH = _STATUS + len(STATUSES)


class EventWriter:
    def __init__(self, bundle: Bundle, taxonomy: Taxonomy, model: str, digest: str) -> None:
        close = b',"model":%b,"model_digest":%b}\n' % (encode(model), encode(digest))
        syntax = [
            b'{"id":',
            b',"terms":[',
            b"]}",
            b'],"by":"editor"}',
            b'],"methods":{"hierarchy":{"paths":[',
            b']},"prototype":{"paths":[',
            b'},"rules":{"paths":[',
            b',"forbidden":[',
            close,
            b"]" + close,
            *(b',"status":%b,"labels":[' % encode(status) for status in STATUSES),
            *(b',"match":%b}}' % encode(match) for match in MATCHES),
        ]
        labels = []
        for path, lineage in zip(taxonomy.paths, taxonomy.lineages, strict=True):
            ids = [taxonomy.nodes[node].id for node in lineage]
            labels.append(
                b'{"path":%b,%b"score":' % (encode(path), b'"ids":%b,' % encode(ids) if any(ids) else b"")
            )
        prototypes = [None, *bundle.classifiers.prototypes.names(taxonomy.paths)]
        self._pieces = (
            Pieces.of(syntax),
            Pieces.of(labels),
            Pieces.of([encode(path) for path in taxonomy.paths]),
            Pieces.of([b'],"nearest":%b,"similarity":' % encode(name) for name in prototypes]),
            Pieces.of([b'],"rule":%b' % encode(rule) for rule in [None, *bundle.describe_rules()]]),
        )

    def write(self, ids: Sequence[str], analysis: Analysis) -> tuple[bytes, Flags]:
        """The lines, and for each document whether the three methods' first paths are one."""
        identifiers = code_points("".join(ids)), offsets_of(list(map(len, ids)))
        results = (analysis.decision, analysis.verdicts, analysis.scores.likeness, analysis.scores.firing)
        size, agreed = len(ids) * _USUAL_EVENT_BYTES, np.empty(len(ids), np.bool_)
        while True:
            out = np.empty(size, np.uint8)
            size = _write(out, agreed, self._pieces, *identifiers, analysis.tokenised.text, *results)
            if size <= out.size:
                return out[:size].tobytes(), agreed


@kernel
def _write(
    out: Bytes,
    agreed: Flags,
    pieces: tuple[Pieces, Pieces, Pieces, Pieces, Pieces],
    ids: Indexes,
    id_offsets: Indexes,
    text: Text,
    decision: Decision,
    verdicts: Verdicts,
    likeness: Likeness,
    firing: Firing,
) -> int:
    syntax, labels, paths, prototypes, rules = pieces
    at = 0
    for document in range(id_offsets.size - 1):
        at = put_piece(out, at, syntax, _OPEN)
        at = put_string(out, at, ids[id_offsets[document] : id_offsets[document + 1]])
        at = put_piece(out, at, syntax, _STATUS + decision.statuses[document])
        first = decision.labels.offsets[document]
        for label in range(first, decision.labels.offsets[document + 1]):
            at = put_byte(out, at, _COMMA) if label > first else at
            at = put_piece(out, at, labels, decision.labels.nodes[label])
            at = put_fraction(out, at, decision.labels.scores[label], _SCORE_DECIMALS)
            at = _put_terms(out, put_piece(out, at, syntax, _TERMS), text, decision.terms[label])
            at = put_piece(out, at, syntax, _FORCED_END if decision.forced[label] else _LABEL_END)

        # With nothing to read, the methods' guesses are not worth giving.
        spoke, leading = decision.statuses[document] != EMPTY, np.int64(-1)
        agreed[document] = True
        for method, verdict in enumerate(verdicts):
            nodes = verdict.nodes[verdict.offsets[document] : verdict.offsets[document + 1] * spoke]
            at = _put_paths(out, put_piece(out, at, syntax, _HIERARCHY + method), paths, nodes)
            best = np.int64(nodes[0]) if nodes.size else np.int64(-1)
            agreed[document] &= method == 0 or best == leading
            leading = best
            if _HIERARCHY + method == _PROTOTYPE:
                at = put_piece(out, at, prototypes, (likeness.nearest[document] - NO_PROTOTYPE) * spoke)
                at = put_fraction(out, at, likeness.similarity[document] * spoke, _SIMILARITY_DECIMALS)
        at = put_piece(out, at, rules, (firing.rule[document] - NO_RULE) * spoke)
        at = put_piece(out, at, syntax, _MATCH + (firing.match[document] if spoke else DEFAULT))

        offsets = decision.forbidden.offsets
        forbidden = decision.forbidden.nodes[offsets[document] : offsets[document + 1]]
        if forbidden.size:
            at = _put_paths(out, put_piece(out, at, syntax, _FORBIDDEN), paths, forbidden)
        at = put_piece(out, at, syntax, _CLOSE_LIST if forbidden.size else _CLOSE)
    return at


@inline
def _put_paths(out: Bytes, at: int, paths: Pieces, nodes: Indexes) -> int:
    for place in range(nodes.size):
        at = put_piece(out, put_byte(out, at, _COMMA) if place else at, paths, nodes[place])
    return at


@inline
def _put_terms(out: Bytes, at: int, text: Text, terms: Indexes) -> int:
    for place in range(len(terms)):
        if terms[place, 1]:
            written = text.original[text.origins[terms[place, 0]] : text.origins[terms[place, 1] - 1] + 1]
            at = put_string(out, put_byte(out, at, _COMMA) if place else at, written)
    return at
