"""The three classifiers side by side, scoring the same counts."""

from typing import NamedTuple

from msgspec import Struct

from fenlei.arrays import Flags, Floats
from fenlei.methods.attributes import Attributes, Discretiser
from fenlei.methods.hierarchy import Hierarchy, HierarchyScorer, select
from fenlei.methods.prototypes import Likeness, Prototypes, PrototypeScorer
from fenlei.methods.ranking import near_best
from fenlei.methods.rules import Firing, RuleMatcher, Rules
from fenlei.taxonomy import NodeLists, Taxonomy
from fenlei.text.counts import Counts


class Classifiers(Struct):
    hierarchy: Hierarchy
    prototypes: Prototypes
    attributes: Attributes
    rules: Rules

    def check(self, words: int, grams: int, nodes: int) -> None:
        self.hierarchy.check(words, grams, nodes)
        self.prototypes.check(words, nodes)
        self.attributes.check(words)
        self.rules.check(self.attributes.terms.size, nodes)


class Scores(NamedTuple):
    margins: Floats
    likeness: Likeness
    firing: Firing


class Verdicts(NamedTuple):
    """Each method's own labels, under its name in the event."""

    hierarchy: NodeLists
    prototype: NodeLists
    rules: NodeLists


class Panel:
    def __init__(self, classifiers: Classifiers, word_idf: Floats) -> None:
        nodes = classifiers.hierarchy.bias.size
        self.hierarchy = HierarchyScorer(classifiers.hierarchy)
        self.prototypes = PrototypeScorer(classifiers.prototypes, nodes)
        self._discretiser = Discretiser(classifiers.attributes, word_idf.size)
        self._rules = RuleMatcher(classifiers.rules, word_idf[classifiers.attributes.terms], nodes)

    def score(self, counts: Counts) -> Scores:
        firing = self._rules.match(self._discretiser.rows(counts.words))
        return Scores(self.hierarchy.margins(counts), self.prototypes.score(counts.words), firing)


def verdicts_of(scores: Scores, classifiers: Classifiers, taxonomy: Taxonomy, classes: Flags) -> Verdicts:
    return Verdicts(
        select(scores.margins, taxonomy, classes, classifiers.hierarchy.selection),
        near_best(scores.likeness.scores, taxonomy, classifiers.prototypes.ratio),
        near_best(scores.firing.scores, taxonomy, classifiers.rules.ratio),
    )
