"""Reading, through kafka-python."""

import logging
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any

from kafka import KafkaConsumer, TopicPartition, errors

from fenlei_worker.clients import interface
from fenlei_worker.clients.interface import Membership
from fenlei_worker.clients.kafka_python.translation import (
    CALL_MS,
    build,
    committable,
    translated,
)
from fenlei_worker.records import Batch, Offsets, Partition

# Waiting for another member's transaction to end is no error.
logging.getLogger("kafka.coordinator.consumer").addFilter(
    lambda record: "UnstableOffsetCommit" not in record.getMessage()
)


class Consumer:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._consumer = build(KafkaConsumer, settings)

    @translated()
    def subscribe(self, topics: Sequence[str]) -> None:
        self._consumer.subscribe(list(topics))

    @translated()
    def assign(self, offsets: Offsets) -> None:
        self._consumer.assign([TopicPartition(*partition) for partition in offsets])
        self.seek(offsets)

    def membership(self) -> Membership:
        metadata = self._consumer.group_metadata()
        return Membership(metadata.generation_id, metadata)

    @translated()
    def read(self, limit: int, timeout: float) -> Batch:
        records = list(chain.from_iterable(self._consumer.poll(timeout * 1000, limit).values()))
        self._finish_joining()
        if not records:
            return Batch()
        columns = dict(zip(records[0]._fields, zip(*records, strict=True), strict=True))
        names = ("topic", "partition", "offset", "timestamp", "key", "value", "headers")
        return Batch(*(columns[name] for name in names))

    def _finish_joining(self) -> None:
        """A join that outlasts its poll is begun again, or forgotten: then the member never reads again."""
        coordinator = self._consumer._coordinator
        if coordinator.rejoining:
            coordinator.request_rejoin()
            coordinator.ensure_active_group(timeout_ms=CALL_MS)

    def owned(self) -> list[Partition]:
        return list(self._consumer.assignment())

    @translated()
    def committed(self, partitions: Collection[Partition]) -> Offsets:
        timeout = interface.STABLE_OFFSETS_SECONDS * 1000
        offsets = {
            each: self._consumer.committed(TopicPartition(*each), timeout_ms=timeout) for each in partitions
        }
        return {partition: offset for partition, offset in offsets.items() if offset is not None}

    @translated()
    def offsets_at(self, partitions: Collection[Partition], timestamp: int) -> Offsets:
        asked = [TopicPartition(*partition) for partition in partitions]
        if timestamp == interface.EARLIEST:
            return dict(self._consumer.beginning_offsets(asked, CALL_MS))
        offsets = dict(self._consumer.end_offsets(asked, CALL_MS))
        if timestamp != interface.LATEST:
            found = self._consumer.offsets_for_times(dict.fromkeys(asked, timestamp), CALL_MS)
            offsets |= {partition: first.offset for partition, first in found.items() if first}
        return offsets

    def seek(self, offsets: Offsets) -> None:
        for partition, offset in offsets.items():
            self._consumer.seek(TopicPartition(*partition), offset)

    @translated()
    def commit(self, offsets: Offsets) -> None:
        self._consumer.commit(committable(offsets), CALL_MS)

    commit_soon = commit

    @translated()
    def lag(self) -> Offsets:
        lags = {}
        for partition in self._consumer.assignment():
            end = self._consumer.highwater(partition)
            position = None if end is None else self._consumer.position(partition, timeout_ms=0)
            if position is not None:
                lags[partition] = max(end - position, 0)
        return lags

    def close(self) -> None:
        with suppress(errors.KafkaError):
            self._consumer.close(autocommit=False, timeout_ms=CALL_MS)
