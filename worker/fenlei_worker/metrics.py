"""The worker's Prometheus metrics. They are counted for whole batches, never record by record."""

import time
from collections import Counter as Tally
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
)
from prometheus_client.core import HistogramMetricFamily
from prometheus_client.registry import Collector
from prometheus_client.utils import floatToGoString

from fenlei.model import Model
from fenlei_worker.labelling import FATES, TOMBSTONE, Outcome
from fenlei_worker.records import Offsets

Stage = Literal["read", "label", "commit"]

STAGE_BUCKETS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
LATENCY_BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300, 3600)


class ArrayHistogram(Collector):
    """A histogram that one thread feeds with arrays; the library's takes one value a call."""

    def __init__(self, name: str, description: str, bounds: Sequence[float]) -> None:
        self._name, self._description = name, description
        self._bounds = np.array([*bounds, np.inf])
        # One tuple, so that a scrape sees counts and a sum that belong together.
        self._state = (np.zeros(len(self._bounds), np.int64), 0.0)

    def observe(self, values: NDArray[np.float64]) -> None:
        counts, total = self._state
        added = np.bincount(np.searchsorted(self._bounds, values), minlength=len(counts))
        self._state = (counts + added, total + float(values.sum()))

    def collect(self) -> Iterator[HistogramMetricFamily]:
        counts, total = self._state
        buckets = list(zip(map(floatToGoString, self._bounds), counts.cumsum().tolist(), strict=True))
        yield HistogramMetricFamily(self._name, self._description, buckets, total)


class Metrics:
    def __init__(self, input_topics: Iterable[str]) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.committed = 0
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._documents = Counter(
            "fenlei_documents", "Input records committed.", ["topic", "status"], registry=registry
        )
        self._labels = Counter(
            "fenlei_labels", "Labels in committed events.", ["category"], registry=registry
        )
        self._latency = ArrayHistogram(
            "fenlei_latency_seconds", "From a record's timestamp to its commit.", LATENCY_BUCKETS
        )
        registry.register(self._latency)
        stages = Histogram(
            "fenlei_stage_seconds", "Time per batch.", ["stage"], registry=registry, buckets=STAGE_BUCKETS
        )
        self._stages = {stage: stages.labels(stage) for stage in get_args(Stage)}
        self._lag = Gauge(
            "fenlei_consumer_lag", "Offsets not yet read.", ["topic", "partition"], registry=registry
        )
        self._lagging: Offsets = {}
        self._model = Gauge("fenlei_model_info", "The model in use.", ["name", "version"], registry=registry)
        reloads = Counter("fenlei_model_reloads", "Changes of model.", ["result"], registry=registry)
        # A series that starts at zero lets `rate` see its first increase.
        for result in ("ok", "failed"):
            reloads.labels(result)
        for topic in input_topics:
            for fate in FATES:
                self._documents.labels(topic, fate)

    def set_model(self, model: Model) -> None:
        self._model.clear()
        self._model.labels(model.name, model.version or "").set(1)
        for node in np.unique(model.taxonomy.top):
            self._labels.labels(model.taxonomy.paths[node])

    def set_lag(self, lags: Offsets) -> None:
        for partition in self._lagging.keys() - lags.keys():
            self._lag.remove(*partition)
        for partition, lag in lags.items():
            self._lag.labels(*partition).set(lag)
        self._lagging = lags

    def observe(self, stage: Stage, started: float) -> None:
        """`started` is a reading of `time.perf_counter`."""
        self._stages[stage].observe(time.perf_counter() - started)

    def count(self, outcomes: Sequence[Outcome]) -> None:
        """Count batches that have just been committed."""
        timestamps = np.fromiter(chain.from_iterable(each.batch.timestamps for each in outcomes), np.int64)
        fates = np.concatenate([outcome.fates for outcome in outcomes])
        # A record may have no timestamp, or one from a clock that runs ahead.
        timed = timestamps[(timestamps >= 0) & (fates != TOMBSTONE)]
        self._latency.observe(np.maximum(time.time() - timed / 1000, 0))

        labels: Tally[str] = Tally()
        for outcome in outcomes:
            labels.update(outcome.labels_by_category)
        for category, count in labels.items():
            self._labels.labels(category).inc(count)

        topics = {topic for outcome in outcomes for topic, _ in outcome.batch.next_offsets}
        if len(topics) == 1:
            fates_by_topic = dict.fromkeys(topics, fates)
        else:
            sources = np.array([topic for each in outcomes for topic in each.batch.topics], object)
            fates_by_topic = {topic: fates[sources == topic] for topic in topics}
        for topic, own in fates_by_topic.items():
            for fate, count in zip(FATES, np.bincount(own).tolist(), strict=False):
                self._documents.labels(topic, fate).inc(count)
        self.committed += len(fates)
