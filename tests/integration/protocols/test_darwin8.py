"""Darwin VIII's protocol, with one subject and short showings."""

import re

import pytest

from bbd_controller.brains.darwin.phases import Phases
from bbd_controller.experiments.darwin8 import claims
from tests.support.protocols import reproduce

SHORT = "protocol.lesson_s=2", "protocol.trial_s=7", "behaviour.approach_mps=0.16"
CUTS = "cut for the test", "cut throughout"
OTHERS = "Synchrony binds", "phases scrambled", "No single feature map"


@pytest.fixture(autouse=True)
def _four_scores_a_group(monkeypatch):
    monkeypatch.setattr(claims, "ALPHA", 0.12)  # They give p = 0.029, 0.057 or 0.11 at best.


def test_tracking_and_synchrony_need_reentry():
    found = reproduce("darwin8", *SHORT)
    assert [found.verdict(words) for words in (*CUTS, *OTHERS)] == ["reproduced"] * 5
    one_deg, two_deg = map(int, re.findall(r"(\d+)°", found.about("Reentry keeps")["measured"]))
    assert one_deg < 45 < 90 < two_deg
    assert all(claim["control"] for claim in found if claim["source"] == "paper")
    assert "does not fail" not in found.about("over 80%")["control"]
    assert "does not fail" in found.about("Invariant")["control"]


def test_a_cut_that_cuts_nothing_is_reported(monkeypatch):
    tune = Phases.tune
    monkeypatch.setattr(Phases, "tune", lambda self, _, scrambled: tune(self, True, scrambled))
    found = reproduce("darwin8", *SHORT)
    assert [found.verdict(words) for words in (*CUTS, "Reentry keeps")] == ["differs"] * 3
    assert [found.verdict(words) for words in OTHERS] == ["reproduced"] * 3
