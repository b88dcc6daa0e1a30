"""What the stream adds to an event: its source, its key and its headers. Runs for every document."""

import io
from collections.abc import Sequence
from itertools import chain, repeat
from operator import itemgetter
from typing import NamedTuple, cast
from urllib.parse import quote

import msgspec

from fenlei.documents import Document
from fenlei.events import Source
from fenlei_worker.records import HEADER_OVERHEAD, Batch, Headers, wire_size
from fenlei_worker.settings import Settings

EVENT_TYPE = "fenlei.document.classified"
# How the names begin in W3C Trace Context, CloudEvents, Zipkin, Jaeger, SkyWalking, Datadog and X-Ray.
TRACE_HEADERS = (
    *("traceparent", "tracestate", "baggage", "ce_traceparent", "ce_tracestate", "b3", "x-b3-"),
    *("uber-trace-id", "sw8", "x-datadog-", "x-amzn-trace-id"),
)
_LONGEST_ID_HEADER = ("ce_id", b"t" * 249 + b":%d:%d" % (2**31, 2**63))
_WITHOUT_END = itemgetter(slice(-len(b"}\n")))
_COMMA_TO_COLON = bytes.maketrans(b",", b":")


class Envelopes(NamedTuple):
    """A batch's events in columns. No key with its headers takes more than `overhead` on the wire."""

    values: list[bytes]
    keys: Sequence[bytes | None]
    headers: Sequence[Headers | None]
    overhead: int


class Enveloper:
    def __init__(self, settings: Settings) -> None:
        self._encode_lines = msgspec.json.Encoder().encode_lines
        cloud_event = [
            ("ce_specversion", b"1.0"),
            ("ce_type", EVENT_TYPE.encode()),
            ("ce_source", f"/fenlei/{quote(settings.group, safe='')}".encode()),
            ("content-type", b"application/json"),
        ]
        self._shared_headers = cloud_event if settings.cloud_events else []
        self._overhead = wire_size(("", b"", None, [*cloud_event, _LONGEST_ID_HEADER]))

    def wrap(self, batch: Batch, documents: Sequence[Document], lines: bytes) -> Envelopes:
        sources = list(map(Source, batch.topics, batch.partitions, batch.offsets, batch.timestamps))
        # These iterators run in C, and a file finds line ends several times faster than `split`.
        unclosed = map(_WITHOUT_END, io.BytesIO(lines))
        encoded = self._encode_lines(sources).split(b"\n")
        values = list(
            map(b"".join, zip(unclosed, repeat(b',"source":'), encoded, repeat(b"}"), strict=False))
        )
        keys = batch.keys
        if None in keys:
            keys = [
                each.id.encode() if key is None else key for key, each in zip(keys, documents, strict=True)
            ]
        overhead = self._overhead + max(map(len, cast(Sequence[bytes], keys)), default=0)

        headers: Sequence[Headers | None] = [None] * len(values)
        if self._shared_headers:
            # From ["topic",3,41] to topic:3:41. No topic's name has any of these characters.
            places = self._encode_lines(zip(batch.topics, batch.partitions, batch.offsets, strict=True))
            ids = places.translate(_COMMA_TO_COLON, b'["]').split()
            columns = (*map(repeat, self._shared_headers), zip(repeat("ce_id"), ids))
            headers = list(map(list, zip(*columns, strict=False)))
        if any(batch.headers):
            traces = list(map(_trace_headers, batch.headers))
            headers = [[*(ours or ()), *theirs] for ours, theirs in zip(headers, traces, strict=True)]
            overhead += sum(
                HEADER_OVERHEAD + 4 * len(name) + len(content or b"") for name, content in chain(*traces)
            )
        return Envelopes(values, keys, headers, overhead)


def _trace_headers(headers: Headers | None) -> Headers:
    return [header for header in headers or () if header[0].lower().startswith(TRACE_HEADERS)]
