"""Each contender's model, trained on the same split when it is first needed, and kept in a folder."""

import hashlib
import sys
from collections.abc import Callable
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from benchmarks.corpus import Corpus
from benchmarks.processes import Cost, run

FENLEI = [sys.executable, "-m", "fenlei_cli"]
UV = [sys.executable, "-m", "uv", "--quiet"]
QUIX_VERSION = "3.28.1"


def train(corpus: Path, bundle: Path) -> Cost:
    return run([*FENLEI, "train", corpus, "-o", bundle])


class Models:
    def __init__(self, corpus: Corpus, cache: Path) -> None:
        self._corpus, self._cache = corpus, cache
        self._folder = cache / f"{corpus.name}-{_digest([corpus.train_path])}"
        self._folder.mkdir(parents=True, exist_ok=True)

    @property
    def fenlei(self) -> Path:
        return self._kept(_BUNDLE, lambda path: train(self._corpus.train_path, path))

    @property
    def fasttext(self) -> Path:
        from benchmarks.peers import fasttext_model

        return self._kept("fasttext.bin", lambda path: fasttext_model.train(self._corpus, path))

    @property
    def textbook(self) -> Path:
        from benchmarks.peers import textbook

        return self._kept("textbook.joblib", lambda path: textbook.train(self._corpus, path))

    @property
    def quix_python(self) -> Path:
        """Quix Streams needs an older confluent-kafka than Fenlei does, so it has its own environment."""
        folder = self._cache / f"quix-{QUIX_VERSION}"
        python, ready = folder / "bin" / "python", folder / "ready"
        if not ready.exists():
            print(f"Installing Quix Streams in {folder}", file=sys.stderr)
            shared = [f"{name}=={version(name)}" for name in ("fasttext", "rjieba", "msgspec")]
            run([*UV, "venv", "--allow-existing", "--python", sys.executable, folder])
            run([*UV, "pip", "install", "--python", python, f"quixstreams=={QUIX_VERSION}", *shared])
            ready.touch()
        return python

    def keep_bundle(self, path: Path) -> None:
        """Take a bundle that was trained to be timed, so that no other part trains it again."""
        self._kept(_BUNDLE, lambda kept: kept.write_bytes(path.read_bytes()))

    def _kept(self, name: str, write: Callable[[Path], object]) -> Path:
        path = self._folder / name
        if not path.exists():
            print(f"{self._corpus.name}: making {name}", file=sys.stderr)
            unfinished = path.with_stem("unfinished")
            write(unfinished)
            unfinished.rename(path)
        return path


def _digest(paths: list[Path]) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:12]


def _sources(package: str) -> list[Path]:
    spec = find_spec(package)
    assert spec and spec.origin
    files = Path(spec.origin).parent.rglob("*")
    return sorted(path for path in files if path.is_file() and "__pycache__" not in path.parts)


# Any change to the code that makes or reads a bundle gives it another name.
_BUNDLE = _digest([*_sources("fenlei"), *_sources("fenlei_trainer"), *_sources("fenlei_cli")]) + ".fenlei"
