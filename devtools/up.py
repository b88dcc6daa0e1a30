"""`make up`: Kafka and Redis on their usual ports, in the foreground."""

import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from devtools.servers import KafkaServer, RedisServer
from fenlei.errors import FenleiError

DATA = Path(".servers")


def run_until_interrupted() -> None:
    servers = [RedisServer(DATA, 6379), KafkaServer(DATA, 9092)]
    for server in servers:
        server.require_free_port()
    with ExitStack() as stack:
        for server in servers:
            stack.enter_context(server)
            print(f"{server.name} is on localhost:{server.port}", flush=True)
        print(f"Data and logs are in {DATA}/. Press Ctrl-C to stop.", flush=True)
        while not (ended := [server for server in servers if not server.running]):
            time.sleep(0.5)
        raise FenleiError(f"{ended[0].name} has stopped; see {ended[0].log_path}.")


if __name__ == "__main__":
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            run_until_interrupted()
    except FenleiError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
