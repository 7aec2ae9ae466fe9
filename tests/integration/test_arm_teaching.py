"""An arm that is taught from CSV files performs them through the gate, from wherever it starts."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import bbd_controller as bbd
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import JOINTS_TOPIC, LEADER_TOPIC
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.demonstration_common.kept_demonstrations import (
    kept_demonstrations,
    match,
)
from bbd_controller.runtime.naming import make_setup
from tests.support.arm_demonstrations import (
    ARM,
    DEMONSTRATIONS,
    JOINTS,
    demonstrated,
    write_arm,
    write_demonstration,
)
from tests.support.own import invoke, write

QUIET = {"robot": ARM, "progress": False}


@pytest.fixture(scope="module")
def brains(tmp_path_factory):
    folder = tmp_path_factory.mktemp("brains")
    names = "primitives", "imitation"
    return {
        name: bbd.train(name, DEMONSTRATIONS, out=folder / name, **QUIET).path for name in names
    }


def positions(name, brain, start, *settings, seen=lambda readings: None):
    """Return (ticks, joints) of a run that begins at `start`. `seen` may change the readings."""
    setup = make_setup(name, brain, ARM, settings=settings)
    episode, rows = setup.episode(RunContext(None, 0)), []
    episode.task.body.place(start)
    for _ in range(setup.config.ticks):
        readings = episode.simulation.readings
        rows.append([readings[JOINTS_TOPIC][joint] for joint in JOINTS])
        seen(readings)
        episode.tick()
    return np.array(rows)


def error_rad(expected, trace):
    """The RMS distance at the best shift in time. A finger's centimetre counts as 0.1 rad."""
    windows = np.lib.stride_tricks.sliding_window_view(trace, expected.shape)[:, 0]
    return np.sqrt((((windows - expected) * [1, 1, 1, 1, 1, 10]) ** 2).sum(2).mean(1)).min()


@pytest.mark.parametrize("name", ["primitives", "imitation"])
def test_arm_comes_slowly_from_afar_performs_its_take_and_stays_at_the_end(name, brains):
    far = {"shoulder_pan": 2.5, "elbow": -1.4}
    trace = positions(name, brains[name], far, "tuning.intention=pick", "duration_s=60")
    assert trace[100, 0] == pytest.approx(2.5 - 0.2 * 10, abs=0.05)
    assert error_rad(demonstrated(), trace) < 0.04
    assert error_rad(demonstrated(), np.tile(demonstrated().mean(axis=0), (100, 1))) > 0.4
    np.testing.assert_allclose(trace[-200:] - demonstrated()[-1], 0, atol=0.04)


@pytest.mark.parametrize("name", ["primitives", "imitation"])
def test_command_runs_replays_analyses_and_scores_it_and_a_slow_gate_fails(name, brains):
    given = name, "--robot", f"sim:{ARM}", "--brain", brains[name]
    outcome = invoke("run", *given, "--no-ros", "--set", "tuning.intention=wave", "--out", "run")
    assert (outcome["performed"], outcome["hand_error_m"] < 0.01) == ("wave", True)
    assert invoke("replay", "run")["identical"]
    if name == "primitives":
        assert "Senses and predictions" in Path(invoke("analyze", "run")["report"]).read_text()
    given = "evaluate", *given, "--trials", 4, "--workers", 1
    assert invoke(*given)["success_rate"] == 1
    assert (
        invoke(*given, "--set", "limits.joint_radps=0.05", "--set", "duration_s=30")["success_rate"]
        == 0
    )


def test_arm_follows_the_movement_that_a_leader_with_other_names_performs(brains):
    led = iter(np.pad(demonstrated("stir"), ((100, 300), (0, 0)), "edge"))

    def lead(readings):
        readings[LEADER_TOPIC] = {
            f"leader_{j}": at for j, at in zip(JOINTS, next(led).tolist(), strict=True)
        }

    trace = positions("imitation", brains["imitation"], {}, "leader=true", seen=lead)
    assert error_rad(demonstrated("stir"), trace) < 0.04
    result = bbd.evaluate(
        "imitation", brains["imitation"], settings={"leader": True}, trials=4, workers=1, **QUIET
    )
    assert result.success_rate == 1


def test_continuous_joint_goes_the_short_way_and_through_pi_though_its_driver_wraps():
    turned = demonstrated()
    turned[:, 4] += 2.9

    def wrap(readings):
        joints = readings[JOINTS_TOPIC]
        joints["wrist_roll"] = math.remainder(joints["wrist_roll"], math.tau)

    brain = bbd.train("primitives", write_demonstration("a.csv", turned), out="brain", **QUIET).path
    trace = positions("primitives", brain, {"wrist_roll": -2.5}, seen=wrap)
    assert error_rad(turned - [0, 0, 0, 0, math.tau, 0], trace) < 0.04


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (('"elbow"', '"elbow_flex"'), "it moves elbow, which this robot lacks"),
        (('xyz="0 0 0.2"', 'xyz="0 0 0.3"'), "elbow has another place"),
        (('<axis xyz="1 0 0"/>', '<axis xyz="-1 0 0"/>'), "wrist_roll has another place, axis"),
    ],
)
def test_brain_of_another_arm_is_refused(change, problem, brains):
    with pytest.raises(UserError, match=f"{problem}.*bbd train"):
        make_setup("primitives", brains["primitives"], write_arm(change))


def test_arm_on_another_mount_takes_the_brain_and_a_stricter_profile_is_named(brains, monkeypatch):
    said = []
    monkeypatch.setattr("bbd_controller.core.log.LOG.info", said.append)
    more = "  ranges: {elbow: [0, 1]}\nlimits: {joint_radps: 0.2}"
    robot = write_arm(('<origin xyz="0 0 0.05"/>', '<origin xyz="1 0 0" rpy="1 0 0"/>'), more=more)
    assert make_setup("primitives", brains["primitives"], robot).config.taught_joints == (*JOINTS,)
    assert "limits.joint_radps=0.4" in said[-2]
    assert "joints.ranges keeps it within 0 to 1" in said[-1]


@pytest.mark.parametrize("name", ["primitives", "imitation"])
def test_arm_has_no_shipped_brain_and_no_simulated_tutor(name):
    with pytest.raises(UserError, match=r"RShoulderPitch.*bbd train"):
        bbd.run(name, robot=f"sim:{ARM}")
    with pytest.raises(UserError, match="give demonstrations"):
        bbd.train(name, **QUIET)
    with pytest.raises(UserError, match="give demonstrations"):
        bbd.train(name, settings={"taught_joints": []})
    assert make_setup(name, robot=ARM).config.taught_joints == (*JOINTS,)  # For `bbd doctor`.
    with pytest.raises(UserError, match="give another --robot"):
        bbd.train(name, DEMONSTRATIONS)


def test_brain_waits_while_the_arm_moves_stops_at_the_end_and_begins_a_new_intention(brains):
    setup = make_setup("primitives", brains["primitives"], ARM, settings=["tuning.intention=pick"])
    brain = setup.load(0)[1].brain

    def targets(offsets_rad):
        inputs = (
            {"angles": np.float32(demonstrated()[0] + [by, 0, 0, 0, 0, 0])} for by in offsets_rad
        )
        return np.array([brain.step(each)["targets"] for each in inputs])

    # It is moved away during a stop, and then comes to rest short of its target.
    waiting = targets([*np.linspace(1, 0.5, 50), *np.linspace(2, 0.15, 150)])
    assert not np.ptp(waiting, axis=0).any()
    performing = targets([0.15] * 200)
    assert np.ptp(performing[:100, 1]) > 0.1
    assert not np.ptp(performing[-50:], axis=0).any()
    brain.tune({"intention": "wave"})
    np.testing.assert_allclose(targets([0] * 5) - demonstrated("wave")[1], 0, atol=0.01)


def test_wait_before_a_take_is_cut_and_one_that_ends_in_motion_is_a_rhythm():
    write_demonstration("pick.csv", np.pad(demonstrated(), ((50, 0), (0, 0)), "edge"))
    paths, settings = ["pick.csv", DEMONSTRATIONS / "wave.csv"], {"training.epochs": 1}
    brain = bbd.train("primitives", paths, settings=settings, out="brain", **QUIET)
    assert brain.metrics["rhythms"] == ["wave"]
    (kept,) = kept_demonstrations(make_setup("primitives", brain.path, ARM).brain_file)["pick"]
    assert len(kept) == pytest.approx(len(demonstrated()), abs=2)


def test_class_of_ones_own_gets_all_the_joints():
    write(
        "still.py",
        """
        class Bend:
            inputs, outputs = ["angles"], ["targets"]
            def reset(self, seed): pass
            def step(self, inputs): return [0, 0, 0.5, 0, 0, 0.01]
        """,
    )
    trace = positions("primitives", "still.py:Bend", {})
    np.testing.assert_allclose(trace[-1], [0, 0, 0.5, 0, 0, 0.01], atol=0.01)


def test_match_allows_another_pace_but_not_another_order():
    units = np.ones(6), np.zeros(6, bool)
    assert match(demonstrated(), np.repeat(demonstrated(), 2, axis=0), *units).error_rad == 0
    assert match(demonstrated(), demonstrated()[::-1], *units).error_rad > 0.3


def test_brain_with_damaged_takes_is_refused(brains):
    file = make_setup("primitives", brains["primitives"], ARM).brain_file
    for sizes in (np.zeros((3, 2)), np.zeros(0), file.arrays["take_sizes"] + [0, 1]):
        with pytest.raises(UserError, match="damaged"):
            kept_demonstrations(replace(file, arrays={**file.arrays, "take_sizes": sizes}))
