"""`bbd reproduce rooms`, with one network."""

import numpy as np
import pytest

from bbd_controller.experiments.rooms.claims import judge_guidance, judge_places
from tests.support.protocols import reproduce

RUNS = np.arange(5)[:, None] / 100


@pytest.mark.parametrize(
    ("settings", "verdict"), [([], "reproduced"), (["network.upper.stiffness=0"], "differs")]
)
def test_rooms_are_told_apart_only_by_gates_that_change_slowly(settings, verdict):
    claims = reproduce("rooms", *settings)
    assert claims.verdict("tells the rooms apart") == verdict
    assert all(claim["control"] for claim in claims)


def test_specialists_must_name_each_place_and_beat_both_controls():
    def holds(*shares):
        return judge_places(np.array([RUNS + own * np.ones(3) for own in shares])).holds

    assert holds(0.8, 0.4, 0.5)
    assert not holds([0.95, 0.95, 0.4], 0.4, 0.4)
    assert not holds(0.8, 0.4, 0.8)


def test_guidance_must_beat_the_best_of_the_cuts():
    def holds(*cuts):
        return judge_guidance(
            np.array([0.7 + RUNS * [2, 2, 2], *(c + RUNS * np.ones(3) for c in cuts)])
        ).holds

    assert holds(0.5, 0.6)
    assert not holds(0.5, 0.75)
