"""Classifying in one process: dicts in, one answer for each out."""

from collections.abc import Callable, Sized
from functools import partial
from itertools import islice
from time import perf_counter

import fenlei
from benchmarks.cores import MEASURED_CORE, pinned
from benchmarks.corpus import Corpus, Fields
from benchmarks.models import Models
from fenlei.errors import FenleiError

Classify = Callable[[list[Fields]], Sized]
ROUND_CHARACTERS = 12_000_000


def _fenlei(corpus: Corpus, models: Models) -> Classify:
    return fenlei.load(models.fenlei).classify


def _fasttext(corpus: Corpus, models: Models) -> Classify:
    from benchmarks.peers import fasttext_model

    predict = fasttext_model.load(models.fasttext, corpus.chinese)
    return lambda batch: predict(f"{each.get('title', '')} {each.get('text', '')}" for each in batch)


CONTENDERS = {"fenlei": _fenlei, "fasttext": _fasttext}


def prepare(name: str, corpus: Corpus, models: Models, batch_size: int) -> Callable[[], float]:
    """Load and warm a contender, and give what measures its documents a second."""
    measure = partial(_measure, CONTENDERS[name](corpus, models), corpus, batch_size)
    measure(ROUND_CHARACTERS // 10)
    return partial(measure, ROUND_CHARACTERS)


def _measure(classify: Classify, corpus: Corpus, batch_size: int, characters: int) -> float:
    documents = list(islice(corpus.documents(), int(characters / corpus.mean_length) + 1))
    batches = [documents[start : start + batch_size] for start in range(0, len(documents), batch_size)]
    with pinned(MEASURED_CORE):
        started = perf_counter()
        answers = sum(len(classify(batch)) for batch in batches)
        seconds = perf_counter() - started
    if answers != len(documents):
        raise FenleiError(f"{len(documents):,} documents gave {answers:,} answers.")
    return answers / seconds
