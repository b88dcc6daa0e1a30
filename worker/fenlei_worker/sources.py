"""Writes each record's place in its topic: into its event as `source`, and as `topic:partition:offset`."""

import io
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from msgspec.json import encode

from fenlei.arrays import Bytes, Indexes
from fenlei.jit import kernel
from fenlei.json_writer import LONGEST_INTEGER, Pieces, put_byte, put_integer, put_piece, put_span
from fenlei.labelled import Labelled
from fenlei_worker.records import Batch, Places

_SYNTAX = Pieces.of([b',"offset":', b',"timestamp":', b"}}"])
_OFFSET, _TIMESTAMP, _CLOSE = range(3)
_COLON, _LINE_END = ord(":"), len(b"}\n")


class Strings(NamedTuple):
    """Byte strings end to end. Each becomes an object only when it is written, while the cache holds it."""

    data: Bytes
    sizes: Indexes

    def each(self) -> Iterator[bytes]:
        return map(io.BytesIO(self.data.data).read, self.sizes.tolist())


def add_sources(batch: Batch, labelled: Labelled) -> tuple[Strings, Strings]:
    """The events, and the locations of their records."""
    topics, places = batch.places
    openings, names = _pieces(topics)
    room = len(batch) * (
        int(np.diff(openings.offsets).max(initial=0)) + _SYNTAX.data.size + 3 * LONGEST_INTEGER
    )
    events = Strings(np.empty(labelled.lines.size + room, np.uint8), np.empty(len(batch), np.uint32))
    locations = Strings(np.empty(room, np.uint8), np.empty(len(batch), np.uint32))
    ends = _write(
        labelled.lines, labelled.line_offsets, places, (_SYNTAX, openings, names), events, locations
    )
    return events._replace(data=events.data[: ends[0]]), locations._replace(data=locations.data[: ends[1]])


@lru_cache
def _pieces(topics: tuple[str, ...]) -> tuple[Pieces, Pieces]:
    openings = [b',"source":{"topic":%b,"partition":' % encode(topic) for topic in topics]
    return Pieces.of(openings), Pieces.of([f"{topic}:".encode() for topic in topics])


@kernel
def _write(
    lines: Bytes,
    line_offsets: Indexes,
    places: Places,
    pieces: tuple[Pieces, Pieces, Pieces],
    events: Strings,
    locations: Strings,
) -> tuple[int, int]:
    syntax, openings, names = pieces
    event = location = 0
    for row in range(events.sizes.size):
        topic, partition, offset = places.topics[row], places.partitions[row], places.offsets[row]
        out = events.data
        at = put_span(out, event, lines, line_offsets[row], line_offsets[row + 1] - _LINE_END)
        at = put_integer(out, put_piece(out, at, openings, topic), partition)
        at = put_integer(out, put_piece(out, at, syntax, _OFFSET), offset)
        at = put_integer(out, put_piece(out, at, syntax, _TIMESTAMP), places.timestamps[row])
        at = put_piece(out, at, syntax, _CLOSE)
        events.sizes[row], event = at - event, at

        out = locations.data
        at = put_integer(out, put_piece(out, location, names, topic), partition)
        at = put_integer(out, put_byte(out, at, _COLON), offset)
        locations.sizes[row], location = at - location, at
    return event, location
