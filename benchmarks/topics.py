"""The broker as an outsider sees it: fill a topic, watch a group's progress, read the results."""

import time
from collections.abc import Iterable
from contextlib import closing
from typing import Any

import msgspec
from confluent_kafka import Consumer, ConsumerGroupTopicPartitions, Producer, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

from benchmarks.corpus import Fields
from fenlei.errors import FenleiError

PARTITIONS = 12
READ_SECONDS = 60


class _Identified(msgspec.Struct, gc=False):
    id: str


class Topics:
    def __init__(self, bootstrap_servers: str) -> None:
        self.bootstrap_servers = bootstrap_servers
        self._settings: dict[str, Any] = {"bootstrap.servers": bootstrap_servers, "log_level": 2}
        self._admin = AdminClient(self._settings)

    def create(self, topic: str) -> None:
        config = {"max.message.bytes": str(9 * 1024 * 1024)}
        self._admin.create_topics([NewTopic(topic, PARTITIONS, config=config)])[topic].result()

    def fill(self, topic: str, documents: Iterable[Fields]) -> None:
        producer = Producer(self._settings | {"enable.idempotence": True, "linger.ms": 50})
        for number, document in enumerate(documents, 1):
            producer.produce(topic, msgspec.json.encode(document), document["id"])
            if number % 10_000 == 0:
                producer.flush()
        producer.flush()

    def committed(self, group: str, settled: bool = False) -> int:
        """How many records a group has finished. `settled` waits for a commit that is under way."""
        request = [ConsumerGroupTopicPartitions(group)]
        answer = self._admin.list_consumer_group_offsets(request, require_stable=settled)[group].result()
        return sum(max(partition.offset, 0) for partition in answer.topic_partitions)

    def check_events(self, topic: str, expected: int) -> None:
        """Fail unless a `read_committed` consumer finds one event each for `expected` documents."""
        decode = msgspec.json.Decoder(_Identified).decode
        settings = {"group.id": "check", "isolation.level": "read_committed", "enable.partition.eof": True}
        identifiers: list[str] = []
        at_end: dict[int | None, bool] = {}
        deadline = time.monotonic() + READ_SECONDS
        with closing(Consumer(self._settings | settings | {"fetch.queue.backoff.ms": 10})) as consumer:
            consumer.assign([TopicPartition(topic, number, 0) for number in range(PARTITIONS)])
            while time.monotonic() < deadline and (
                len(identifiers) < expected or sum(at_end.values()) < PARTITIONS
            ):
                for message in consumer.consume(10_000, 0.05):
                    at_end[message.partition()] = message.error() is not None
                    if message.error() is None:
                        identifiers.append(decode(message.value() or b"").id)
        if not len(identifiers) == len(set(identifiers)) == expected:
            raise FenleiError(
                f"{topic}: {expected:,} documents gave {len(identifiers):,} events "
                f"with {len(set(identifiers)):,} distinct ids."
            )
