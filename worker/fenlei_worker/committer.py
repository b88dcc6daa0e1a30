"""The thread that commits while the loop reads on. The loop times it: a client can hang past any time-out."""

import threading
import time
from collections.abc import Callable
from itertools import chain

from fenlei_worker.clients.errors import Abortable, Broken
from fenlei_worker.clients.interface import TRANSACTION_MS, Membership
from fenlei_worker.delivery import Guarantee
from fenlei_worker.labelling import Outcome
from fenlei_worker.metrics import Metrics
from fenlei_worker.records import Batch

# By then the broker has given the transaction up.
DEADLINE_SECONDS = TRANSACTION_MS / 1000 + 2
# The loop pauses once this much waits for the next transaction, which bounds memory and the transaction.
WAITING_RECORDS = 8_000
WAITING_BYTES = 16 * 1024 * 1024


class Committer:
    """One transaction at a time, each with all the batches that were labelled during the one before.

    After a failure nothing more is committed, and every call raises it, until `discard`.
    """

    def __init__(self, guarantee: Guarantee, metrics: Metrics) -> None:
        self._guarantee = guarantee
        self._metrics = metrics
        self._changed = threading.Condition()
        self._waiting: list[Outcome] = []
        self._membership = Membership(-1, None)
        self._in_flight: list[Outcome] = []
        self._deadline = 0.0
        self._failure: Exception | None = None
        self._failed: list[Batch] = []
        self._closed = False
        threading.Thread(target=self._run, name="committer", daemon=True).start()

    def submit(self, outcome: Outcome, membership: Membership) -> None:
        """Returns when there is room for another. `membership` may change only after a `discard`."""
        with self._changed:
            self._waiting.append(outcome)
            self._membership = membership
            self._changed.notify_all()
            self._wait(self._has_room)

    def check(self) -> None:
        with self._changed:
            self._wait(lambda: True)

    def finish(self) -> None:
        """Wait until everything submitted is committed."""
        with self._changed:
            self._wait(lambda: not self._waiting and not self._in_flight)

    def discard(self) -> list[Batch]:
        """Drop what waits, and let the transaction in flight end. Returns its batches if it was aborted."""
        with self._changed:
            self._waiting = []
            try:
                self._wait(lambda: not self._in_flight)
            except Abortable:
                self._failure = None
                return self._failed
            return []

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _has_room(self) -> bool:
        batches = [outcome.batch for outcome in self._waiting]
        size = sum(batch.value_bytes for batch in batches)
        return sum(map(len, batches)) < WAITING_RECORDS and size < WAITING_BYTES

    def _wait(self, done: Callable[[], bool]) -> None:
        while True:
            if self._failure:
                raise self._failure
            if self._in_flight and time.monotonic() > self._deadline:
                raise Broken(f"A commit has not returned after {DEADLINE_SECONDS:.0f} s")
            if done():
                return
            self._changed.wait(0.1)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or (self._waiting and not self._failure))
                if self._closed:
                    return
                self._in_flight, self._waiting, membership = self._waiting, [], self._membership
                self._deadline = time.monotonic() + DEADLINE_SECONDS
                self._changed.notify_all()
            failure = None
            try:
                self._commit(self._in_flight, membership)
            except Exception as error:
                failure = error
            with self._changed:
                self._failure = failure
                self._failed = [outcome.batch for outcome in self._in_flight] if failure else []
                self._in_flight = []
                self._changed.notify_all()

    def _commit(self, outcomes: list[Outcome], membership: Membership) -> None:
        records = list(chain.from_iterable(outcome.records for outcome in outcomes))
        offsets = dict(chain.from_iterable(outcome.batch.next_offsets.items() for outcome in outcomes))
        started = time.perf_counter()
        try:
            self._guarantee.deliver(records, offsets, membership)
        except Abortable:
            # Once closed, the clients belong to whoever is closing them.
            if not self._closed:
                self._guarantee.abort()
            raise
        self._metrics.observe("commit", started)
        self._metrics.count(outcomes)
