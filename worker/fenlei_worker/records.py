"""Kafka records as the worker sees them, whichever client carries them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, repeat
from typing import NamedTuple, Self

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

Partition = tuple[str, int]
Offsets = dict[Partition, int]
Headers = Sequence[tuple[str, bytes | None]]
# Topic, value, key and headers. A plain tuple, since one is made for every document.
Record = tuple[str, bytes, bytes | None, Headers | None]

# What the wire format adds, at most, to a record that travels alone, and to each of its headers.
RECORD_OVERHEAD = 128
HEADER_OVERHEAD = 10


class Places(NamedTuple):
    """Where and when each record of a batch was written. A topic is a number among the batch's topics."""

    topics: NDArray[np.int64]
    partitions: NDArray[np.int64]
    offsets: NDArray[np.int64]
    timestamps: NDArray[np.int64]


class Batch(Struct, dict=True):
    """The records of one read, in columns. Timestamps are in milliseconds, or -1."""

    topics: Sequence[str] = ()
    partitions: Sequence[int] = ()
    offsets: Sequence[int] = ()
    timestamps: Sequence[int] = ()
    keys: Sequence[bytes | None] = ()
    values: Sequence[bytes | None] = ()
    headers: Sequence[Headers | None] = ()

    def __len__(self) -> int:
        return len(self.offsets)

    def take(self, rows: Sequence[int]) -> Self:
        return type(self)(*([column[row] for row in rows] for column in structs.astuple(self)))

    def location(self, row: int) -> str:
        return f"{self.topics[row]}:{self.partitions[row]}:{self.offsets[row]}"

    @cached_property
    def value_bytes(self) -> int:
        return sum(map(len, filter(None, self.values)))

    @cached_property
    def held_bytes(self) -> int:
        headers = chain.from_iterable(chain.from_iterable(filter(None, self.headers)))
        return self.value_bytes + sum(map(len, filter(None, chain(self.keys, headers))))

    @cached_property
    def places(self) -> tuple[tuple[str, ...], Places]:
        """The distinct topics, and the first four columns as arrays."""
        numbers = {topic: number for number, topic in enumerate(sorted(set(self.topics)))}
        topics = map(numbers.get, self.topics) if len(numbers) > 1 else repeat(0)
        columns = (topics, self.partitions, self.offsets, self.timestamps)
        return tuple(numbers), Places(*(np.fromiter(column, np.int64, len(self)) for column in columns))

    @cached_property
    def next_offsets(self) -> Offsets:
        """What the group commits once this batch is delivered."""
        places = self.places[1]
        run_ends = np.diff(places.topics, append=-1) | np.diff(places.partitions, append=-1)
        rows = np.flatnonzero(run_ends).tolist()
        return {(self.topics[row], self.partitions[row]): self.offsets[row] + 1 for row in rows}

    def first_offsets(self) -> Offsets:
        partitions = zip(reversed(self.topics), reversed(self.partitions), strict=True)
        return dict(zip(partitions, reversed(self.offsets), strict=True))


def wire_size(record: Record) -> int:
    """An upper bound on what the broker compares with a topic's `max.message.bytes`."""
    _, value, key, headers = record
    size = RECORD_OVERHEAD + len(value) + len(key or b"")
    if headers:
        size += sum(HEADER_OVERHEAD + len(name.encode()) + len(content or b"") for name, content in headers)
    return size
