"""Fits the three classifiers on each fold and on all the data, and chooses each one's own settings."""

from collections.abc import Callable, Sequence
from itertools import product
from typing import NamedTuple, get_args

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse import csr_array

from fenlei.arrays import Floats, Indexes
from fenlei.methods.hierarchy import HierarchyScorer
from fenlei.methods.panel import Classifiers, Panel, Scores
from fenlei.methods.prototypes import Deciding, Likeness, Prototypes, PrototypeScorer
from fenlei.methods.ranking import near_best
from fenlei.methods.rules import Firing
from fenlei.taxonomy import Taxonomy
from fenlei_trainer.features import Features, block_of
from fenlei_trainer.folds import assign_folds
from fenlei_trainer.labels import Truth
from fenlei_trainer.methods.hierarchy import RECIPES, HierarchyFitter, Recipe, choose_selection
from fenlei_trainer.methods.prototypes import assemble, mine
from fenlei_trainer.methods.refinement import refine
from fenlei_trainer.methods.rough_sets.text_rules import fit_rules
from fenlei_trainer.options import Options
from fenlei_trainer.progress import Progress

FOLDS = 5

_ENOUGH_HELD_OUT = 40_000  # more documents than this would choose the same settings
_RATIOS = (1.0, 0.97, 0.94, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5)


class Validated(NamedTuple):
    classifiers: Classifiers  # fitted on all the documents
    recipe: Recipe
    refined: bool
    rows: Indexes  # the documents that were held out once
    scores: Scores  # theirs, from classifiers that had not seen them


def fit_and_validate(
    features: Features,
    labels: csr_array,
    reprints: np.ndarray,
    taxonomy: Taxonomy,
    options: Options,
    progress: Progress,
) -> Validated:
    words = features.words.matrix
    every = np.arange(labels.shape[0], dtype=np.uint32)
    folds = assign_folds(reprints, labels, FOLDS, options.seed)
    held_out = [
        every[folds == fold]
        for fold in range(min(folds.max() + 1, -(-_ENOUGH_HELD_OUT * FOLDS // every.size)))
    ]
    refined, deciding = _choose_prototypes(words, labels, folds == 0, taxonomy, options)
    hierarchy = HierarchyFitter(features, labels, taxonomy, options)

    recipes = RECIPES[:1] if options.as_published else RECIPES

    def fit(rows: Indexes, recipe: Recipe) -> Classifiers:
        documents, own = words[rows], labels[rows]
        prototypes = _prototypes(documents, own, options)(refined, deciding)
        return Classifiers(hierarchy.fit(rows, recipe), prototypes, *fit_rules(documents, own, options))

    def score(rows: Indexes) -> Scores:
        classifiers = fit(np.setdiff1d(every, rows), recipes[0])
        return Panel(classifiers, features.words.vocabulary.idf).score(features.counts(rows))

    def score_hierarchy(rows: Indexes, recipe: Recipe) -> Floats:
        return HierarchyScorer(hierarchy.fit(np.setdiff1d(every, rows), recipe)).margins(
            features.counts(rows)
        )

    jobs = [*map(delayed(score), held_out)]
    jobs += [delayed(score_hierarchy)(rows, recipe) for recipe in recipes[1:] for rows in held_out]
    running = Parallel(n_jobs=-1, prefer="threads", return_as="generator")(jobs)
    parts = list(progress(running, "Validating", len(jobs)))
    first_margins, likenesses, firings = zip(*parts[: len(held_out)], strict=True)
    by_recipe = np.split(np.concatenate([*first_margins, *parts[len(held_out) :]]), len(recipes))

    rows = np.concatenate(held_out)
    truth, classes = Truth(labels[rows], taxonomy), labels.sum(axis=0) > 0
    selections = [choose_selection(margins, truth, classes, options) for margins in by_recipe]
    best = max(range(len(recipes)), key=lambda choice: selections[choice][0])
    scores = Scores(
        by_recipe[best],
        Likeness(*map(np.concatenate, zip(*likenesses, strict=True))),
        Firing(*map(np.concatenate, zip(*firings, strict=True))),
    )
    (classifiers,) = [fit(every, recipe) for recipe in progress([recipes[best]], "Fitting", 1)]
    classifiers.hierarchy.selection = selections[best][1]
    classifiers.prototypes.ratio = _best_ratio(scores.likeness.scores, truth)[1]
    classifiers.rules.ratio = _best_ratio(scores.firing.scores, truth)[1]
    return Validated(classifiers, recipes[best], refined, rows, scores)


def _prototypes(
    documents: csr_array, labels: csr_array, options: Options
) -> Callable[[bool, Deciding], Prototypes]:
    """Mines once, and gives a way to finish those prototypes in any variant."""
    mined, nodes = mine(documents, labels, options.mining, options.seed)
    vectors = {False: mined}

    def finish(refined: bool, deciding: Deciding) -> Prototypes:
        if refined not in vectors:
            vectors[refined] = refine(mined, nodes, documents, labels, options.seed)
        return assemble(vectors[refined], nodes, deciding)

    return finish


def _choose_prototypes(
    words: csr_array, labels: csr_array, held_out: np.ndarray, taxonomy: Taxonomy, options: Options
) -> tuple[bool, Deciding]:
    """Whether to refine, and how to decide. The differences are large enough for one fold to show."""
    finish = _prototypes(words[~held_out], labels[~held_out], options)
    documents, truth = block_of(words[held_out]), Truth(labels[held_out], taxonomy)

    def score(variant: tuple[bool, Deciding]) -> float:
        return _best_ratio(PrototypeScorer(finish(*variant), len(taxonomy)).score(documents).scores, truth)[0]

    refinements = [False] if options.as_published else [True, False]
    decidings: Sequence[Deciding] = [options.deciding] if options.deciding else get_args(Deciding)
    return max(product(refinements, decidings), key=score)


def _best_ratio(scores: Floats, truth: Truth) -> tuple[float, float]:
    ratios = _RATIOS[:1] if truth.single else _RATIOS
    return max((truth.compare(near_best(scores, truth.taxonomy, ratio)).mean_f1, ratio) for ratio in ratios)
