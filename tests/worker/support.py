"""Kafka as an outsider sees it, so that no test takes the worker's word for what is on a topic."""

import time

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, NewTopic

BIG = 20_000_000


def wait_for(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


class Cluster:
    def __init__(self, servers):
        self.servers = servers
        self.settings = {"bootstrap.servers": servers, "log_level": 0}
        self.admin = AdminClient(self.settings)

    def create(self, topic, partitions=1, config=None):
        self.admin.create_topics([NewTopic(topic, partitions, config=config or {})])[topic].result()
        wait_for(lambda: self.partitions(topic))
        return topic

    def partitions(self, topic):
        found = self.admin.list_topics(timeout=10).topics.get(topic)
        return sorted(found.partitions) if found else []

    def produce(self, topic, records):
        """Each record is a dict of `Producer.produce`'s arguments."""
        self.produce_with({}, topic, records)

    def produce_with(self, settings, topic, records):
        failures = []
        producer = Producer(self.settings | {"message.max.bytes": BIG, "enable.idempotence": True} | settings)
        producer.list_topics(topic, timeout=10)
        for record in records:
            producer.produce(topic, on_delivery=lambda error, _: error and failures.append(error), **record)
        assert producer.flush(30) == 0
        assert not failures

    def read(self, topic):
        """Every committed record that the topic holds now."""
        numbers = self.partitions(topic)
        settings = {
            "isolation.level": "read_committed",
            "enable.partition.eof": True,
            "fetch.wait.max.ms": 10,
        }
        consumer = Consumer(self.settings | settings | {"group.id": "reader", "enable.auto.commit": False})
        consumer.assign([TopicPartition(topic, number, OFFSET_BEGINNING) for number in numbers])
        messages, unfinished = [], set(numbers)

        def at_the_end():
            for message in consumer.consume(10_000, 0.02):
                if message.error() is None:
                    messages.append(message)
                else:
                    assert message.error().code() == KafkaError._PARTITION_EOF
                    unfinished.discard(message.partition())
            return not unfinished

        wait_for(at_the_end)
        consumer.close()
        return messages

    def read_at_least(self, topic, count):
        return wait_for(lambda: len(messages := self.read(topic)) >= count and messages)
