"""A worker as a process: its model, its endpoints and its signals."""

import gc
import logging
import os
import signal
import threading
import time
from concurrent.futures import Future

import fenlei
from fenlei.model import Model
from fenlei.registry import ModelNotFound, RegistryUnavailable
from fenlei_worker.health import serve
from fenlei_worker.worker import Worker

log = logging.getLogger(__name__)

STOP_SECONDS = 4.0
MODEL_RETRY_SECONDS = 1.0


def run_until_signal(worker: Worker, model: str, redis_url: str, host: str, port: int) -> None:
    """Run until SIGTERM or SIGINT. Python serves signals on this thread, so another does the blocking."""
    ended: Future[None] = Future()

    def work() -> None:
        try:
            if loaded := _wait_for_model(worker, model, redis_url):
                # The collector need not walk through the start-up's objects again after every few batches.
                gc.freeze()
                gc.set_threshold(50_000)
                worker.run(loaded)
            ended.set_result(None)
        except Exception as error:
            ended.set_exception(error)

    deadlines: list[float] = []

    def stop(*_: object) -> None:
        deadlines.append(time.monotonic() + STOP_SECONDS)
        if len(deadlines) == 1:
            worker.stopping.set()

    signal.signal(signal.SIGTERM, stop)
    signal.signal(signal.SIGINT, stop)
    with serve(host, port, worker.metrics.registry, worker.health) as bound_port:
        log.info("Serving /metrics, /healthz and /readyz on %s:%d", host, bound_port)
        thread = threading.Thread(target=work, name="loop", daemon=True)
        thread.start()
        while thread.is_alive() and not (deadlines and time.monotonic() > deadlines[0]):
            thread.join(0.1)
        if thread.is_alive() or (deadlines and not ended.exception()):
            log.info("Stopped while Kafka was not answering" if thread.is_alive() else "Stopped")
            # An ordinary exit would wait on any client that hangs because the broker is down.
            os._exit(0)
    ended.result()


def _wait_for_model(worker: Worker, reference: str, redis_url: str) -> Model | None:
    """None if the worker is stopped first. A worker may well start before Redis, or before the trainer."""
    said = ""
    while not worker.stopping.is_set():
        worker.health.report("waiting for the model")
        try:
            model = fenlei.load(reference, redis_url=redis_url)
        except (RegistryUnavailable, ModelNotFound) as error:
            if str(error) != said:
                said = str(error)
                log.warning("Waiting for the model. %s", said)
            worker.stopping.wait(MODEL_RETRY_SECONDS)
        else:
            model.warm()
            return model
    return None
