"""The protocol of `phonotaxis`, shortened."""

import numpy as np
import pytest

from bbd_controller.experiments.phonotaxis import claims as protocol
from bbd_controller.experiments.phonotaxis.perturbed import structure
from tests.support.protocols import reproduce

PLANTED = "arrives within a third", "times 0.9", "delays up to 100 s", "cos(bearing)"


@pytest.fixture(autouse=True)
def shortened(monkeypatch):
    monkeypatch.setattr(protocol, "FRESH_GOALS", 64)
    monkeypatch.setattr(structure, "_DRAWS", 1)


def test_effects_recur_and_their_controls_fail():
    claims = reproduce("phonotaxis", "evolution.generations=12", samples=6)
    assert [claims.verdict(words) for words in PLANTED] == ["reproduced"] * len(PLANTED)
    assert claims.verdict("by generation 12") == "reproduced"
    assert np.count_nonzero([claim["control"] for claim in claims]) >= 18


def test_agents_that_sense_nothing_are_reported():
    claims = reproduce("phonotaxis", "evolution.generations=2", "tuning.input_scale=0", samples=2)
    assert [claims.verdict(words) for words in PLANTED] == ["differs"] * len(PLANTED)
