"""Bimanual coordination in closed loop, on the simulated NAO."""

import pytest

from bbd_controller.experiments.bimanual import claims
from bbd_controller.experiments.bimanual.cycles import find_cycles
from bbd_controller.runtime.configure import configure
from tests.support.trials import run_episode, scores


@pytest.mark.parametrize("lag_s", [0.0, 0.12])
def test_arms_switch_to_in_phase_and_stay_there_with_fast_or_slow_servos(lag_s):
    setup = configure("bimanual", None, [f"servo_lag_s={lag_s}"])
    result = scores(setup, 4)
    assert result["success_rate"] == 1
    assert 0.7 < result["median_switch_hz"] < 1.4


def test_verdicts_differ_for_arms_that_never_switch():
    setup = configure("bimanual", None, ["tuning.fastest_hz=0.6", "duration_s=30"])
    run = find_cycles(*run_episode(setup, 0).task.swing())
    runs = dict.fromkeys(("anti-phase", "in-phase", "slow", "uncoupled"), [run] * claims.RUNS)
    assert {claim.verdict for claim in claims.judge(runs, 60, 0.25)} == {"differs"}
