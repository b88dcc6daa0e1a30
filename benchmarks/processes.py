"""What a process costs in time and memory."""

import subprocess
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO, NamedTuple

import psutil

from benchmarks.cores import ALL_CORES, pinned
from fenlei.errors import FenleiError

SAMPLE_SECONDS = 0.05


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float


def megabytes(pid: int) -> float:
    """The resident memory of a process and its descendants."""
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        return float(sum(each.memory_info().rss for each in (root, *root.children(recursive=True))) / 1e6)
    return 0.0


def run(
    command: Sequence[str | Path], cores: set[int] = ALL_CORES, output: IO[bytes] | int = subprocess.DEVNULL
) -> Cost:
    """Memory is sampled, because the peak that Linux reports for a child starts at its parent's."""
    with pinned(cores):
        started = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE, text=True)
    with ThreadPoolExecutor(1) as pool:
        ending = pool.submit(lambda: (process.communicate()[1], time.perf_counter()))
        peak = 0.0
        while wait([ending], SAMPLE_SECONDS).not_done:
            peak = max(peak, megabytes(process.pid))
    messages, ended = ending.result()
    if process.returncode:
        raise FenleiError(f"{' '.join(map(str, command))} ended with {process.returncode}:\n{messages}")
    return Cost(ended - started, peak)
