"""The suite can fail."""

import json
from types import SimpleNamespace

import pytest

from tests.faults.audit import audit
from tests.faults.stream import EXACTLY_ONCE


def test_committing_offsets_before_producing_is_caught(open_streams, brokers):
    with open_streams(brokers, EXACTLY_ONCE[:1], instance_id="one") as (stream,):
        stream.traffic.flowing = True
        mutant = stream.start(["offsets-first"])
        mutant.wait_working()
        mutant.freeze_at("written")
        stream.kill(mutant)
        stream.start()
        with pytest.raises(AssertionError, match="Lost"):
            stream.verify()
        stream.audited = None


def message(offset, value):
    fields = {"partition": 0, "offset": offset, "key": b"k", "headers": None, "value": json.dumps(value)}
    return SimpleNamespace(**{name: lambda found=found: found for name, found in fields.items()})


@pytest.mark.parametrize(
    ("written", "complaint"),
    [([0], "Lost"), ([0, 1, 1], "Repeated"), ([1, 0], "Out of order"), ([0, 1, 2], "Unexpected")],
)
def test_the_audit_sees_each_kind_of_fault(written, complaint):
    inputs = [message(n, {"id": str(n)}) for n in range(2)]
    events = [message(0, {"id": str(n), "source": {"partition": 0, "offset": n}}) for n in written]
    with pytest.raises(AssertionError, match=complaint):
        audit(inputs, events, []).require("exactly-once")
