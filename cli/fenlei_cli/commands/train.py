"""`fenlei train`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

from fenlei.defaults import DEFAULT_REDIS_URL
from fenlei.errors import UsageError
from fenlei.registry import Reference
from fenlei_cli.commands.publish import publish_bundle
from fenlei_cli.corpus_options import CorpusOptions, TrainingFiles, notify
from fenlei_cli.files import check_writable, write_whole
from fenlei_cli.options import RedisUrl
from fenlei_cli.terminal import progress_bars
from fenlei_trainer import training
from fenlei_trainer.corpus import read_corpus
from fenlei_trainer.options import Options, Strategy


def train(
    *corpus: Path,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    publish: str | None = None,
    seed: Annotated[int, Parameter(validator=validators.Number(gte=0))] = 0,
    hierarchy: Strategy = "bottom-up",
    as_published: bool = False,
    files: TrainingFiles | None = None,
    reading: CorpusOptions | None = None,
    redis_url: RedisUrl = DEFAULT_REDIS_URL,
) -> None:
    """Train a model bundle from labelled documents.

    Parameters
    ----------
    corpus
        Labelled documents: JSON, CSV, TSV, workbooks, fastText lines or a folder for each class.
    output
        The bundle file to write.
    publish
        Also store the bundle in the registry under this name, as its `live` version.
    seed
        The same corpus, options and seed give the same bundle.
    hierarchy
        How the nodes' classifiers become labels.
    as_published
        Keep to the papers' methods, without our additions. For comparison: it is less accurate.
    """
    if not corpus:
        raise UsageError("Name at least one corpus file: fenlei train CORPUS -o FILE.")
    if output is None and publish is None:
        raise UsageError("Say where the model goes: -o FILE, --publish NAME, or both.")
    if output is not None:
        check_writable(output)
        if output.resolve() in {path.resolve() for path in corpus}:
            raise UsageError(f"{output} is also a corpus; give -o another name.")
    if publish is not None:
        Reference(publish)
    options = Options(seed=seed, hierarchy=hierarchy, as_published=as_published)
    files = files or TrainingFiles()
    taxonomy, phrases, stopwords = files.read_taxonomy(), files.read_phrases(), files.read_stopwords()
    examples = read_corpus(corpus, reading, notify, taxonomy=taxonomy)
    with progress_bars() as progress:
        bundle = training.train(
            examples, options, progress, taxonomy=taxonomy, phrases=phrases, stopwords=stopwords
        )
    data = bundle.to_bytes()
    if output is not None:
        write_whole(output, data)
        print(f"Wrote {output} ({len(data) / 1e6:.1f} MB).")
    if publish is not None:
        publish_bundle(data, publish, redis_url=redis_url)
