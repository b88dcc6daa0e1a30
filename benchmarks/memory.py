"""A worker's memory while it is always behind."""

import time
from itertools import islice
from statistics import median

from benchmarks.bench import Bench
from benchmarks.cores import BROKER_CORE, pinned
from benchmarks.corpus import Corpus
from benchmarks.papers.output import print_table
from benchmarks.processes import megabytes
from benchmarks.workers import Worker

BACKLOG_SECONDS = 3
SAMPLE_SECONDS = 0.1
PERIODS = 5
# For each partition, and well above its share of the backlog. Ten minutes of records would fill a disk.
BOUNDED = {"retention.bytes": str(100 << 20), "segment.bytes": str(25 << 20)}


def under_backlog(bench: Bench, corpus: Corpus) -> None:
    topics, documents = bench.topics, corpus.documents()
    sent = size = bench.options.backlog or corpus.enough_for(BACKLOG_SECONDS)
    period = bench.options.memory_seconds / PERIODS
    rows = []
    with topics.temporary(config=BOUNDED) as topic:
        worker = Worker(bench, corpus, "fenlei", topic)
        topics.fill(topic, islice(documents, size))
        with topics.temporary(worker.name, BOUNDED), pinned(BROKER_CORE), worker.running():
            started = time.perf_counter()
            while not (done := topics.committed(worker.name)):
                worker.check_alive(time.perf_counter() - started)
                time.sleep(SAMPLE_SECONDS)
            started = time.perf_counter()
            for number in range(1, PERIODS + 1):
                samples: list[float] = []
                backlogs: list[int] = []
                while not samples or time.perf_counter() - started < number * period:
                    time.sleep(SAMPLE_SECONDS)
                    worker.check_alive(0)
                    samples.append(megabytes(worker.process.pid))
                    done = topics.committed(worker.name)
                    backlogs.append(sent - done)
                    topics.fill(topic, islice(documents, done + size - sent))
                    sent = done + size
                figures = (number * period, median(samples), max(samples), done, min(backlogs))
                rows.append([f"{figure:,.0f}" for figure in figures])
    header = ["Until second", "Median MB", "Peak MB", "Documents done", "Smallest backlog"]
    print_table(f"{corpus}: a worker's memory under a backlog of {size:,}", header, rows)
