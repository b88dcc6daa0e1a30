"""Workers as a user runs them: real processes, seen through their topics and their endpoints."""

import json
import os
import subprocess
import sys
from contextlib import suppress
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

from prometheus_client.parser import text_string_to_metric_families

from devtools.servers import free_port
from tests.worker.support import wait_for

FENLEI = [sys.executable, "-m", "fenlei_cli"]


def flags(options):
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]


class WorkerProcess:
    def __init__(self, log_path, options, environment):
        self.port = free_port()
        self._log_path = log_path
        with log_path.open("wb") as log:
            command = [*FENLEI, "worker", *flags(options | {"metrics_port": self.port})]
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | environment)

    @property
    def log(self):
        return self._log_path.read_text()

    def get(self, path):
        """The status and the text, or (None, "") while nothing listens."""
        assert self.process.poll() is None, self.log
        with suppress(OSError):
            try:
                response = build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{self.port}{path}")
            except HTTPError as error:
                response = error
            with response:
                return response.status, response.read().decode()
        return None, ""

    def wait_ready(self):
        wait_for(lambda: self.get("/readyz")[0] == 200, seconds=120)
        return self

    def samples(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics")[1])
        samples = [sample for family in families for sample in family.samples if sample.name == name]
        return [sample for sample in samples if labels.items() <= sample.labels.items()]

    def total(self, name="fenlei_documents_total", **labels):
        return sum(sample.value for sample in self.samples(name, **labels))

    def terminate(self):
        self.process.terminate()
        return self.process.wait(5)


def feed(documents, count, start=0):
    """Records with ids of their own, over few keys."""
    return [
        {"key": f"k{n % 97}", "value": json.dumps(documents[n % len(documents)] | {"id": str(n)})}
        for n in range(start, start + count)
    ]


def event_ids(messages):
    return [int(json.loads(message.value())["id"]) for message in messages]
