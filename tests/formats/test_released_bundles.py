"""A bundle that a release wrote must open in every later one, and give the answers that it gave.

Never write these files again. A new format adds a pair of its own.
"""

import json
import lzma
from pathlib import Path

import pytest

from fenlei.bundle import FORMAT, Bundle
from fenlei.model import Model

FOLDER = Path(__file__).parent


@pytest.mark.parametrize("number", range(1, FORMAT + 1))
def test_a_released_bundle_gives_its_events(number):
    model = Model(
        Bundle.from_bytes(lzma.decompress((FOLDER / f"format-{number}.fenlei.xz").read_bytes())), "old"
    )
    cases = [json.loads(line) for line in (FOLDER / f"format-{number}.jsonl").read_bytes().splitlines()]
    for case, event in zip(cases, model.classify([case["document"] for case in cases]), strict=True):
        methods = event.methods
        assert (event.status, methods.prototype.nearest, methods.rules.rule) == tuple(case["verdict"])
        assert [[label.path, label.terms] for label in event.labels] == case["labels"]
        assert [label.score for label in event.labels] == pytest.approx(case["scores"], abs=1e-4)
