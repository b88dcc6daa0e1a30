"""Runs one batch through every stage, from text to decision."""

from collections.abc import Sequence
from typing import NamedTuple

from fenlei.bundle import Bundle
from fenlei.decide import Decider, Decision
from fenlei.editors import Editors
from fenlei.evidence import find_terms
from fenlei.methods.panel import Panel, Scores, Verdicts, verdicts_of
from fenlei.taxonomy import Taxonomy
from fenlei.text.counts import Counter, Counts, Coverage
from fenlei.text.tokeniser import Tokenised, Tokeniser


class Analysis(NamedTuple):
    tokenised: Tokenised
    coverage: Coverage
    scores: Scores
    verdicts: Verdicts
    decision: Decision


class Analyser:
    def __init__(self, bundle: Bundle, taxonomy: Taxonomy) -> None:
        self._classifiers, self._taxonomy = bundle.classifiers, taxonomy
        self._tokeniser = Tokeniser(bundle.language)
        self._words, self._grams = Counter(bundle.words), Counter(bundle.grams)
        self._panel = Panel(bundle.classifiers, bundle.words.idf)
        self._decider = Decider(bundle.fusion, taxonomy)
        self.editors = Editors(bundle.editors, taxonomy) if bundle.editors else None

    def analyse(self, parts: Sequence[str], min_score: float | None = None) -> Analysis:
        """`parts` holds each document's title, then its text."""
        tokenised = self._tokeniser.tokenise(parts)
        words = self._words.count(tokenised.hashes, tokenised.words)
        grams = self._grams.count(tokenised.hashes, tokenised.grams)
        counts = Counts(words.block, grams.block)
        scores = self._panel.score(counts)
        verdicts = verdicts_of(scores, self._classifiers, self._taxonomy, self._decider.classes)
        rulings = self.editors.rule(tokenised) if self.editors else None
        decision = self._decider.decide(scores, verdicts, counts, words.coverage, rulings, min_score)
        # Characters and pairs stand in only for a label that no whole word speaks for.
        if find_terms(decision.labels, words, self._panel.hierarchy.words, decision.terms):
            find_terms(decision.labels, grams, self._panel.hierarchy.grams, decision.terms)
        return Analysis(tokenised, words.coverage, scores, verdicts, decision)
