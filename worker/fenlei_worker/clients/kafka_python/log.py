"""kafka-python logs every failed attempt of every connection, with a traceback: hundreds in an outage."""

import logging
import time

QUIET_SECONDS = 30.0

log = logging.getLogger("kafka-python")


class _Relay(logging.Handler):
    """Passes on one line at a time from each part of the library, and keeps why it could not connect."""

    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.connection_failure = ""
        self._quiet_until: dict[str, float] = {}

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message.startswith("Connection failed: "):
            self.connection_failure = message.removeprefix("Connection failed: ")
        part = record.name.removeprefix("kafka.").partition(".")[0]
        # Waiting for another member's transaction to end is no error.
        if "UnstableOffsetCommit" not in message and time.monotonic() >= self._quiet_until.get(part, 0):
            self._quiet_until[part] = time.monotonic() + QUIET_SECONDS
            log.warning("kafka-python: %s", message)


relay = _Relay()
logging.getLogger("kafka").addHandler(relay)
logging.getLogger("kafka").propagate = False
# Also for a command that silences the clients.
logging.getLogger("kafka.net.manager").setLevel(logging.ERROR)
