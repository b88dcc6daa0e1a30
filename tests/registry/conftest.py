import pytest
import redis

from fenlei.registry import Registry
from fenlei_cli.main import main


@pytest.fixture
def registry(redis_url):
    with Registry(redis_url) as opened:
        yield opened


@pytest.fixture
def raw(redis_url):
    """A plain client of the same Redis, to look behind the registry and to damage it."""
    with redis.Redis.from_url(redis_url) as client:
        yield client


@pytest.fixture
def after_transaction(monkeypatch):
    """Calls an action once, when Redis has run the publisher's nth transaction and its reply is in."""

    def arrange(number, action):
        execute, calls = redis.client.Pipeline.execute, []

        def intercepted(pipeline):
            calls.append(execute(pipeline))
            if len(calls) == number:
                action()
            return calls[-1]

        monkeypatch.setattr(redis.client.Pipeline, "execute", intercepted)

    return arrange


@pytest.fixture
def run(redis_url, monkeypatch, capsys):
    """Runs a command, checks its status, and gives all that it printed."""
    monkeypatch.setenv("FENLEI_REDIS_URL", redis_url)

    def command(*arguments, status=0):
        ended = main(list(map(str, arguments)))
        output = "".join(capsys.readouterr())
        assert ended == status, output
        return output

    return command
