"""Topics, through kafka-python."""

from collections.abc import Mapping
from typing import Any

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource

from fenlei_worker.clients.errors import Broken
from fenlei_worker.clients.kafka_python.translation import (
    build,
    translated,
)
from fenlei_worker.records import Partition

FIRST_WAIT_MS = 1_000


class Admin:
    def __init__(self, settings: Mapping[str, Any]) -> None:
        try:
            # kafka-python retries a refused login until the time-out, so the first wait is short.
            self._admin = build(KafkaAdminClient, {**settings, "bootstrap_timeout_ms": FIRST_WAIT_MS})
        except Broken:
            self._admin = build(KafkaAdminClient, settings)

    @translated()
    def partitions(self, topic: str) -> list[Partition]:
        (found,) = self._admin.describe_topics([topic])
        error = errors.for_code(found["error_code"])
        if error not in (errors.NoError, errors.UnknownTopicOrPartitionError):
            raise error(topic)
        return sorted((topic, partition["partition_index"]) for partition in found["partitions"])

    @translated()
    def size_limit(self, topic: str) -> int | None:
        answer = self._admin.describe_configs([ConfigResource("topic", topic)], config_filter="all")
        entry = answer["topic"][topic].get("max.message.bytes")
        return int(entry["value"]) if entry else None

    @translated()
    def create(self, topic: str, partitions: int, size_limit: int) -> None:
        request = {"num_partitions": partitions, "configs": {"max.message.bytes": str(size_limit)}}
        (answer,) = self._admin.create_topics({topic: request}, raise_errors=False)["topics"]
        error = errors.for_code(answer["error_code"])
        if error not in (errors.NoError, errors.TopicAlreadyExistsError):
            raise error(answer["error_message"])

    def close(self) -> None:
        self._admin.close()
