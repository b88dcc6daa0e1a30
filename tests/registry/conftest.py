import pytest
import redis

from fenlei.registry import Registry


@pytest.fixture
def registry(redis_url):
    with Registry(redis_url) as opened:
        yield opened


@pytest.fixture
def raw(redis_url):
    """A plain client of the same Redis, to look behind the registry and to damage it."""
    with redis.Redis.from_url(redis_url) as client:
        yield client
