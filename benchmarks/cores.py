"""Keeps each side of a measurement on its own core. Linux only."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_CORES = sorted(os.sched_getaffinity(0))
BROKER_CORE, MEASURED_CORE = _CORES[0], _CORES[-1]


@contextmanager
def pinned(core: int) -> Iterator[None]:
    """Run on `core`. A process started meanwhile stays there for life."""
    before = os.sched_getaffinity(0)
    _move_all_threads({core})
    try:
        yield
    finally:
        _move_all_threads(before)


def _move_all_threads(cores: set[int]) -> None:
    for thread in Path("/proc/self/task").iterdir():
        with suppress(ProcessLookupError):
            os.sched_setaffinity(int(thread.name), cores)
