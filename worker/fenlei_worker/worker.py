"""A worker's life: connect, run the loop, and connect anew whenever the clients break."""

import logging
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

from fenlei.errors import FenleiError
from fenlei.model import Model
from fenlei_worker.clients.errors import Abortable, Broken, Fenced
from fenlei_worker.clients.interface import EARLIEST, Client, Consumer
from fenlei_worker.committer import Committer
from fenlei_worker.delivery import AtLeastOnce, ExactlyOnce
from fenlei_worker.health import Health
from fenlei_worker.labelling import Labeller
from fenlei_worker.loop import Loop
from fenlei_worker.metrics import Metrics
from fenlei_worker.records import Partition
from fenlei_worker.settings import Settings
from fenlei_worker.topics import ensure_topics

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 0.5
CLOSE_SECONDS = 1.5
# Freezes and outages fence a worker too, but each takes longer than a transaction's time-out.
MAX_FENCES, FENCE_WINDOW_SECONDS = 4, 30.0


class Worker:
    def __init__(self, client: Client, settings: Settings) -> None:
        self.metrics = Metrics(settings.input_topics)
        self.health = Health()
        self.stopping = threading.Event()
        self._client = client
        self._settings = settings
        self._transactional_id = f"{settings.group}-{settings.instance_id or uuid.uuid4()}"
        self._fences: deque[float] = deque(maxlen=MAX_FENCES)
        self._offered: Model | None = None
        self._in_use: Model | None = None

    def adopt(self, model: Model) -> None:
        """Label with this model from the next batch on. Any thread may call it."""
        self._offered = model

    def run(self, model: Model | None = None) -> None:
        """Label documents until `stopping` is set; then commit what is in hand and leave the group.

        Without a `model`, one must have been adopted.
        """
        if model:
            self.adopt(model)
        while not self.stopping.is_set():
            self.health.report("connecting to Kafka")
            try:
                self._switch()
                self._run_connected()
            except (Broken, Abortable) as error:
                if isinstance(error, Fenced):
                    self._count_fence()
                log.warning("%s; connecting again", str(error).rstrip("."))
                self.stopping.wait(RECONNECT_SECONDS)

    def _switch(self) -> Model:
        model = self._offered
        assert model
        if model is not self._in_use:
            self._in_use = model
            self.metrics.set_model(model)
            name = model.name if model.version is None else f"{model.name}@{model.version}"
            log.info("The model is %s, with the digest %s", name, model.digest)
        return model

    def _run_connected(self) -> None:
        settings = self._settings
        topics = ensure_topics(self._client, (*settings.input_topics, *settings.output_topics))
        limits = {name: topics[name].size_limit for name in settings.output_topics}
        exactly_once = settings.delivery == "exactly-once"
        with ExitStack() as stack:
            producer = self._client.producer(limits, self._transactional_id if exactly_once else None)
            stack.callback(_close_or_abandon, producer.close)
            consumer = self._client.consumer(settings.group, settings.instance_id)
            stack.callback(_close_or_abandon, consumer.close)
            guarantee = ExactlyOnce(producer) if exactly_once else AtLeastOnce(producer, consumer)
            committer = stack.enter_context(closing(Committer(guarantee, self.metrics)))
            stack.callback(self.metrics.set_lag, {})
            stack.callback(self.health.report, "leaving the group")

            inputs = [each for name in settings.input_topics for each in topics[name].partitions]
            self._place_new_group(consumer, inputs)
            consumer.subscribe(settings.input_topics)
            sources = ", ".join(settings.input_topics)
            log.info("Labelling %s into %s, %s", sources, settings.output_topic, settings.delivery)
            loop = Loop(consumer, Labeller(settings, limits), committer, self.metrics)
            while not self.stopping.is_set():
                loop.turn(self._switch())
                self.health.report(None if loop.in_group else "joining the group")
            with suppress(Abortable):
                committer.finish()

    def _place_new_group(self, consumer: Consumer, partitions: list[Partition]) -> None:
        """Commit the starting point, so that a restart does not skip to a later `latest`."""
        if self._settings.start_from != EARLIEST and not consumer.committed(partitions):
            # The broker refuses this once the group has a member, which has then done it.
            with suppress(Abortable):
                consumer.commit(consumer.offsets_at(partitions, self._settings.start_from))

    def _count_fence(self) -> None:
        self._fences.append(time.monotonic())
        if len(self._fences) == MAX_FENCES and self._fences[-1] - self._fences[0] < FENCE_WINDOW_SECONDS:
            raise FenleiError(
                f"Another process keeps taking the name {self._transactional_id}. "
                "Give each worker an --instance-id of its own."
            )


def _close_or_abandon(close: Callable[[], None]) -> None:
    """Closing hangs while the broker is down."""
    thread = threading.Thread(target=close, name="closer", daemon=True)
    thread.start()
    thread.join(CLOSE_SECONDS)
