"""Finds the terms that weighed most for each label."""

import numpy as np

from fenlei.arrays import Floats, Indexes
from fenlei.fusion import Chosen
from fenlei.jit import kernel
from fenlei.text.counts import Counted
from fenlei.text.fingerprints import Spans
from fenlei.weights import Index, weight_of

TERMS = 3


def no_terms(labels: int) -> Indexes:
    """Of shape (label, TERMS, 2): where terms start and end in the folded text. An unused one ends at 0."""
    return np.zeros((labels, TERMS, 2), np.uint32)


def find_terms(chosen: Chosen, counted: Counted, index: Index, terms: Indexes) -> int:
    """Fills in `terms` for the labels that have none, and returns how many still have none.

    A term's part is its weight in the document times its weight in the node's own classifier.
    """
    parts = np.empty(TERMS, np.float32)
    return _find_terms(
        chosen.offsets, chosen.nodes, *counted.block, counted.tokens, counted.spans, index, parts, terms
    )


@kernel
def _find_terms(
    label_offsets: Indexes,
    nodes: Indexes,
    offsets: Indexes,
    terms: Indexes,
    values: Floats,
    tokens: Indexes,
    spans: Spans,
    index: Index,
    parts: Floats,
    found: Indexes,
) -> int:
    lacking = 0
    for document in range(label_offsets.size - 1):
        for label in range(label_offsets[document], label_offsets[document + 1]):
            best = found[label]
            if best[0, 1]:
                continue
            parts[:] = 0
            for place in range(offsets[document], offsets[document + 1]):
                part, rank = values[place] * weight_of(index, terms[place], nodes[label]), TERMS - 1
                if part > parts[rank]:
                    while rank > 0 and part > parts[rank - 1]:
                        parts[rank], best[rank, 0], best[rank, 1] = (
                            parts[rank - 1],
                            best[rank - 1, 0],
                            best[rank - 1, 1],
                        )
                        rank -= 1
                    parts[rank], best[rank, 0], best[rank, 1] = (
                        part,
                        spans.starts[tokens[place]],
                        spans.ends[tokens[place]],
                    )
            lacking += best[0, 1] == 0
    return lacking
