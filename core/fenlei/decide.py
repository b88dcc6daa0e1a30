"""From the methods' scores to each document's labels and status."""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from fenlei.arrays import Bytes, Floats
from fenlei.events import EMPTY, LABELED, UNSURE
from fenlei.taxonomy import NodeLists


class Calibration(Struct):
    """A logistic curve from a margin to a probability."""

    slope: float
    intercept: float


class Decision(NamedTuple):
    statuses: Bytes
    labels: NodeLists
    scores: Floats


def decide(
    margins: Floats, chosen: NodeLists, known: np.ndarray, calibration: Calibration, min_score: float
) -> Decision:
    sizes = np.diff(chosen.offsets)
    rows = np.repeat(np.arange(sizes.size), sizes)
    logits = calibration.slope * margins[rows, chosen.nodes].astype(np.float64) + calibration.intercept
    scores = (0.5 + 0.5 * np.tanh(logits / 2)).astype(np.float32)
    sure = np.bincount(rows, scores >= min_score, sizes.size) > 0
    statuses = np.where(known, np.where(sure, LABELED, UNSURE), EMPTY).astype(np.uint8)
    return Decision(statuses, chosen, scores)
