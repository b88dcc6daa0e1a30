"""`fenlei evaluate`."""

import sys
from pathlib import Path

import msgspec

from fenlei.defaults import DEFAULT_REDIS_URL
from fenlei.loading import load
from fenlei_cli.corpus_options import CorpusOptions, notify
from fenlei_cli.options import ModelName, RedisUrl
from fenlei_cli.terminal import console, number, plain, table
from fenlei_trainer import evaluation
from fenlei_trainer.corpus import read_corpus


def evaluate(
    model: ModelName,
    corpus: Path,
    *,
    json: bool = False,
    reading: CorpusOptions | None = None,
    redis_url: RedisUrl = DEFAULT_REDIS_URL,
) -> None:
    """Score a model on labelled documents: overall, and by method, level and label.

    Parameters
    ----------
    corpus
        Labelled documents that the model was not trained on.
    json
        Print JSON, with scores from 0 to 1.
    """
    loaded = load(model, redis_url)
    examples = read_corpus([corpus], reading, notify, taxonomy=loaded.taxonomy, strict=False)
    result = evaluation.evaluate(loaded, examples)
    if result.unknown_labels:
        shown = plain(", ".join(result.unknown_labels[:5]))
        count = len(result.unknown_labels)
        print(
            f"The model lacks {count} of the corpus's labels, which count as missed: {shown}", file=sys.stderr
        )
    if json:
        sys.stdout.buffer.write(msgspec.json.encode(result) + b"\n")
    else:
        _print(result)


def _print(result: evaluation.Evaluation) -> None:
    by_label = (
        (
            path,
            f"{scores.documents:,}",
            *(f"{share:.1%}" for share in (scores.precision, scores.recall, scores.f1)),
        )
        for path, scores in result.labels.items()
    )
    parts = {
        f"All {result.documents:,} documents": result,
        **{f"Method {name} alone": scores for name, scores in result.methods.items()},
        **{f"Level {level}": scores for level, scores in result.levels.items()},
    }
    overall = ((name, f"{scores.micro_f1:.1%}", f"{scores.macro_f1:.1%}") for name, scores in parts.items())
    console().print(table("Label", *map(number, ("Documents", "Precision", "Recall", "F1")), rows=by_label))
    console().print(table("", number("Micro F1"), number("Macro F1"), rows=overall))
