"""Labels as sparse matrices of documents by nodes, and the F1 measure over them."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from fenlei.taxonomy import NodeLists, Taxonomy


def indicator(lists: NodeLists, size: int) -> csr_array:
    shape = (lists.offsets.size - 1, size)
    return csr_array(
        (np.ones(lists.nodes.size, np.bool_), lists.nodes.astype(np.int32), lists.offsets), shape
    )


def with_ancestors(labels: csr_array, taxonomy: Taxonomy) -> csr_array:
    return labels @ indicator(NodeLists.of(taxonomy.lineages), len(taxonomy))


class Tallies(NamedTuple):
    """For each node: the documents that have it, those that were given it, and those with both."""

    true: np.ndarray
    predicted: np.ndarray
    right: np.ndarray

    @classmethod
    def compare(cls, truth: csr_array, predicted: csr_array, taxonomy: Taxonomy) -> "Tallies":
        """Every label counts together with its ancestors."""
        truth, predicted = with_ancestors(truth, taxonomy), with_ancestors(predicted, taxonomy)
        return cls(truth.sum(axis=0), predicted.sum(axis=0), truth.multiply(predicted).sum(axis=0))

    def only(self, nodes: np.ndarray) -> "Tallies":
        return Tallies(*(counts[nodes] for counts in self))

    @property
    def f1(self) -> np.ndarray:
        return np.asarray(2 * self.right / np.maximum(self.true + self.predicted, 1))

    @property
    def micro_f1(self) -> float:
        return float(2 * self.right.sum() / max(self.true.sum() + self.predicted.sum(), 1))

    @property
    def macro_f1(self) -> float:
        """Over the nodes that occur in the true labels."""
        return float(self.f1[self.true > 0].sum() / max((self.true > 0).sum(), 1))

    @property
    def mean_f1(self) -> float:
        """What settings are chosen by."""
        return (self.micro_f1 + self.macro_f1) / 2
