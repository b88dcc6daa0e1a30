"""Workers end to end. Each drains the same backlog, and its rate is read from its committed offsets."""

import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from uuid import uuid4

import msgspec

from benchmarks.cores import BROKER_CORE, MEASURED_CORE, pinned
from benchmarks.corpus import Corpus
from benchmarks.models import FENLEI, Models
from benchmarks.peers.job import Job
from benchmarks.topics import Topics
from devtools.servers import KafkaServer, free_port
from fenlei.errors import FenleiError, UsageError

INPUT_TOPIC = "documents"
POLL_SECONDS = 0.02
STALL_SECONDS = 120
# The clock starts at a commit that comes this long after the first, or this far into the backlog.
WARM_SECONDS, WARM_SHARE = 1.0, 0.15
BROKER_WARM_RUNS = 2

Command = Callable[[Job], list[str]]


def _fenlei(client: str, job: Job) -> list[str]:
    options = {
        "model": job.model,
        "client": client,
        "bootstrap-servers": job.bootstrap_servers,
        "group": job.name,
        "input-topic": job.input_topic,
        "output-topic": job.name,
        "metrics-port": free_port(),
    }
    return [*FENLEI, "worker", *(f"--{name}={value}" for name, value in options.items())]


def _peer(module: str, job: Job) -> list[str]:
    return [sys.executable, "-m", f"benchmarks.peers.{module}", msgspec.json.encode(job).decode()]


CONTENDERS: dict[str, tuple[Command, Callable[[Models], Path | str]]] = {
    "fenlei": (partial(_fenlei, "librdkafka"), lambda models: models.fenlei),
    "fenlei-kafka-python": (partial(_fenlei, "kafka-python"), lambda models: models.fenlei),
    "hand-tuned": (partial(_peer, "hand_tuned"), lambda models: models.fasttext),
    "textbook": (partial(_peer, "textbook"), lambda models: models.textbook),
    "no-classifier": (partial(_peer, "hand_tuned"), lambda _: ""),
}


@dataclass
class Backlog:
    """A warm broker that holds `size` documents."""

    topics: Topics
    corpus: Corpus
    size: int
    seconds: float
    log_path: Path

    def measure(self, contender: str, model: Path | str) -> float:
        """Documents a second, from a commit after start-up to the last commit in `seconds`."""
        name, corpus = f"{contender}-{uuid4().hex[:8]}", self.corpus
        job = Job(
            self.topics.bootstrap_servers, INPUT_TOPIC, name, str(model), corpus.chinese, corpus.mean_length
        )
        self.topics.create(name)
        with self.log_path.open("w") as log, pinned(MEASURED_CORE):
            worker = subprocess.Popen(CONTENDERS[contender][0](job), stdout=log, stderr=log)
        try:
            rate = self._watch(name, worker)
            worker.terminate()
            worker.wait(STALL_SECONDS)
        finally:
            worker.kill()
            worker.wait()
        self.topics.check_events(name, self.topics.committed(name, settled=True))
        return rate

    def _watch(self, group: str, worker: subprocess.Popen[bytes]) -> float:
        commits = self._commits(group, worker)
        first_time, _ = start_time, start_count = next(commits)
        while start_time - first_time < WARM_SECONDS and start_count < self.size * WARM_SHARE:
            start_time, start_count = next(commits)
        for now, count in commits:
            if count == self.size or now - start_time >= self.seconds:
                return (count - start_count) / (now - start_time)
        raise UsageError(f"{group} finished before it could be timed. Raise --backlog.")

    def _commits(self, group: str, worker: subprocess.Popen[bytes]) -> Iterator[tuple[float, int]]:
        """When each commit was seen, and how many documents were done by then."""
        seen, done = time.perf_counter(), 0
        while done < self.size:
            time.sleep(POLL_SECONDS)
            if (count := self.topics.committed(group)) > done:
                seen, done = time.perf_counter(), count
                yield seen, done
            elif worker.poll() is not None or time.perf_counter() - seen > STALL_SECONDS:
                raise FenleiError(f"{group} stopped after {done:,} documents:\n{self.log_path.read_text()}")


@contextmanager
def backlog(corpus: Corpus, folder: Path, size: int, seconds: float) -> Iterator[Backlog]:
    """The broker and this process, which only watches, share the core that is not measured."""
    with pinned(BROKER_CORE), KafkaServer(folder) as server:
        topics = Topics(server.bootstrap_servers)
        topics.create(INPUT_TOPIC)
        topics.fill(INPUT_TOPIC, islice(corpus.documents(), size))
        filled = Backlog(topics, corpus, size, seconds, folder / "worker.log")
        for _ in range(BROKER_WARM_RUNS):
            filled.measure("no-classifier", "")
        yield filled
