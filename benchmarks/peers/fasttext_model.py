"""rjieba and fastText: the fastest pair that can be had off the shelf."""

from collections.abc import Callable, Iterable
from pathlib import Path

import fasttext
import rjieba

from benchmarks.corpus import Corpus

PREFIX = "__label__"
# The best label of each text, and its score.
Predict = Callable[[Iterable[str]], list[tuple[str, float]]]


def train(corpus: Corpus, path: Path) -> None:
    lines = path.with_suffix(".txt")
    with lines.open("w", encoding="utf-8") as file:
        for example in corpus.train:
            labels = [PREFIX + label.replace(" ", "_") for label in example.labels]
            print(*labels, _words(f"{example.title} {example.text}", corpus.chinese), file=file)
    # With fewer than ten threads, 0.9.3 leaves part of its matrix uninitialised and can give NaN.
    fasttext.train_supervised(str(lines), dim=50, epoch=25, lr=0.5, thread=10, verbose=0).save_model(
        str(path)
    )


def load(path: Path, chinese: bool) -> Predict:
    model = fasttext.load_model(str(path))

    def predict(texts: Iterable[str]) -> list[tuple[str, float]]:
        # Always a list: that is the fast call, and the call for one string fails under NumPy 2.
        labels, scores = model.predict([_words(text, chinese) for text in texts])
        return [
            (label[0].removeprefix(PREFIX), float(score[0]))
            for label, score in zip(labels, scores, strict=True)
        ]

    return predict


def _words(text: str, chinese: bool) -> str:
    line = text.replace("\n", " ")
    return " ".join(rjieba.cut(line)) if chinese else line
