"""What a bundle holds, in terms that a person can read."""

from typing import Any

import numpy as np
from msgspec import Struct

from fenlei.arrays import offsets_of
from fenlei.category_topics import category_topics
from fenlei.defaults import OUTPUT_TOPIC
from fenlei.model import Model

_TOP_TERMS = 8


class NodeView(Struct, omit_defaults=True):
    path: str
    documents: int  # in training, labelled with this very node
    threshold: float
    id: str = ""
    former: tuple[str, ...] = ()


class PrototypeView(Struct):
    name: str
    path: str
    weight: float
    terms: list[str]
    documents: list[str]  # the ids of its nearest training documents


class RuleView(Struct):
    rule: str
    path: str
    strength: int
    confidence: float
    support: float


class Inspection(Struct):
    model_digest: str
    nodes: list[NodeView]
    settings: dict[str, Any]
    scores: dict[str, dict[str, float]]  # out of fold
    prototypes: list[PrototypeView]
    rules: list[RuleView]  # the highest support first
    editor_rules: list[str]
    category_topics: dict[str, str]


def inspect(model: Model, output_topic: str = OUTPUT_TOPIC) -> Inspection:
    bundle, paths = model.bundle, model.taxonomy.paths
    fusion, rules = bundle.fusion, bundle.classifiers.rules
    nodes = [
        NodeView(path, int(documents), round(float(threshold), 3), node.id, node.former)
        for path, node, documents, threshold in zip(
            paths, bundle.nodes, fusion.documents, fusion.policy.thresholds, strict=True
        )
    ]
    numbers = (rules.strength.tolist(), _rounded(rules.confidence), _rounded(rules.support))
    return Inspection(
        model_digest=model.digest,
        nodes=nodes,
        settings=bundle.settings,
        scores=bundle.validation,
        prototypes=_prototypes(model),
        rules=list(map(RuleView, bundle.describe_rules(), (paths[node] for node in rules.nodes), *numbers)),
        editor_rules=[rule.text for rule in bundle.editors],
        category_topics=category_topics(model.taxonomy, output_topic),
    )


def _prototypes(model: Model) -> list[PrototypeView]:
    prototypes, words, paths = (
        model.bundle.classifiers.prototypes,
        model.bundle.words.names(),
        model.taxonomy.paths,
    )
    vectors = prototypes.vectors
    terms = np.repeat(np.arange(len(words)), np.diff(vectors.offsets))
    ranked = terms[np.lexsort((-vectors.values, vectors.columns))]
    offsets = offsets_of(np.bincount(vectors.columns, minlength=prototypes.nodes.size))
    top_terms = ([words[term] for term in own[:_TOP_TERMS]] for own in np.split(ranked, offsets[1:-1]))
    classes = (paths[node] for node in prototypes.nodes)
    weights = _rounded(prototypes.weights)
    return list(map(PrototypeView, prototypes.names(paths), classes, weights, top_terms, prototypes.examples))


def _rounded(numbers: np.ndarray) -> list[float]:
    return [round(number, 4) for number in numbers.tolist()]
