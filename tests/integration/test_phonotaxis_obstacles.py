"""Phonotaxis with a box in the way, and the harder trials of its evolution."""

import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.core.signals import SCAN_TOPIC, STILL
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.fusion import Fusion
from tests.support.helpers import MEETS_BOX, phonotaxis
from tests.support.own import invoke
from tests.support.physics import needs_mujoco
from tests.support.trials import brain_batch, run_batch, run_episode, scores

BOX = "task.box_m=0.6"
HEIGHTS = pytest.mark.parametrize(
    "height", ["task.box_height_m=0.3", "task.box_height_m=0.1"], ids=["lidar", "bumper"]
)


@HEIGHTS
def test_robot_that_meets_a_box_halts_at_the_beacon_and_without_the_reflex_often_does_not(height):
    result, control = (scores(phonotaxis(BOX, height, f"detour={on}"), 1000) for on in (1, 0))
    assert result["met_box_rate"] > 0.3
    assert result["stopped_at_beacon_after_box_rate"] >= 0.95
    assert result["stopped_elsewhere_rate"] < 0.005
    assert control["stopped_at_beacon_after_box_rate"] < 0.8


@HEIGHTS
def test_detour_gives_the_same_bytes_in_a_run_and_inside_a_population_and_replays(height):
    metrics = run_batch(phonotaxis(BOX, height), fresh_seeds(0, 100)).score().metrics
    options = "--no-ros", "--set", BOX, "--set", height, "--seed", MEETS_BOX, "--out", "run"
    outcome = invoke("run", "phonotaxis", *options)
    assert "detour" in outcome["summary"]
    for name in "final_distance_m", "f_p", "efficiency", "met_box":
        assert outcome[name] == metrics[name][MEETS_BOX]
    assert invoke("replay", "run")["identical"]


@pytest.mark.parametrize("family", ["ctrnn", "kuramoto"])
def test_brain_of_any_family_is_held_in_a_population_as_in_an_episode(family):
    short = "--set", "evolution.generations=5", "--workers", 1
    brain = invoke("evolve", "phonotaxis", "--brain", family, *short)["brain"]
    room = "arena.walls=true", "limits.clearance_m=1.5", "duration_s=20"
    setup = configure("phonotaxis", None, room, brain=brain)
    episodes = [run_episode(setup, seed) for seed in range(6)]
    assert any(each.simulation.events for each in episodes)
    live = [each.task.state["body.x_m"].item() for each in episodes]
    assert run_batch(setup, range(6)).state["body.x_m"].tolist() == live


@HEIGHTS
@needs_mujoco
def test_robot_goes_round_a_box_in_mujoco(height):
    result = scores(phonotaxis(BOX, height, "physics=mujoco"), 8)
    assert result["met_box_rate"] > 0
    assert result["stopped_at_beacon_after_box_rate"] == 1


def test_reflex_reverses_only_as_the_gate_allows():
    def slowest_mps(*assignments):
        setup = phonotaxis(BOX, "task.box_height_m=0.1", *assignments)
        episode, speeds = setup.episode(RunContext(seed=MEETS_BOX)), []
        episode.listeners.append(lambda _, command: speeds.append(command.linear_mps))
        episode.run(setup.config.ticks)
        assert episode.simulation.events
        assert episode.task.outcome()["arrived"]
        return min(speeds)

    assert slowest_mps() < -0.1
    assert slowest_mps("limits.reverse_m=0") == 0


@pytest.mark.parametrize("seed", range(3))
def test_box_is_across_the_straight_way_and_the_lidar_finds_its_sides(seed):
    task = phonotaxis(BOX, "lidar.max_range_m=10", "lidar.forward_m=0").make_task(seed)
    readings, (goal, box) = task.sense(), task.handles()
    scan, centre = readings[SCAN_TOPIC], complex(box.x_m, box.y_m)
    assert abs((centre / complex(goal.x_m, goal.y_m)).imag) * np.hypot(goal.x_m, goal.y_m) <= 0.3
    (rays,) = np.nonzero(np.isfinite(scan.ranges_m))
    points = scan.ranges_m[rays] * np.exp(
        1j * (readings["odom"].heading_rad + scan.step_rad * rays)
    )
    inside = (points - centre) * np.exp(-1j * box.yaw_rad)
    assert len(rays) > 5
    assert np.maximum(abs(inside.real), abs(inside.imag)) == pytest.approx(0.3, abs=1e-4)


def test_box_can_be_dragged_but_not_onto_the_robot():
    task = phonotaxis(BOX).make_task(0)
    task.move("box", 0, -1, 0)
    task.move("box", 0.1, 0, 0)
    task.advance(STILL, halted=False)
    assert np.mean(task.outcome()["box_corners_m"], axis=0) == pytest.approx([0, -1], abs=1e-6)


def test_box_that_leaves_no_room_is_refused():
    with pytest.raises(UserError, match="start_distance_m to begin at"):
        phonotaxis("task.box_m=2")


def test_false_halt_is_called_a_failure():
    options = "--no-ros", "--no-record", "--set", "tuning.input_scale=0"
    assert invoke("run", "phonotaxis", *options)["summary"].startswith("Failed: the brain halted")


def trials_of(mode, *assignments):
    setup = configure("phonotaxis", None, assignments, makes_brain=True)
    fusion = Fusion.of(setup, setup.brain_file.header, mode)
    return fusion.start(brain_batch(setup), fresh_seeds(0, 2000)).task


def test_only_evolution_has_hard_trials_and_each_hardship_comes_at_its_share():
    state = trials_of("evolve").state
    for is_hard in (
        state["body.max_mps"] < 0.2,
        state["body.left_gain"] < 0.89,
        state["beacon.noise_m"] > 0.03,
        state["beacon.readings_per_tick"] < 0.2,
        state["beacon.height_m"] > 0,
    ):
        assert is_hard.mean() == pytest.approx(0.2, abs=0.03)
    assert trials_of("evaluate").state["beacon.noise_m"].max() <= 0.02


def test_disturbance_or_duration_that_the_user_gives_holds_in_every_trial_of_evolution():
    given = "disturbances.range_noise_m=0.01", "disturbances.wheel_gain=0.7", "duration_s=10"
    trials = trials_of("evolve", *given)
    assert trials.state["beacon.noise_m"] == pytest.approx(0.01)
    assert trials.state["body.left_gain"] == pytest.approx(0.7)
    assert list(trials.stages()) == [500]
