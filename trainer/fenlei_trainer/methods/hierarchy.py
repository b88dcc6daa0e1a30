"""Fits the full-path classifier: for each node, its subtree's documents against all the others."""

import numpy as np
from joblib import Parallel, delayed
from scipy.sparse import csr_array, hstack

from fenlei.arrays import Flags, Floats, Indexes
from fenlei.lanes import LANES, zero_rows
from fenlei.methods.hierarchy import NEVER, Hierarchy, Selection, Strategy, select
from fenlei.taxonomy import Taxonomy
from fenlei_trainer.features import Features, block_of
from fenlei_trainer.labels import Tallies, indicator, with_ancestors
from fenlei_trainer.pruning import pack
from fenlei_trainer.svm import fit_svms

_SMALLEST_WEIGHT = 0.01


class HierarchyFitter:
    def __init__(
        self, features: Features, labels: csr_array, taxonomy: Taxonomy, strategy: Strategy, seed: int
    ) -> None:
        constant = csr_array(np.ones((labels.shape[0], 1), np.float32))
        self._documents = block_of(
            hstack([features.words.matrix, features.grams.matrix, constant], format="csr")
        )
        self._words, self._grams = features.words.matrix.shape[1], features.grams.matrix.shape[1]
        self._positives = (labels if strategy == "flat" else with_ancestors(labels, taxonomy)).tocsc()
        self._seed = seed

    def fit(self, rows: Indexes, selection: Selection) -> Hierarchy:
        groups = range(0, self._positives.shape[1], LANES)
        fitted = Parallel(n_jobs=-1, prefer="threads")(
            delayed(self._fit_group)(rows, first) for first in groups
        )
        weights = hstack([weights for weights, _ in fitted], format="csr")
        bias = np.concatenate([bias for _, bias in fitted])
        return Hierarchy(pack(weights[: self._words]), pack(weights[self._words :]), bias, selection)

    def _fit_group(self, rows: Indexes, first: int) -> tuple[csr_array, Floats]:
        positives = self._positives[:, first : first + LANES].toarray()
        width = positives.shape[1]
        signs = zero_rows(len(positives)) - 1
        signs[:, :width] += 2 * positives
        stretch = zero_rows(self._words + self._grams + 1)
        stretch += 1
        weights = fit_svms(self._documents, rows, signs, np.ones_like(signs), stretch, self._seed)[:, :width]
        trained = positives[rows].any(axis=0)
        kept = weights[:-1] * ((np.abs(weights[:-1]) >= _SMALLEST_WEIGHT) & trained)
        return csr_array(kept), np.where(trained, weights[-1], np.float32(NEVER))


def choose_selection(
    margins: Floats, labels: csr_array, taxonomy: Taxonomy, classes: Flags, strategy: Strategy, complete: bool
) -> Selection:
    """The t with the best mean of micro and macro F1 on these held-out margins."""
    depth = int(taxonomy.levels.max())
    choices = {"bottom-up": range(depth + 1), "top-down": [depth], "flat": [0]}[strategy]

    def score(selection: Selection) -> float:
        chosen = indicator(select(margins, taxonomy, classes, selection), len(taxonomy))
        return Tallies.compare(labels, chosen, taxonomy).mean_f1

    return max((Selection(strategy, t, complete) for t in choices), key=score)
