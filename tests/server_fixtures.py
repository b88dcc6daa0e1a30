"""Real Kafka and Redis, started once for the whole run. A test that stops a server starts its own."""

import pytest
import redis

from devtools.servers import KafkaServer, RedisServer


@pytest.fixture(scope="session")
def kafka_server(tmp_path_factory):
    with KafkaServer(tmp_path_factory.mktemp("kafka")) as server:
        yield server


@pytest.fixture(scope="session")
def redis_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("redis")) as server:
        yield server


@pytest.fixture
def redis_url(redis_server):
    """The address of an empty Redis."""
    with redis.Redis.from_url(redis_server.url) as client:
        client.flushall()
    return redis_server.url
