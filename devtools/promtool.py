"""Finds promtool, which conda-forge's Prometheus lacks: on the PATH, else unpacked from Debian's package."""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from devtools.programs import cached_folder
from fenlei.errors import FenleiError

# Newer releases have the first; older ones ship promtool with the server.
PACKAGES = ("promtool", "prometheus")


def find_promtool() -> Path:
    if found := shutil.which("promtool"):
        return Path(found)
    if not shutil.which("apt-get"):
        raise FenleiError("Put promtool on the PATH. It comes with each release of Prometheus.")
    return cached_folder("promtool", _unpack) / "usr" / "bin" / "promtool"


def _unpack(folder: Path) -> None:
    with TemporaryDirectory() as scratch:

        def apt(*arguments: str) -> bool:
            return not subprocess.run(["apt-get", "-qq", *arguments], cwd=scratch).returncode

        def download(*options: str) -> bool:
            return any(apt(*options, "download", package) for package in PACKAGES)

        if not download():
            # The machine's package lists are missing or stale, and renewing those would take root.
            Path(scratch, "partial").mkdir()
            own_lists = ("-o", f"Dir::State::Lists={scratch}", "-o", f"Dir::Cache={scratch}")
            apt(*own_lists, "update")
            if not download(*own_lists):
                raise FenleiError("apt-get could not fetch promtool. Put it on the PATH.")
        subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), folder], check=True)
