"""Full-path, bottom-up classification (Zhang, Tang and Hu, 2019): every node scores every document."""

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple

from fenlei.arrays import Flags, Floats, Indexes, Ints, require
from fenlei.jit import inline, kernel
from fenlei.methods.ranking import add_deepest, sort_best_first
from fenlei.taxonomy import ROOT, NodeLists, Taxonomy
from fenlei.text.counts import Counts
from fenlei.weights import Weights, build_index, multiply

NEVER = -1e4  # the bias of a node that has no classifier


class Selection(Struct):
    """How margins become labels."""

    t: int  # the run of positive ancestors that a node needs, unless it reaches the root
    threshold: float  # a node is positive where its margin is above this
    complete: bool  # beyond the paper: always answer, and only with classes
    single: bool = False  # beyond the paper: only the best answer, where the corpus has one label a document


class Hierarchy(Struct):
    words: Weights
    grams: Weights
    bias: Floats  # (node,)
    selection: Selection

    def check(self, words: int, grams: int, nodes: int) -> None:
        self.words.check(words, nodes)
        self.grams.check(grams, nodes)
        require(self.bias.shape == (nodes,) and np.isfinite(self.bias).all(), "The hierarchy's biases")
        require(0 <= self.selection.t <= nodes, "The hierarchy's settings")


class HierarchyScorer:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self.words, self.grams = build_index(hierarchy.words), build_index(hierarchy.grams)
        self._bias = hierarchy.bias

    def margins(self, counts: Counts) -> Floats:
        """Of shape (document, at least the nodes)."""
        margins = multiply(self._bias.size, (counts.words, self.words), (counts.grams, self.grams))
        margins[:, : self._bias.size] += self._bias
        return margins


def select(margins: Floats, taxonomy: Taxonomy, classes: Flags, selection: Selection) -> NodeLists:
    """`classes` marks the nodes that training documents were labelled with."""
    documents, size = margins.shape[0], len(taxonomy)
    offsets, nodes = np.empty(documents + 1, np.uint32), np.empty(documents * size, np.uint32)
    count = _select(margins, taxonomy.parents, classes, *astuple(selection), offsets, nodes)
    return NodeLists(offsets, nodes[:count])


@kernel
def _select(
    margins: Floats,
    parents: Ints,
    classes: Flags,
    t: int,
    threshold: float,
    complete: bool,
    single: bool,
    offsets: Indexes,
    nodes: Indexes,
) -> int:
    count = 0
    for document in range(margins.shape[0]):
        offsets[document] = first = count
        margin = margins[document]
        for node in range(parents.size):
            if margin[node] > threshold and _is_kept(margin, parents, node, t, threshold):
                count = add_deepest(nodes, first, count, node, parents)
        if complete:
            # A branch that stops short of a class is a guess. Only the best guess counts, and only
            # where nothing else is left.
            kept = first
            for index in range(first, count):
                nodes[kept] = nodes[index]
                kept += classes[nodes[index]]
            count = kept
            if count == first:
                nodes[first] = _best_class(margin, parents, classes)
                count += 1
        sort_best_first(nodes[first:count], margin)
        count = min(count, first + 1) if single else count
    offsets[margins.shape[0]] = count
    return count


@inline
def _is_kept(margin: Floats, parents: Ints, node: int, t: int, threshold: float) -> bool:
    above = parents[node]
    for _ in range(t):
        if above == ROOT:
            break
        if margin[above] <= threshold:
            return False
        above = parents[above]
    return True


@inline
def _best_class(margin: Floats, parents: Ints, classes: Flags) -> int:
    """The class whose path has the highest mean margin."""
    best, best_score = 0, -np.inf
    for node in range(parents.size):
        if classes[node]:
            total, levels, above = margin[node], 1, parents[node]
            while above != ROOT:
                if margin[above] > NEVER:
                    total, levels = total + margin[above], levels + 1
                above = parents[above]
            if total / levels > best_score:
                best, best_score = node, total / levels
    return best
