"""The time and memory of `fenlei train`. Each is measured once, and may use every core."""

from functools import partial
from pathlib import Path
from time import perf_counter

from benchmarks import generated
from benchmarks.bench import Bench
from benchmarks.corpus import Corpus
from benchmarks.models import train
from benchmarks.results import Figures, compare

TIMED_BUNDLE = "timed.fenlei"


def against_peer(bench: Bench, corpus: Corpus) -> None:
    _compile_kernels(bench)
    calls = {"fenlei": partial(_fenlei, bench, corpus.train_path), "textbook": partial(_peer, corpus)}
    chosen = {name: calls[name] for name in bench.chosen(calls, corpus)}
    compare(f"{corpus}: training on {len(corpus.train):,} documents", chosen, 1, ["textbook"])
    if "fenlei" in chosen:
        bench.models(corpus).keep_bundle(bench.scratch / TIMED_BUNDLE)


def at_scale(bench: Bench) -> None:
    _compile_kernels(bench)
    nodes = bench.options.scale_nodes
    calls = {
        f"{size:,}": partial(_fenlei, bench, generated.write(bench.scratch, size, nodes) / "train.jsonl.gz")
        for size in bench.options.scale_documents
    }
    compare(f"Training on generated short documents, {nodes:,} nodes", calls, 1, list(calls)[:1])


def _compile_kernels(bench: Bench) -> None:
    if not (bench.scratch / TIMED_BUNDLE).exists():
        _fenlei(bench, generated.write(bench.scratch, 300, 15) / "train.jsonl.gz")


def _fenlei(bench: Bench, corpus: Path) -> Figures:
    bundle = bench.scratch / TIMED_BUNDLE
    cost = train(corpus, bundle)
    return {
        "Seconds": cost.seconds,
        "Peak MB": cost.peak_megabytes,
        "Bundle, MB": bundle.stat().st_size / 1e6,
    }


def _peer(corpus: Corpus) -> Figures:
    from benchmarks.peers import textbook

    started = perf_counter()
    textbook.fit(corpus)
    return {"Seconds": perf_counter() - started}
