"""`python -m benchmarks CORPUS_FOLDER...`"""

import sys
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, get_args

from cyclopts import App, Parameter, validators

from benchmarks import library, stream
from benchmarks.corpus import Corpus
from benchmarks.models import Models
from fenlei.errors import FenleiError, UsageError

Contender = Literal["fenlei", "fenlei-kafka-python", "fasttext", "hand-tuned", "textbook", "no-classifier"]
Count = Annotated[int, Parameter(validator=validators.Number(gt=0))]
BACKLOG_CHARACTERS, LARGEST_BACKLOG = 150_000_000, 600_000

app = App(name="python -m benchmarks", default_parameter=Parameter(negative=()), version_flags=[])


@app.default
def run(
    folders: list[Path],
    /,
    *,
    part: Literal["library", "worker", "both"] = "both",
    only: list[Contender] | None = None,
    rounds: Count = 3,
    seconds: Count = 5,
    backlog: Count | None = None,
    batch: Count = 1000,
) -> None:
    """Run Fenlei and its peers in turn on one core, and print medians and ratios.

    Parameters
    ----------
    folders
        Each holds train.jsonl.gz and test.jsonl.gz.
    part
        `model.classify` in this process, or workers through a real Kafka.
    only
        Run this contender; may repeat. By default all run.
    rounds
        How many times each contender is measured.
    seconds
        How long a worker is timed, unless it drains the backlog sooner.
    backlog
        Documents on the input topic. By default, 150 million characters or 600,000 documents.
    batch
        Documents in each call of the library part.
    """
    chosen: set[str] = set(only or get_args(Contender))
    in_library = [name for name in library.CONTENDERS if part != "worker" and name in chosen]
    in_stream = [name for name in stream.CONTENDERS if part != "library" and name in chosen]
    if not in_library + in_stream:
        raise UsageError(f"None of the contenders in --only belongs to the {part} part.")
    for corpus in map(Corpus, folders):
        heading = f"{corpus.name}, {corpus.mean_length:,.0f} characters a document"
        with TemporaryDirectory(prefix="fenlei-benchmark-") as scratch:
            models = Models(corpus, Path(scratch))
            if in_library:
                calls = {name: library.prepare(name, corpus, models, batch) for name in in_library}
                compare(f"{heading}: library, batches of {batch:,}", calls, rounds)
            if in_stream:
                trained = {name: stream.CONTENDERS[name][1](models) for name in in_stream}
                size = backlog or min(LARGEST_BACKLOG, int(BACKLOG_CHARACTERS / corpus.mean_length))
                with stream.backlog(corpus, Path(scratch), size, seconds) as filled:
                    workers = {name: partial(filled.measure, name, model) for name, model in trained.items()}
                    compare(f"{heading}: workers, exactly once, backlog of {size:,}", workers, rounds)


def compare(heading: str, contenders: Mapping[str, Callable[[], float]], rounds: int) -> None:
    """Take turns, so that a slow spell of the machine falls on all alike, and print a Markdown table."""
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    for number in range(1, rounds + 1):
        for name, measure in contenders.items():
            rates[name].append(measure())
            print(f"round {number}: {name} {rates[name][-1]:,.0f}", file=sys.stderr)
    peers = [name for name in rates if not name.startswith("fenlei")]
    rows = [["", "Documents a second", "Range", *(f"Times {peer}" for peer in peers)]]
    rows.append(["---"] * len(rows[0]))
    for name, own in rates.items():
        ratios = (f"{median(own) / median(rates[peer]):.2f}" for peer in peers)
        rows.append([name, f"{median(own):,.0f}", f"{min(own):,.0f} to {max(own):,.0f}", *ratios])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(f"\n{heading}, median of {rounds}\n")
    for row in rows:
        print("|", " | ".join(map(str.ljust, row, widths)), "|", flush=True)


if __name__ == "__main__":
    try:
        app()
    except FenleiError as error:
        print(error, file=sys.stderr)
        sys.exit(error.exit_status)
