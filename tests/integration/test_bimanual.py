"""Bimanual coordination in closed loop, on the simulated NAO and on an arm."""

import numpy as np
import pytest

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.bimanual import claims
from bbd_controller.experiments.bimanual.fused import run_fused
from bbd_controller.runtime.configure import configure
from tests.support import ROOT
from tests.support.trials import run_episode, scores

ARM = f"sim:{ROOT / 'examples/arm.yaml'}"


@pytest.mark.parametrize("lag_s", [0.0, 0.12])
def test_arms_switch_to_in_phase_and_stay_there_with_fast_or_slow_servos(lag_s):
    setup = configure("bimanual", None, [f"servo_lag_s={lag_s}"])
    result = scores(setup, 4)
    assert result["success_rate"] == 1
    assert 0.7 < result["median_switch_hz"] < 1.4


@pytest.mark.parametrize(
    ("robot", "changes", "is_fused"),
    [
        ("sim", [], True),
        ("sim", ["limits.joint_radps=0.8", "swing.scale=1", "servo_lag_s=0"], True),
        ("sim", ["swing.joints=[HeadYaw, HeadPitch]"], False),
        (ARM, ["swing.scale=3", "joints.hand_box_m={z: [0, 2]}"], True),
        (ARM, ["swing.joints=[elbow, wrist_pitch]", "joints.hand_box_m={z: [0.31, 0.33]}"], False),
    ],
)
def test_fused_trial_has_the_bytes_of_an_episode_or_gives_up(robot, changes, is_fused):
    setup = configure("bimanual", None, ["duration_s=12", *changes], robot)
    assert run_fused(fused := setup.episode(RunContext(None, 4))) == is_fused
    if is_fused:
        assert fused.task.positions.tobytes() == run_episode(setup, 4).task.positions.tobytes()


def test_evaluation_stops_where_the_gate_would():
    changes = [
        "servo_lag_s=1",
        "limits.following_error_rad=0.05",
        "limits.joint_radps=0.5",
        "swing.scale=1",
    ]
    with pytest.raises(Failure, match="ShoulderPitch does not follow its commands"):
        scores(configure("bimanual", None, changes), 1)


def test_verdicts_differ_for_arms_that_never_switch():
    setup = configure("bimanual", None, ["tuning.fastest_hz=0.6", "duration_s=30"])
    run = run_episode(setup, 0).task.cycles()
    runs = dict.fromkeys(("anti-phase", "in-phase", "slow", "uncoupled"), [run] * claims.RUNS)
    assert {claim.verdict for claim in claims.judge(runs, 60, 0.25)} == {"differs"}


def _on_arm(*changes, start=None, seconds=70):
    setup = configure("bimanual", None, changes, ARM)
    episode = setup.episode(RunContext(None, 1))
    episode.task.body.place(start or {})
    rows = [readings["joint_states"] for readings in episode.follow(seconds * 50)]
    return episode.task.score(), {name: np.array([row[name] for row in rows]) for name in rows[0]}


def test_arm_swings_its_wrist_where_it_is_and_switches_at_the_naos_tempo():
    start = {"elbow": 0.7, "wrist_pitch": 1.7, "wrist_roll": -2.0}
    score, joints = _on_arm(start=start)
    (nao := configure("bimanual").episode(RunContext(None, 1))).run(3500)
    assert score.success
    assert score.metrics["switch_hz"] == pytest.approx(nao.task.score().metrics["switch_hz"], 0.1)
    assert {name for name, each in joints.items() if np.ptp(each)} == {"wrist_pitch", "wrist_roll"}
    assert abs(joints["wrist_roll"] + 2).max() <= 0.125
    assert 1.45 <= joints["wrist_pitch"][100:].min() < joints["wrist_pitch"][100:].max() < 1.7


def test_sliding_joint_can_be_one_of_the_two():
    score, joints = _on_arm("swing.joints=[elbow,finger]")
    assert score.success
    assert 0.005 < np.ptp(joints["finger"]) < 0.025


def test_swing_that_the_gate_would_cut_is_named():
    (note,) = configure("bimanual", None, ["swing.scale=1"], ARM).config.notes()
    assert "needs limits.joint_radps=2" in note
    _, joints = _on_arm("swing.scale=1", seconds=10)
    assert abs(np.diff(joints["wrist_roll"])).max() == pytest.approx(0.5 / 50, 0.05)


@pytest.mark.parametrize(
    ("joints", "problem"),
    [("[elbow]", "two of"), ("[elbow,elbow]", "two of"), ("[elbow,other_finger]", "mimics")],
)
def test_joints_that_cannot_be_swung_are_refused(joints, problem):
    with pytest.raises(UserError, match=problem):
        _on_arm(f"swing.joints={joints}")
