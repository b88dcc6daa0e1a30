"""From a batch of input records to the records to write. Runs for every document: keep it lean."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat

import msgspec
import numpy as np
from numpy.typing import NDArray

from fenlei.documents import MAX_ID_LENGTH, Decoder, Document
from fenlei.errors import DocumentError, DocumentFault
from fenlei.events import Source
from fenlei.model import Model
from fenlei_worker.catalogue import FATES
from fenlei_worker.clients.errors import Rejected, TooLarge
from fenlei_worker.dead_letters import dead_letter
from fenlei_worker.records import RECORD_OVERHEAD, Batch, Headers, Record, wire_size
from fenlei_worker.settings import Settings

DEAD_LETTER, TOMBSTONE = FATES.index("dead_letter"), FATES.index("tombstone")

# How the names begin in W3C Trace Context, Zipkin, Jaeger, SkyWalking, Datadog and X-Ray.
TRACE_HEADERS = (
    *("traceparent", "tracestate", "baggage", "b3", "x-b3-"),
    *("uber-trace-id", "sw8", "x-datadog-", "x-amzn-trace-id"),
)


@dataclass(frozen=True)
class Outcome:
    """What became of a batch. `fates` indexes FATES for each input record."""

    batch: Batch
    records: list[Record]
    fates: NDArray[np.uint8]
    labels_by_category: dict[str, int]


class Labeller:
    def __init__(self, settings: Settings, size_limits: Mapping[str, int]) -> None:
        self._settings = settings
        self._size_limits = size_limits
        self._decode = Decoder().decode
        self._encode_lines = msgspec.json.Encoder().encode_lines

    def label(self, batch: Batch, model: Model, faults: Mapping[int, DocumentError] | None = None) -> Outcome:
        """The rows in `faults` are known to be dead letters."""
        faults = dict(faults or {})
        documents, rows = self._read(batch, faults)
        readable = batch if len(rows) == len(batch) else batch.take(rows)
        for row in [row for row, document in enumerate(documents) if not document.id]:
            documents[row].id = _stand_in_id(readable, row)
        labelled = model.label(documents)
        records = self._event_records(readable, documents, labelled.events)
        if oversized := self._oversized(records):
            return self.label(batch, model, faults | {rows[row]: error for row, error in oversized.items()})

        fates = np.full(len(batch), TOMBSTONE, np.uint8)
        fates[slice(None) if readable is batch else rows] = labelled.statuses
        fates[list(faults)] = DEAD_LETTER
        topic = self._settings.dead_letter_topic
        limit = self._size_limits[topic]
        records += [dead_letter(batch, row, faults[row], topic, limit) for row in sorted(faults)]
        counts = np.bincount(model.taxonomy.top[labelled.label_nodes])
        categories = {model.taxonomy.paths[node]: int(counts[node]) for node in np.flatnonzero(counts)}
        return Outcome(batch, records, fates, categories)

    def fallbacks(self, batch: Batch, rejection: Rejected) -> Iterator[Outcome]:
        """Ever smaller dead letters for a batch of one record, whose output the broker has rejected."""
        faults: dict[int, DocumentError] = {}
        self._read(batch, faults)
        fault: DocumentFault = "too_large" if isinstance(rejection, TooLarge) else "internal_error"
        error = faults.get(0) or DocumentError(fault, f"The broker rejected the event: {rejection}.")
        topic = self._settings.dead_letter_topic
        for limit in (self._size_limits[topic], 0):
            letter = dead_letter(batch, 0, error, topic, limit)
            yield Outcome(batch, [letter], np.full(1, DEAD_LETTER, np.uint8), {})

    def _read(self, batch: Batch, faults: dict[int, DocumentError]) -> tuple[list[Document], list[int]]:
        """The batch's documents and their rows. Adds to `faults` the records that are not documents."""
        decode, documents, rows = self._decode, [], []
        for row, value in enumerate(batch.values):
            try:
                if row not in faults and (document := decode(value)) is not None:
                    documents.append(document)
                    rows.append(row)
            except DocumentError as error:
                faults[row] = error.with_traceback(None)
        return documents, rows

    def _event_records(self, batch: Batch, documents: list[Document], events: list[bytes]) -> list[Record]:
        """The output records of the documents, in their order: one each, on the output topic."""
        sources = list(map(Source, batch.topics, batch.partitions, batch.offsets, batch.timestamps))
        values = [
            b'%b,"source":%b}' % (event[:-1], source)
            for event, source in zip(events, self._encode_lines(sources).splitlines(), strict=True)
        ]
        keys = batch.keys
        if None in keys:
            keys = [
                document.id.encode() if key is None else key
                for key, document in zip(keys, documents, strict=True)
            ]
        headers = list(map(_trace_headers, batch.headers)) if any(batch.headers) else batch.headers
        return list(zip(repeat(self._settings.output_topic), values, keys, headers))

    def _oversized(self, records: Sequence[Record]) -> dict[int, DocumentError]:
        limit = self._size_limits[self._settings.output_topic]
        room = limit - RECORD_OVERHEAD
        detail = f"The event is larger than the {limit:,} bytes that {self._settings.output_topic} takes."
        return {
            row: DocumentError("too_large", detail)
            for row, (_, value, key, headers) in enumerate(records)
            if (headers or len(value) + len(key or b"") > room) and wire_size(records[row]) > limit
        }


def _stand_in_id(batch: Batch, row: int) -> str:
    """The record's key, if it could have been written as an id; else its place in the topic."""
    with suppress(UnicodeDecodeError):
        if 0 < len(key := (batch.keys[row] or b"").decode()) <= MAX_ID_LENGTH:
            return key
    return batch.location(row)


def _trace_headers(headers: Headers | None) -> Headers | None:
    return headers and [header for header in headers if header[0].lower().startswith(TRACE_HEADERS)]
