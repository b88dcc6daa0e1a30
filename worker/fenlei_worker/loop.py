"""The four steps, for as long as one consumer and one producer last."""

import logging
import time

from fenlei.errors import FenleiError
from fenlei.model import Model
from fenlei_worker.clients.errors import Abortable, Broken, Rejected, TooLarge
from fenlei_worker.clients.interface import Consumer
from fenlei_worker.committer import Committer
from fenlei_worker.labelling import Labeller, Outcome
from fenlei_worker.metrics import Metrics
from fenlei_worker.records import Batch, Offsets

log = logging.getLogger(__name__)

BATCH_RECORDS = 2_000
BATCH_BYTES = 2 * 1024 * 1024
READ_SECONDS = 0.1
LAG_SECONDS = 1.0


class Loop:
    def __init__(
        self, consumer: Consumer, labeller: Labeller, committer: Committer, metrics: Metrics
    ) -> None:
        self._consumer = consumer
        self._labeller = labeller
        self._committer = committer
        self._metrics = metrics
        self._membership = consumer.membership()
        self._first_read: Offsets = {}
        self._read_limit = 16
        self._lag_due = 0.0

    @property
    def in_group(self) -> bool:
        return self._membership.generation >= 0

    def turn(self, model: Model) -> None:
        """Read, label and submit one batch. Raises `Broken` when the clients have to be replaced."""
        try:
            self._committer.check()
            # Steps 1 and 2. The metadata from after one read serves as that from before the next,
            # so a rebalance between two reads is seen as well.
            before = self._membership
            batch = self._read()
            self._membership = self._consumer.membership()
            if self._membership != before or before.generation < 0:
                self._rewind()
            elif batch:
                # Step 3, beside the committer's step 4 for the batches before.
                started = time.perf_counter()
                outcome = self._labeller.label(batch, model)
                self._metrics.observe("label", started)
                self._committer.submit(outcome, before)
        except Rejected as rejection:
            self._work_around(rejection, model)
        except Abortable as error:
            log.info("Aborted a batch, which will be read again: %s", error)
            self._rewind()
        if time.monotonic() >= self._lag_due:
            self._lag_due = time.monotonic() + LAG_SECONDS
            self._metrics.set_lag(self._consumer.lag())

    def _read(self) -> Batch:
        started = time.perf_counter()
        batch = self._consumer.read(self._read_limit, READ_SECONDS)
        if batch:
            self._metrics.observe("read", started)
            # Neither client reads by bytes, so the size of these records sets the number of the next.
            fitting = BATCH_BYTES * len(batch) // (batch.value_bytes + 1)
            self._read_limit = max(1, min(fitting, 4 * self._read_limit, BATCH_RECORDS))
            if batch.next_offsets.keys() - self._first_read.keys():
                self._first_read = batch.first_offsets() | self._first_read
        return batch

    def _rewind(self) -> None:
        """Drop every uncommitted batch, and go back to where the group stands."""
        self._committer.discard()
        owned = self._consumer.owned()
        first_read = {each: self._first_read[each] for each in self._first_read.keys() & owned}
        self._consumer.seek(first_read | self._consumer.committed(owned))

    def _work_around(self, rejection: Rejected, model: Model) -> None:
        log.warning("The broker rejected a record; looking for it: %s", rejection)
        try:
            for batch in self._committer.discard():
                self._bisect(batch, model)
        except Abortable as error:
            log.info("Aborted a batch, which will be read again: %s", error)
        if isinstance(rejection, TooLarge):
            raise Broken("A topic's max.message.bytes is lower than it was")
        self._rewind()

    def _bisect(self, batch: Batch, model: Model) -> None:
        """Commit a batch in ever smaller parts, until each record that the broker rejects stands alone."""
        rejection = self._commit_now(self._labeller.label(batch, model))
        if rejection and len(batch) > 1:
            rows, middle = range(len(batch)), len(batch) // 2
            self._bisect(batch.take(rows[:middle]), model)
            self._bisect(batch.take(rows[middle:]), model)
        elif rejection:
            for outcome in self._labeller.fallbacks(batch, rejection):
                if not (rejection := self._commit_now(outcome)):
                    return
            raise FenleiError(
                f"The broker rejects even an empty dead letter for {batch.location(0)} ({rejection}). "
                "The record is not lost: mend the dead-letter topic's settings, and start the worker again."
            )

    def _commit_now(self, outcome: Outcome) -> Rejected | None:
        try:
            self._committer.submit(outcome, self._membership)
            self._committer.finish()
        except Rejected as rejection:
            self._committer.discard()
            return rejection
        return None
