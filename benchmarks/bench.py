"""What the parts of one run share."""

from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.cores import BROKER_CORE, pinned
from benchmarks.corpus import Corpus
from benchmarks.models import Models
from benchmarks.options import Options, selects
from benchmarks.topics import Topics
from devtools.servers import KafkaServer

# Spent records leave the disk at once.
BROKER_SETTINGS = {"log.retention.check.interval.ms": 5000, "log.segment.delete.delay.ms": 0}


class Bench:
    def __init__(self, options: Options, stack: ExitStack) -> None:
        self.options, self._stack = options, stack
        self.scratch = Path(stack.enter_context(TemporaryDirectory(prefix="fenlei-benchmark-")))
        self.cache = (options.cache or self.scratch).resolve()
        self.broker_is_warm = False
        self.worker_rates: dict[str, dict[str, float]] = {}  # by corpus and contender

    @cached_property
    def topics(self) -> Topics:
        """The run's one broker, started when a part first needs it."""
        with pinned(BROKER_CORE):
            server = self._stack.enter_context(KafkaServer(self.scratch, settings=BROKER_SETTINGS))
        self._stack.callback(server.kill)
        return Topics(server.bootstrap_servers)

    def models(self, corpus: Corpus) -> Models:
        return Models(corpus, self.cache)

    def chosen(self, contenders: Iterable[str], corpus: Corpus) -> list[str]:
        return [name for name in contenders if selects(self.options.only, name, corpus.name)]
