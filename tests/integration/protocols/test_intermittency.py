"""The protocol of `intermittency`, shortened."""

import pytest

from bbd_controller.experiments.intermittency import chase, neuron
from tests.support.protocols import reproduce

SMALL = "theory.steps_s=0.01", "evolution.generations=5"
PLANTED = "it is a sigmoid", "performs better (eq. 4.3)", "from above and from below"


@pytest.fixture(autouse=True)
def shortened(monkeypatch):
    monkeypatch.setattr(chase, "TRIALS", 64)
    monkeypatch.setattr(chase, "_SELECTION_TRIALS", 16)
    monkeypatch.setattr(neuron, "_LONGER", 1)


def test_theory_and_toad_hold_and_the_single_neuron_does_not_follow_a_changing_world():
    claims = reproduce("intermittency", *SMALL, samples=4)
    holding = *PLANTED, "optimum holds f", "as often as", "almost linear", "A switch that"
    assert [claims.verdict(words) for words in holding] == ["reproduced"] * len(holding)
    assert claims.verdict("single neuron follows") == "differs"


def test_claims_differ_without_their_mechanisms(monkeypatch):
    monkeypatch.setitem(neuron.controllers._SPANS, "input_weight", (0, 0))
    broken = "theory.deepest_radps=0.05", "tuning.complete_aim=0.7"
    claims = reproduce("intermittency", *SMALL, *broken, samples=4)
    assert [claims.verdict(words) for words in PLANTED] == ["differs"] * len(PLANTED)
