"""Fuses the methods' signals into a probability for each candidate, and picks the labels."""

from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from fenlei.arrays import Flags, Floats, Indexes, Ints, require
from fenlei.candidates import SIGNALS, Candidates
from fenlei.jit import inline, kernel
from fenlei.lanes import LANES, add_scaled
from fenlei.methods.panel import Verdicts
from fenlei.methods.ranking import holds, implies
from fenlei.taxonomy import NodeLists, Taxonomy

Leader = Literal["hierarchy", "prototype", "rules"]

# No corpus bears out odds much beyond 1,000 to 1, so past them the score rises only slowly.
_SURE = np.float32(7)


class Network(Struct):
    """One hidden layer of LANES rectified units. The last row of each array is its bias."""

    hidden: Floats  # (SIGNALS + 1, LANES)
    output: Floats  # (LANES + 1,)
    leanings: Floats  # (node,): added to the log odds of a node that the network over- or underrates

    def __post_init__(self) -> None:
        sound = (self.hidden.shape, self.output.shape) == ((SIGNALS + 1, LANES), (LANES + 1,))
        require(
            sound and np.isfinite(self.hidden).all() and np.isfinite(self.output).all(),
            "The fusion's weights",
        )

    def probabilities(self, candidates: Candidates) -> Floats:
        result, units = np.empty(candidates.nodes.size, np.float32), np.empty((1, LANES), np.float32)
        _evaluate(
            candidates.nodes, candidates.signals, self.hidden, self.output, self.leanings, units, result
        )
        return result


class Policy(Struct):
    """How probabilities become labels."""

    thresholds: Floats  # (node,)
    single: bool  # the corpus has one label a document
    leader: Leader | None = (
        None  # a method that did better alone: its labels stand, and fusion only scores them
    )


class Chosen(NamedTuple):
    """Each document's labels, best first."""

    offsets: Indexes
    nodes: Indexes
    scores: Floats

    @property
    def lists(self) -> NodeLists:
        return NodeLists(self.offsets, self.nodes)


def choose(
    candidates: Candidates,
    probabilities: Floats,
    verdicts: Verdicts,
    taxonomy: Taxonomy,
    classes: Flags,
    policy: Policy,
) -> Chosen:
    """Every document that has a candidate gets a label: the best guess, if none passes its threshold."""
    size = candidates.nodes.size
    offsets, nodes, scores = (
        np.empty_like(candidates.offsets),
        np.empty(size, np.uint32),
        np.empty(size, np.float32),
    )
    led = getattr(verdicts, policy.leader or "hierarchy")
    rule = (classes, policy.thresholds, policy.single, policy.leader is not None)
    count = _choose(*candidates[:2], probabilities, taxonomy.parents, *rule, led, offsets, nodes, scores)
    return Chosen(offsets, nodes[:count], scores[:count])


@kernel
def _evaluate(
    nodes: Indexes,
    signals: Floats,
    hidden: Floats,
    output: Floats,
    leanings: Floats,
    units: Floats,
    result: Floats,
) -> None:
    for candidate in range(signals.shape[0]):
        units[:] = 0
        add_scaled(units, 0, hidden, SIGNALS, np.float32(1))
        for signal in range(SIGNALS):
            add_scaled(units, 0, hidden, signal, signals[candidate, signal])
        logit = output[LANES] + leanings[nodes[candidate]]
        for unit in range(LANES):
            logit += max(units[0, unit], np.float32(0)) * output[unit]
        if logit > _SURE:
            logit = _SURE + np.log1p(logit - _SURE)
        result[candidate] = 1 / (1 + np.exp(-np.float64(logit)))


@kernel
def _choose(
    candidate_offsets: Indexes,
    candidates: Indexes,
    probabilities: Floats,
    parents: Ints,
    classes: Flags,
    thresholds: Floats,
    single: bool,
    follows: bool,
    led: NodeLists,
    offsets: Indexes,
    nodes: Indexes,
    scores: Floats,
) -> int:
    count = 0
    for document in range(offsets.size - 1):
        offsets[document] = first = count
        guess, guess_odds = np.int64(-1), -1.0
        for candidate in range(candidate_offsets[document], candidate_offsets[document + 1]):
            node, probability = candidates[candidate], probabilities[candidate]
            odds = probability / thresholds[node] * classes[node]
            if odds > guess_odds:
                guess, guess_odds = np.int64(candidate), odds
            if (
                holds(led.nodes[led.offsets[document] : led.offsets[document + 1]], node)
                if follows
                else odds >= 1
            ):
                count = _add_label(nodes, scores, first, count, node, probability, parents)
        if count == first and guess >= 0:
            count = _add_label(nodes, scores, first, count, candidates[guess], probabilities[guess], parents)
        while single and count > first + 1:
            count -= 1
            if scores[count] / thresholds[nodes[count]] > scores[first] / thresholds[nodes[first]]:
                nodes[first], scores[first] = nodes[count], scores[count]
    offsets[offsets.size - 1] = count
    return count


@inline
def _add_label(
    nodes: Indexes, scores: Floats, first: int, count: int, node: int, score: float, parents: Ints
) -> int:
    """Adds to the labels from `first` on, best first and the deepest only. Returns their new end."""
    kept = first
    for place in range(first, count):
        if implies(parents, nodes[place], node):
            return count
    for place in range(first, count):
        nodes[kept], scores[kept] = nodes[place], scores[place]
        kept += not implies(parents, node, nodes[place])
    place = kept
    while place > first and scores[place - 1] < score:
        nodes[place], scores[place] = nodes[place - 1], scores[place - 1]
        place -= 1
    nodes[place], scores[place] = node, score
    return kept + 1
