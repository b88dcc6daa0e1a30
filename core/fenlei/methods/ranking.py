"""From node scores to short lists of nodes, for every method."""

import numpy as np

from fenlei.arrays import Floats, Indexes, Ints
from fenlei.jit import inline, kernel
from fenlei.taxonomy import ROOT, NodeLists, Taxonomy


def near_best(scores: Floats, taxonomy: Taxonomy, ratio: float) -> NodeLists:
    """The nodes that score above 0 and at least `ratio` times the best. A ratio of 1 gives one node."""
    offsets, nodes = np.empty(len(scores) + 1, np.uint32), np.empty(len(scores) * len(taxonomy), np.uint32)
    return NodeLists(offsets, nodes[: _near_best(scores, taxonomy.parents, ratio, offsets, nodes)])


@kernel
def _near_best(scores: Floats, parents: Ints, ratio: float, offsets: Indexes, nodes: Indexes) -> int:
    count = 0
    for document in range(scores.shape[0]):
        offsets[document] = first = count
        own = scores[document]
        least = np.float32(highest(own[: parents.size]) * ratio)
        for node in range(parents.size):
            if own[node] >= least and own[node] > 0 and (ratio < 1 or count == first):
                count = add_deepest(nodes, first, count, node, parents)
        sort_best_first(nodes[first:count], own)
    offsets[scores.shape[0]] = count
    return count


@inline
def highest(scores: Floats) -> np.float32:
    best = np.float32(-np.inf)
    for index in range(scores.size):
        best = max(best, scores[index])
    return best


@inline
def add_deepest(nodes: Indexes, first: int, count: int, node: int, parents: Ints) -> int:
    """Adds a node to nodes[first:count], in place of its ancestor if one is there. Parents come first."""
    above = parents[node]
    while above != ROOT:
        for index in range(count - 1, first - 1, -1):
            if nodes[index] == above:
                nodes[index] = node
                return count
        above = parents[above]
    nodes[count] = node
    return count + 1


@inline
def sort_best_first(nodes: Indexes, scores: Floats) -> None:
    for index in range(1, nodes.size):
        node, place = nodes[index], index
        while place > 0 and scores[nodes[place - 1]] < scores[node]:
            nodes[place] = nodes[place - 1]
            place -= 1
        nodes[place] = node


@inline
def holds(nodes: Indexes, node: int) -> bool:
    found = False
    for each in nodes:
        found |= each == node
    return found


@inline
def implies(parents: Ints, node: int, ancestor: int) -> bool:
    """Whether `node` is `ancestor` or stands below it."""
    above = np.int64(node)
    while above > ancestor:
        above = parents[above]
    return bool(above == ancestor)


@inline
def on_one_branch(parents: Ints, node: int, other: int) -> bool:
    return implies(parents, max(node, other), min(node, other))
