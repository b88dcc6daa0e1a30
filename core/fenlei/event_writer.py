"""Writes a batch of events as JSON Lines, straight from the arrays.

This is the only place that builds an event: the worker and the command pass these bytes on, and the
Python interface decodes them. Building objects first would cost more than classifying a headline.
"""

from collections.abc import Sequence

import numpy as np
from msgspec.json import encode

from fenlei.arrays import Bytes, Indexes, code_points, offsets_of
from fenlei.decide import Decision
from fenlei.events import STATUSES
from fenlei.jit import inline, kernel
from fenlei.json_writer import Pieces, put_byte, put_fraction, put_piece, put_string
from fenlei.taxonomy import NodeLists, Taxonomy

_COMMA = ord(",")
_OPEN, _LABEL, _SCORE, _LABEL_END, _HIERARCHY, _CLOSE, _STATUS = range(7)
_USUAL_EVENT_BYTES = 640


class EventWriter:
    def __init__(self, taxonomy: Taxonomy, model: str, digest: str) -> None:
        self._syntax = Pieces.of(
            [
                b'{"id":',
                b'{"path":',
                b',"score":',
                b"}",
                b'],"methods":{"hierarchy":{"paths":[',
                b']}},"model":%b,"model_digest":%b}\n' % (encode(model), encode(digest)),
                *(b',"status":%b,"labels":[' % encode(status) for status in STATUSES),
            ]
        )
        self._paths = Pieces.of([encode(path) for path in taxonomy.paths])

    def write(self, ids: Sequence[str], decision: Decision, hierarchy: NodeLists) -> bytes:
        id_codes, id_offsets = code_points("".join(ids)), offsets_of(list(map(len, ids)))
        size = len(ids) * _USUAL_EVENT_BYTES
        while True:
            out = np.empty(size, np.uint8)
            size = _write(out, self._syntax, self._paths, id_codes, id_offsets, decision, hierarchy)
            if size <= out.size:
                return out[:size].tobytes()


@kernel
def _write(
    out: Bytes,
    syntax: Pieces,
    paths: Pieces,
    ids: Indexes,
    id_offsets: Indexes,
    decision: Decision,
    hierarchy: NodeLists,
) -> int:
    at = 0
    labels = decision.labels
    for document in range(id_offsets.size - 1):
        at = put_piece(out, at, syntax, _OPEN)
        at = put_string(out, at, ids[id_offsets[document] : id_offsets[document + 1]])
        at = put_piece(out, at, syntax, _STATUS + decision.statuses[document])
        for label in range(labels.offsets[document], labels.offsets[document + 1]):
            if label > labels.offsets[document]:
                at = put_byte(out, at, _COMMA)
            at = put_piece(out, at, syntax, _LABEL)
            at = put_piece(out, at, paths, labels.nodes[label])
            at = put_piece(out, at, syntax, _SCORE)
            at = put_fraction(out, at, decision.scores[label])
            at = put_piece(out, at, syntax, _LABEL_END)
        at = put_piece(out, at, syntax, _HIERARCHY)
        at = _put_paths(out, at, paths, hierarchy, document)
        at = put_piece(out, at, syntax, _CLOSE)
    return at


@inline
def _put_paths(out: Bytes, at: int, paths: Pieces, lists: NodeLists, document: int) -> int:
    for index in range(lists.offsets[document], lists.offsets[document + 1]):
        if index > lists.offsets[document]:
            at = put_byte(out, at, _COMMA)
        at = put_piece(out, at, paths, lists.nodes[index])
    return at
