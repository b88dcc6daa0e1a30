"""Classification by multiple prototypes (Chen, 2011): a few typical vectors stand for each class."""

from typing import Literal, NamedTuple, get_args

import numpy as np
from msgspec import Struct

from fenlei.arrays import Floats, Indexes, Ints, all_below, require
from fenlei.jit import inline, kernel
from fenlei.text.counts import Block
from fenlei.weights import Weights, build_index, multiply

# By the mean similarity of a class's prototypes, by its nearest one, or by a vote of the k nearest of all.
Deciding = Literal["tr", "tr-nearest", "tk"]
_MEAN, _NEAREST, _VOTE = range(len(get_args(Deciding)))

NO_PROTOTYPE = -1


class Prototypes(Struct):
    vectors: Weights  # (word, prototype), each of length 1
    nodes: Indexes  # (prototype,), ascending
    weights: Floats  # (prototype,): how well each stands for its class
    examples: list[list[str]]  # (prototype,): the ids of its nearest training documents
    deciding: Deciding
    k: int
    ratio: float  # how near the best class's score another's must be for both to be returned

    def check(self, words: int, nodes: int) -> None:
        self.vectors.check(words, self.nodes.size)
        sound = all_below(self.nodes, nodes) and bool((self.nodes[:-1] <= self.nodes[1:]).all())
        sound = sound and self.weights.shape == self.nodes.shape == (len(self.examples),)
        require(sound and np.isfinite(self.weights).all() and 0 < self.k < 100, "The prototypes")

    def names(self, paths: list[str]) -> list[str]:
        """`体育/足球#2` is that class's second prototype."""
        numbers = np.arange(self.nodes.size) - self.nodes.searchsorted(self.nodes) + 1
        return [f"{paths[node]}#{number}" for node, number in zip(self.nodes, numbers, strict=True)]


class Likeness(NamedTuple):
    scores: Floats  # (document, node)
    nearest: Ints  # the prototype with the highest weighted similarity, or NO_PROTOTYPE
    similarity: Floats  # its cosine


class PrototypeScorer:
    def __init__(self, prototypes: Prototypes, node_count: int) -> None:
        self._index = build_index(prototypes.vectors)
        self._prototypes, self._node_count = prototypes, node_count
        self._deciding = get_args(Deciding).index(prototypes.deciding)
        self._shares = (1 / np.bincount(prototypes.nodes)[prototypes.nodes]).astype(np.float32)

    def cosines(self, words: Block) -> Floats:
        return multiply(self._prototypes.nodes.size, (words, self._index))

    def score(self, words: Block) -> Likeness:
        cosines, own = self.cosines(words), self._prototypes
        count = len(cosines)
        scores = np.zeros((count, self._node_count), np.float32)
        likeness = Likeness(scores, np.empty(count, np.int32), np.empty(count, np.float32))
        _decide(cosines, own.nodes, own.weights, self._shares, self._deciding, own.k, *likeness)
        return likeness


@kernel
def _decide(
    cosines: Floats,
    nodes: Indexes,
    weights: Floats,
    shares: Floats,
    deciding: int,
    k: int,
    scores: Floats,
    nearest: Ints,
    similarity: Floats,
) -> None:
    """Uses up `cosines`."""
    for document in range(cosines.shape[0]):
        cosine, score = cosines[document], scores[document]
        nearest[document] = best = _nearest(cosine, weights)
        similarity[document] = 0 if best == NO_PROTOTYPE else cosine[best]
        if deciding == _MEAN:
            for prototype in range(nodes.size):
                score[nodes[prototype]] += cosine[prototype] * weights[prototype] * shares[prototype]
        elif deciding == _NEAREST:
            for prototype in range(nodes.size):
                score[nodes[prototype]] = max(score[nodes[prototype]], cosine[prototype] * weights[prototype])
        else:
            for _ in range(k):
                if best == NO_PROTOTYPE:
                    break
                # The similarities of all k add up to less than one vote, so they only break ties.
                score[nodes[best]] += (1 + cosine[best] / (k + 1)) / k
                cosine[best] = 0
                best = _nearest(cosine, weights)


@inline
def _nearest(cosine: Floats, weights: Floats) -> int:
    best, best_score = NO_PROTOTYPE, np.float32(0)
    for prototype in range(weights.size):
        if cosine[prototype] * weights[prototype] > best_score:
            best, best_score = prototype, cosine[prototype] * weights[prototype]
    return best
