"""The one step from the methods' scores to labels and a status: fusion, thresholds and editors' rules."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fenlei.arrays import Bytes, Flags, Floats, Indexes, Ints, require
from fenlei.candidates import find_candidates
from fenlei.editors import Rulings, rule_out
from fenlei.events import EMPTY, LABELED, UNSURE
from fenlei.evidence import no_terms
from fenlei.fusion import Chosen, Network, Policy, choose
from fenlei.jit import inline, kernel
from fenlei.methods.panel import Scores, Verdicts
from fenlei.methods.ranking import on_one_branch
from fenlei.taxonomy import NodeLists, Taxonomy
from fenlei.text.counts import Counts, Coverage

# Known words imagined in every text, so that one strange word in a headline is no alarm.
_BENEFIT_OF_DOUBT = 3


class Familiarity(Struct):
    """Limits that nearly all held-out training documents kept."""

    most_unknown: float  # see `strangeness`
    least_similarity: float  # to the nearest prototype


class Fusion(Struct):
    documents: Indexes  # (node,): how many training documents were labelled with it
    network: Network
    policy: Policy
    familiarity: Familiarity
    min_score: float

    def check(self, nodes: int) -> None:
        thresholds, leanings = self.policy.thresholds, self.network.leanings
        require(leanings.shape == (nodes,) and np.isfinite(leanings).all(), "The fusion's leanings")
        require(
            self.documents.shape == thresholds.shape == (nodes,) and (thresholds > 0).all(), "The thresholds"
        )


class Decision(NamedTuple):
    statuses: Bytes
    labels: Chosen
    forced: Flags  # for each label: whether an editor's rule gave it
    terms: Indexes  # for each label; see `evidence.no_terms`
    forbidden: NodeLists


def strangeness(coverage: Coverage) -> np.ndarray:
    return coverage.unknown / (coverage.tokens + np.float32(_BENEFIT_OF_DOUBT))


def log_sizes(documents: Indexes, taxonomy: Taxonomy) -> Floats:
    """The logarithm of the documents in each node's subtree."""
    totals = documents.astype(np.float64)
    for node in np.flatnonzero(taxonomy.levels > 1)[::-1]:
        totals[taxonomy.parents[node]] += totals[node]
    return np.log1p(totals).astype(np.float32)


class Decider:
    def __init__(self, fusion: Fusion, taxonomy: Taxonomy) -> None:
        self._fusion, self._taxonomy = fusion, taxonomy
        self.classes = fusion.documents > 0
        self._sizes = log_sizes(fusion.documents, taxonomy)

    def decide(
        self,
        scores: Scores,
        verdicts: Verdicts,
        counts: Counts,
        coverage: Coverage,
        rulings: Rulings | None,
        min_score: float | None,
    ) -> Decision:
        """Only the labels that editors forced have their terms yet."""
        fusion, taxonomy, count = self._fusion, self._taxonomy, len(scores.margins)
        if rulings is None:
            nothing = NodeLists(np.zeros(count + 1, np.uint32), np.empty(0, np.uint32))
            rulings = Rulings(nothing, no_terms(0), nothing)
        else:
            scores = scores._replace(margins=scores.margins.copy())
            rule_out(rulings.forbidden, taxonomy.parents, scores.margins)
        candidates = find_candidates(scores, verdicts, coverage, taxonomy, self.classes, self._sizes)
        probabilities = fusion.network.probabilities(candidates)
        chosen = choose(candidates, probabilities, verdicts, taxonomy, self.classes, fusion.policy)

        limits = fusion.familiarity
        familiar = (strangeness(coverage) <= limits.most_unknown) & (
            scores.likeness.similarity >= limits.least_similarity
        )
        size = chosen.nodes.size + len(rulings.terms)
        labels = Chosen(np.empty(count + 1, np.uint32), np.empty(size, np.uint32), np.empty(size, np.float32))
        decision = Decision(
            np.empty(count, np.uint8), labels, np.zeros(size, np.bool_), no_terms(size), rulings.forbidden
        )
        line = float(fusion.min_score if min_score is None else min_score)
        policy = (fusion.policy.thresholds, fusion.policy.single, line)
        known = (coverage.tokens, counts.words.offsets, counts.grams.offsets)
        size = _conclude(chosen, rulings, known, familiar, taxonomy.parents, *policy, decision)
        return decision._replace(labels=Chosen(labels.offsets, labels.nodes[:size], labels.scores[:size]))


@kernel
def _conclude(
    chosen: Chosen,
    rulings: Rulings,
    known: tuple[Indexes, Indexes, Indexes],
    familiar: Flags,
    parents: Ints,
    thresholds: Floats,
    single: bool,
    min_score: float,
    decision: Decision,
) -> int:
    (offsets, nodes, scores), (tokens, words, grams) = decision.labels, known
    count = 0
    for document in range(offsets.size - 1):
        offsets[document] = first = count
        for ruling in range(rulings.forced.offsets[document], rulings.forced.offsets[document + 1]):
            nodes[count], scores[count], decision.forced[count] = rulings.forced.nodes[ruling], 1, True
            for term in range(rulings.terms.shape[1]):
                for edge in range(2):
                    decision.terms[count, term, edge] = rulings.terms[ruling, term, edge]
            count += 1
        forced = nodes[first:count]
        has_terms = words[document + 1] > words[document] or grams[document + 1] > grams[document]
        readable = has_terms and tokens[document] > 0
        for label in range(chosen.offsets[document], chosen.offsets[document + 1] if readable else 0):
            node, score = chosen.nodes[label], chosen.scores[label]
            # Beside a forced label, only what the model is sure of stays, and only on another branch.
            sure = familiar[document] and score >= thresholds[node]
            if forced.size == 0 or (sure and not single and not _shares_branch(parents, node, forced)):
                nodes[count], scores[count] = node, score
                count += 1
        if forced.size or (count > first and familiar[document] and scores[first] >= min_score):
            decision.statuses[document] = LABELED
        else:
            decision.statuses[document] = UNSURE if readable else EMPTY
    offsets[offsets.size - 1] = count
    return count


@inline
def _shares_branch(parents: Ints, node: int, others: Indexes) -> bool:
    shares = False
    for other in others:
        shares |= on_one_branch(parents, node, other)
    return shares
