"""The life of a server process: its port, its log, start, stop and kill."""

import os
import random
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Self

from fenlei.errors import FenleiError, UsageError

HOST = "127.0.0.1"
START_SECONDS = 120
STOP_SECONDS = 20
# Below the ports that the kernel gives to outgoing connections, which could take one during a restart.
PORTS = range(12_000, 32_000)


def is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True


def free_port() -> int:
    # Not the shared generator: test runs that seed it alike would choose alike.
    return next(filter(is_free, random.SystemRandom().sample(PORTS, 100)))


class Server(ABC):
    """A server that keeps its data and its log in `folder`, and restarts on the same port.

    `settings` are the server's own, by its own names, and override ours.
    """

    name: ClassVar[str]

    def __init__(
        self, folder: Path, port: int | None = None, settings: Mapping[str, object] | None = None
    ) -> None:
        self.folder = Path(folder).resolve()
        self.port = port or free_port()
        self.settings = dict(settings or {})
        self.log_path = self.folder / f"{self.name.lower()}.log"
        self._process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def _prepare(self) -> list[str]:
        """Write what the server needs into its folder, and give the command that runs it."""

    @abstractmethod
    def _is_ready(self) -> bool: ...

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def require_free_port(self) -> None:
        if not is_free(self.port):
            raise UsageError(f"Port {self.port} is taken, so {self.name} cannot start. Stop what uses it.")

    def start(self) -> None:
        """Return once the server serves. Does nothing to one that is running."""
        if self.running:
            return
        self.kill()
        self.require_free_port()
        self.folder.mkdir(parents=True, exist_ok=True)
        command = self._prepare()
        with self.log_path.open("ab") as log:
            self._process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
            )
        # Its input closes when this process ends, even by SIGKILL, and it then takes the server along.
        self._watchdog = subprocess.Popen(
            ["sh", "-c", f"read _; kill -9 {self._process.pid}"],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        try:
            self._wait_until_ready()
        except BaseException:
            self.kill()
            raise

    def stop(self) -> None:
        """Shut down cleanly."""
        if self._process:
            self._process.terminate()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(STOP_SECONDS)
        self.kill()

    def kill(self) -> None:
        """End at once, as a crash does."""
        if self._process:
            for process in (self._process, self._watchdog):
                process.kill()
                process.communicate()
            self._process = None

    def send_signal(self, number: int) -> None:
        """For SIGSTOP and SIGCONT, which make a server that accepts connections and never answers."""
        if self._process:
            os.kill(self._process.pid, number)

    def _wait_until_ready(self) -> None:
        deadline = time.monotonic() + START_SECONDS
        while self.running and time.monotonic() < deadline:
            if self._is_listening() and self._is_ready():
                return
            time.sleep(0.02)
        ending = "\n".join(self.log_path.read_text(errors="replace").splitlines()[-15:])
        raise FenleiError(f"{self.name} did not start. {self.log_path} ends:\n{ending}")

    def _is_listening(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
