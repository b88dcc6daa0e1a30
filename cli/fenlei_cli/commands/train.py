"""`fenlei train`."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import Parameter, validators

from fenlei.bundle import Bundle
from fenlei.defaults import DEFAULT_REDIS_URL
from fenlei.errors import UsageError
from fenlei.loading import load
from fenlei.methods.prototypes import Deciding
from fenlei.registry import Reference
from fenlei.taxonomy import Taxonomy
from fenlei_cli.commands.publish import publish_bundle
from fenlei_cli.corpus_options import CorpusOptions, TrainingFiles, notify
from fenlei_cli.files import check_writable, write_whole
from fenlei_cli.options import Check, Force, RedisUrl
from fenlei_cli.terminal import plain, progress_bars
from fenlei_cli.training_summary import print_problems, print_records, print_validation
from fenlei_trainer.corpus import Example, read_corpus
from fenlei_trainer.desk.attach import attach_rules
from fenlei_trainer.desk.rules_file import read_rules
from fenlei_trainer.desk.trial import try_rules
from fenlei_trainer.options import Mining, Options, Strategy, Support


@Parameter(name="*", group="Fitting")
@dataclass(frozen=True, kw_only=True)
class Fitting:
    """The seed, and the papers' variants.

    Parameters
    ----------
    seed
        The same documents, options and seed give the same bundle.
    hierarchy
        How the nodes' classifiers give that method's paths.
    mining
        Prototypes by k-means, or the densest documents.
    deciding
        By a class's mean similarity, its nearest prototype, or a vote. By default, what validates best.
    support
        How rough-set rules are ranked. By default `confidence`, or `improved` with --as-published.
    as_published
        Keep each method to its paper, without our additions. For comparison: it is less accurate.
    """

    seed: Annotated[int, Parameter(validator=validators.Number(gte=0, lt=2**63))] = 0
    hierarchy: Strategy = "bottom-up"
    mining: Mining = "km"
    deciding: Deciding | None = None
    support: Support | None = None
    as_published: bool = False


def train(
    *corpus: Path,
    output: Annotated[Path | None, Parameter(alias="-o")] = None,
    rules: Path | None = None,
    base: Annotated[str | None, Parameter(name="--from")] = None,
    mislabelled: Annotated[Path | None, Parameter(alias="--mislabeled")] = None,
    publish: str | None = None,
    check: Check = None,
    force: Force = False,
    files: TrainingFiles | None = None,
    fitting: Fitting | None = None,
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
    rules
        Editors' rules, one on each line: `PHRASE & !PHRASE -> PATH`.
    base
        A model whose editors' rules --rules replaces, with no fitting. A corpus then only tries the rules.
    mislabelled
        Write the documents that are probably mislabelled to this file, as JSON Lines.
    publish
        Also store the bundle in the registry under this name, as its `live` version.
    """
    files, fitting = files or TrainingFiles(), fitting or Fitting()
    if base is None and not corpus:
        raise UsageError("Name at least one corpus file: fenlei train CORPUS -o FILE.")
    if base is not None and (
        rules is None or mislabelled or (files, fitting) != (TrainingFiles(), Fitting())
    ):
        raise UsageError(
            "--from only replaces the editors' rules: give --rules, and no option that needs fitting."
        )
    inputs = [*corpus, rules, check, files.taxonomy, *files.user_dict, *files.stopwords]
    _check_outputs([output, mislabelled], inputs, publish, check)
    written = read_rules(rules) if rules else []

    if base is None:
        taxonomy = files.read_taxonomy()
        examples = read_corpus(corpus, reading, notify, taxonomy=taxonomy)
        fitted = _fit(examples, taxonomy, files, Options(**asdict(fitting)), mislabelled)
        bundle = attach_rules(fitted, written)
    else:
        fitted = load(base, redis_url).bundle
        bundle = attach_rules(fitted, written)
        examples = read_corpus(corpus, reading, notify, taxonomy=Taxonomy(bundle.nodes), strict=False)
    if added := Taxonomy(bundle.nodes).paths[len(fitted.nodes) :]:
        print(f"Nodes that the rules add: {plain(', '.join(added))}.")
    if written and examples:
        print_records(try_rules(bundle, examples))

    data = bundle.to_bytes()
    if output is not None:
        write_whole(output, data)
        print(f"Wrote {output} ({len(data) / 1e6:.1f} MB).")
    if publish is not None:
        publish_bundle(data, publish, redis_url=redis_url, check=check, force=force, reading=reading)


def _check_outputs(
    outputs: Sequence[Path | None], inputs: Sequence[Path | None], publish: str | None, check: Path | None
) -> None:
    """Before the work, so that a slip does not waste it."""
    if outputs[0] is None and publish is None:
        raise UsageError("Say where the model goes: -o FILE, --publish NAME, or both.")
    if publish is not None:
        Reference(publish)
    if check is not None and (publish is None or not check.exists()):
        raise UsageError("--check needs --publish NAME, and a corpus that exists.")
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        check_writable(path)
        if path.resolve() in taken:
            raise UsageError(
                f"Writing {path} would destroy another file of this command; give it another name."
            )
        taken.add(path.resolve())


def _fit(
    examples: list[Example],
    taxonomy: Taxonomy | None,
    files: TrainingFiles,
    options: Options,
    suspects: Path | None,
) -> Bundle:
    from fenlei_trainer.training import (
        train_and_audit,
    )  # scikit-learn is slow to import, and --from needs none

    words = {"phrases": files.read_phrases(), "stopwords": files.read_stopwords()}
    with progress_bars() as progress:
        training = train_and_audit(examples, options, progress, taxonomy=taxonomy, **words)
    print_validation(training.bundle)
    print_problems(training.problems, len(training.suspects), written=suspects is not None)
    if suspects is not None:
        write_whole(suspects, msgspec.json.Encoder().encode_lines(training.suspects))
        print(f"Wrote {suspects}: {len(training.suspects):,} documents that look mislabelled.")
    return training.bundle
