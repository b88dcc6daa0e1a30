"""Each contender's model, trained on the same split when it is first needed."""

import subprocess
import sys
from functools import cached_property
from pathlib import Path

from benchmarks.corpus import Corpus
from fenlei.errors import FenleiError

FENLEI = [sys.executable, "-m", "fenlei_cli"]


class Models:
    def __init__(self, corpus: Corpus, folder: Path) -> None:
        self._corpus = corpus
        self._folder = folder

    @cached_property
    def fenlei(self) -> Path:
        path = self._folder / "model.fenlei"
        if subprocess.run(
            [*FENLEI, "train", self._corpus.train_path, "-o", path], stdout=sys.stderr
        ).returncode:
            raise FenleiError("`fenlei train` failed; its messages are above.")
        return path

    @cached_property
    def fasttext(self) -> Path:
        from benchmarks.peers import fasttext_model

        path = self._folder / "fasttext.bin"
        fasttext_model.train(self._corpus, path)
        return path

    @cached_property
    def textbook(self) -> Path:
        from benchmarks.peers import textbook

        path = self._folder / "textbook.joblib"
        textbook.train(self._corpus, path)
        return path
