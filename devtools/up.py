"""`make up`: Kafka, Redis and Prometheus on their usual ports, and a worker, in the foreground."""

import argparse
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from devtools.servers import KafkaServer, RedisServer
from devtools.servers.prometheus import PrometheusServer
from devtools.servers.worker import WorkerServer
from fenlei.errors import FenleiError

DATA = Path(".servers")
MODEL = "news"
# The usual port stays free for a worker that is started by hand, and Prometheus scrapes both.
USUAL_METRICS_PORT, OWN_METRICS_PORT = 9464, 9465


def run_until_interrupted(with_worker: bool) -> None:
    redis, kafka = RedisServer(DATA, 6379), KafkaServer(DATA, 9092)
    servers = [
        redis,
        kafka,
        PrometheusServer(DATA, 9090, worker_ports=[USUAL_METRICS_PORT, OWN_METRICS_PORT]),
    ]
    if with_worker:
        options = {"model": MODEL, "redis-url": redis.url, "bootstrap-servers": kafka.bootstrap_servers}
        servers.append(WorkerServer(DATA, OWN_METRICS_PORT, options))
    for server in servers:
        server.require_free_port()
    with ExitStack() as stack:
        for server in servers:
            stack.enter_context(server)
            print(f"{server.name} is on localhost:{server.port}", flush=True)
        if with_worker:
            print(f"The worker labels with the model `{MODEL}`, from the moment that one is published.")
        print(f"Data and logs are in {DATA}/. Press Ctrl-C to stop.", flush=True)
        while not (ended := [server for server in servers if not server.running]):
            time.sleep(0.5)
        raise FenleiError(f"{ended[0].name} has stopped; see {ended[0].log_path}.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make up", description=__doc__)
    parser.add_argument("--no-worker", action="store_true", help="leave all partitions to your own workers")
    arguments = parser.parse_args()
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            run_until_interrupted(with_worker=not arguments.no_worker)
    except FenleiError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
