"""A worker's process, and the harm that can be done to it."""

import re
import signal
import time
from pathlib import Path

from devtools.servers import free_port
from tests.faults.launcher import Launched
from tests.faults.sizes import PATIENCE, SIZE
from tests.worker.processes import WorkerProcess, flags
from tests.worker.support import wait_for


def client_settings(client, delivery):
    settings = dict(SIZE.client_settings)
    if delivery == "at-least-once":
        settings.pop("transaction.timeout.ms", None)
    for name, value in settings.items():
        if client == "kafka-python":
            name = name.replace("topic.metadata.refresh.interval", "metadata.max.age").replace(".", "_")
        yield f"-X{name}={value}"


class RiggedWorker(WorkerProcess):
    def __init__(self, launcher, folder, options, rigging, cold):
        self.port, self._rig = free_port(), folder
        self._log_path = folder / "worker.log"
        folder.mkdir(parents=True)
        for name in rigging:
            (folder / name).touch()
        arguments = ["worker", *flags(options | {"metrics_port": self.port})]
        launcher.launch(folder, [*arguments, *client_settings(options["client"], options["delivery"])], cold)
        wait_for((folder / "pid").is_symlink, PATIENCE)
        self.process = Launched(folder)

    def wait_working(self):
        """Until it commits something more."""
        wait_for(lambda: time.sleep(0.05) or self.get("/readyz")[0] == 200, PATIENCE)
        before = self.total()
        wait_for(lambda: time.sleep(0.1) or self.total() > before, PATIENCE)

    def freeze_at(self, point):
        (self._rig / point).touch()
        wait_for(lambda: self._status("State") == "T", PATIENCE)

    def thaw(self):
        self.process.send_signal(signal.SIGCONT)

    def kill(self):
        self.end(signal.SIGKILL)

    def end(self, number):
        """Returns the exit status."""
        self.process.send_signal(number)
        wait_for(lambda: self.process.poll() is not None, PATIENCE)
        return self.process.poll()

    @property
    def megabytes(self):
        return int(self._status("VmRSS")) / 1024

    @property
    def peak_megabytes(self):
        return int(self._status("VmHWM")) / 1024

    def _status(self, field):
        self.require_alive()
        return re.search(rf"{field}:\s+(\w+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]

    def require_alive(self):
        assert self.process.poll() is None, f"A worker exited by itself:\n{self.log}"
