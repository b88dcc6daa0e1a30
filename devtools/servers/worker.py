"""`fenlei worker`, with the life of the other servers. Its port is that of its metrics."""

import sys

from devtools.servers.process import Server


class WorkerServer(Server):
    """`settings` are its options, without the dashes in front."""

    name = "Worker"

    def _prepare(self) -> list[str]:
        options = {"metrics-port": self.port, **self.settings}
        return [sys.executable, "-m", "fenlei_cli", "worker", *(f"--{k}={v}" for k, v in options.items())]

    def _is_ready(self) -> bool:
        """Listening is enough: its model may not have been published yet."""
        return True
