"""From labelled documents to a bundle: settings are chosen out of fold, then all the data is fitted."""

from collections.abc import Sequence

import msgspec
import numpy as np
from sklearn.linear_model import LogisticRegression

from fenlei.bundle import Bundle
from fenlei.decide import Calibration
from fenlei.errors import UsageError
from fenlei.methods.hierarchy import NEVER, HierarchyScorer, Selection
from fenlei.taxonomy import NodeLists, Taxonomy
from fenlei_trainer.corpus import Example
from fenlei_trainer.features import extract_features
from fenlei_trainer.folds import assign_folds
from fenlei_trainer.labels import indicator, with_ancestors
from fenlei_trainer.language import build_language
from fenlei_trainer.methods.hierarchy import HierarchyFitter, choose_selection
from fenlei_trainer.options import Options
from fenlei_trainer.progress import Progress, silent

FOLDS = 5


def train(
    examples: Sequence[Example],
    options: Options,
    progress: Progress = silent,
    *,
    taxonomy: Taxonomy | None = None,
    phrases: Sequence[str] = (),
    stopwords: Sequence[str] = (),
) -> Bundle:
    _check(examples)
    taxonomy = taxonomy or Taxonomy.from_paths(label for example in examples for label in example.labels)
    numbers = {path: node for node, path in enumerate(taxonomy.paths)}
    lists = [taxonomy.deepest(numbers[label] for label in example.labels) for example in examples]
    labels = indicator(NodeLists.of(lists), len(taxonomy))
    classes = labels.sum(axis=0) > 0
    language = build_language(phrases)
    features = extract_features([example.document for example in examples], language, stopwords, progress)
    if not features.words.names and not features.grams.names:
        raise UsageError("The documents hold no words to learn from.")

    fitter = HierarchyFitter(features, labels, taxonomy, options)
    folds = assign_folds(features.words.matrix, labels, FOLDS, options.seed)
    rows = np.arange(len(examples), dtype=np.uint32)
    margins = np.empty((len(examples), len(taxonomy)), np.float32)
    for fold in progress(range(FOLDS), "Validating", FOLDS):
        fitted = fitter.fit(rows[folds != fold], Selection(0, 0.0, False))
        margins[folds == fold] = HierarchyScorer(fitted).margins(features.counts(rows[folds == fold]))[
            :, : len(taxonomy)
        ]
    selection = choose_selection(margins, labels, taxonomy, classes, options)

    near = margins > max(NEVER, -1.0)
    truth = with_ancestors(labels, taxonomy).toarray()[near]
    curve = LogisticRegression().fit(
        np.append(margins[near], [-1, 1])[:, None], np.append(truth, [False, True])
    )
    calibration = Calibration(float(curve.coef_[0, 0]), float(curve.intercept_[0]))
    (hierarchy,) = [fitter.fit(rows, selection) for _ in progress([0], "Fitting", 1)]
    settings = {**msgspec.to_builtins(options), "t": selection.t, "documents": len(examples)}
    words, grams = features.words.vocabulary, features.grams.vocabulary
    return Bundle(taxonomy.nodes, classes, language, words, grams, hierarchy, calibration, settings)


def _check(examples: Sequence[Example]) -> None:
    if not examples:
        raise UsageError("The corpus holds no documents.")
    if len({frozenset(example.labels) for example in examples}) < 2:
        raise UsageError("Every document has the same labels: training needs at least two classes.")
