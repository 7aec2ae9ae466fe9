"""A holonomic base: its brains, its simulation, and what a run keeps of it."""

import cmath
from pathlib import Path

import numpy as np
import pytest

import bbd_controller as bbd
from bbd_controller.analysis import robot_figures
from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.figures import Subject
from bbd_controller.analysis.tables import Arrays
from bbd_controller.core.brain import VELOCITY
from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import Twist
from bbd_controller.recording.bag import Bag
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.evolve import genome_of
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.settings import Conditions, WheelFaults
from bbd_controller.sim.urdf import describe
from bbd_controller.view.urdf_model import UrdfModel
from tests.support.crab import CRAB
from tests.support.own import invoke
from tests.support.trials import run_batch, run_episode

ROBOT = "sim:mecanum"
FACING_X = "task={furniture: 0, start_m: [0, 0], goal_m: [0, 1.5], start_heading_rad: 0}"


def evolved():
    sizes = {"generations": 6, "population": 16, "trials": 4, "validation_trials": 4}
    settings = {f"evolution.{key}": value for key, value in sizes.items()}
    bbd.evolve("navigation", "ctrnn", robot=ROBOT, settings=settings, seed=1).save("three.npz")
    return "three.npz"


def test_new_brain_has_three_outputs_and_goes_in_a_fusion_as_it_does_behind_the_gate():
    setup = configure("navigation", None, ["duration_s=40"], ROBOT, evolved())
    assert setup.brain_file.header.outputs == (VELOCITY,)
    state, blocked = run_batch(setup, seeds := range(6)).state, set()
    for seed in seeds:
        episode = run_episode(setup, seed, ticks=1)
        for _ in episode.follow(setup.config.ticks):
            blocked.add(episode.gate.reason)
        for name in ("x_m", "y_m", "path_m"):
            assert episode.task.state[f"score.{name}"].item() == state[f"score.{name}"][seed]
    assert blocked & {"obstacle to the left", "obstacle to the right"}
    assert configure("navigation", brain="three.npz").config.body.is_holonomic
    with pytest.raises(UserError, match=r"velocity\[3\].*body.kinematics holonomic"):
        bbd.run("navigation", brain="three.npz", robot="sim:turtlebot3")


def test_class_with_three_outputs_is_refused_on_two_wheels():
    with pytest.raises(UserError, match=r"has velocity.*--robot sim:mecanum"):
        configure("navigation", brain=CRAB).load(0)


@pytest.mark.parametrize(
    ("name", "brain", "output"),
    [
        ("phonotaxis", None, "motors"),
        ("preference", None, "motors"),
        ("intermittency", "intermittent", "motors"),
        ("phonotaxis", "kuramoto", "velocity"),
    ],
)
def test_papers_network_keeps_its_two_wheels_and_a_familys_does_not(name, brain, output):
    setup = configure(name, robot=ROBOT, brain=brain, makes_brain=True)
    assert {each.name for each in genome_of(setup).template.header.outputs} - {"halted"} == {output}


def test_brain_for_two_wheels_takes_the_same_path_as_on_a_differential_base():
    ends = []
    for kinematics in ("holonomic", "differential"):
        typed = [f"body.kinematics={kinematics}", "disturbances.wheel_gain=1"]
        ends.append(run_episode(configure("navigation", None, typed, ROBOT), 3).task.outcome())
    assert ends[0] == ends[1]
    assert ends[0]["arrived"]


def test_table_with_no_commands_gains_no_column():
    typed = "--set=body.kinematics=holonomic", "--duration=1", "--out=run"
    invoke("run", "rooms", "--no-ros", "--no-record", "--speed=max", *typed)
    assert "sideways" not in Path("run/trajectory.csv").read_text()


def test_body_follows_a_twist_along_its_circle():
    config = configure("navigation", None, ["rate_hz=200"], ROBOT).config
    body, twist = make_body(config, Conditions(), 0), Twist(0.1, 0.5, -0.15)
    for _ in range(400):
        body.drive(twist)
    assert body.place_m == pytest.approx((0.1 - 0.15j) * (cmath.exp(1j) - 1) / 0.5j, abs=1e-3)
    assert body.odometry.twist == pytest.approx(twist, abs=1e-6)


def test_weak_wheel_turns_a_base_that_travels_sideways():
    config, faults = (
        configure("navigation", robot=ROBOT).config,
        WheelFaults(wheel_lag_s=(0.1, 0.1), wheel_gain=(1, 1)),
    )
    body = make_body(config, Conditions(wheels=faults), 0)
    body.state.fill({"body": {"left_gain": 0.6}})  # The front one, which should turn backwards.
    for _ in range(30):
        body.drive(Twist(0, 0, 0.1))
    assert body.odometry.twist == pytest.approx((0.01, -0.02 / config.body.track_m, 0.09), abs=1e-6)


@pytest.mark.filterwarnings("ignore:.*Not replayed")  # `load` is not given the class.
def test_sideways_travel_reaches_the_trajectory_the_bag_and_its_report():
    options = [f"--set={each}" for each in (FACING_X, "disturbances.wheel_gain=1")]
    outcome = invoke(
        "run",
        "navigation",
        "--robot",
        ROBOT,
        "--brain",
        CRAB,
        "--no-ros",
        "--speed=max",
        "--out=run",
        *options,
    )
    run = bbd.load("run")
    assert outcome["arrived"]
    assert outcome["path_m"] == pytest.approx(1.25, abs=0.03)
    assert np.abs(run.trajectory["x_m"]).max() < 1e-6
    assert run.trajectory["command_sideways_mps"].max() == pytest.approx(0.22)
    for topic in ("brain/cmd_vel", "cmd_vel", "odom"):
        assert run.series[topic]["sideways_mps"].max() == pytest.approx(0.22)
    assert invoke("replay", "run", "--brain", CRAB)["identical"]
    summary = BagSummary(Bag(Path("run")), [arrays := Arrays(10_000)])
    (drawn,) = robot_figures.commands(Subject("", summary, arrays.series(), 1), (0, 6))
    left = next(axes for axes in drawn.figure.axes if axes.get_ylabel() == "left (m/s)")
    assert max(left.lines[-1].get_ydata()) == pytest.approx(0.22)


def test_action_is_forward_left_and_turn():
    pytest.importorskip("gymnasium")
    settings = {"task.furniture": 0, "task.start_heading_rad": 0, "disturbances.wheel_gain": 1}
    for action, twist in (([0, 0.5, 0], (0, 0, 0.11)), ([0.5, 0, -0.09], (0.11, -0.22, 0))):
        env = bbd.make_env(
            "navigation",
            robot=ROBOT,
            settings=settings | {"task.start_m": [0, 0], "task.start_distance_m": [2, 3]},
        )
        env.reset(seed=0)
        for _ in range(25):
            env.step(action)
        assert env.action_space.shape == (3,)
        assert env.task.body.odometry.twist == pytest.approx(twist, abs=1e-5)


def test_it_is_drawn_with_a_wheel_at_each_corner():
    model = UrdfModel(describe(load_profile("mecanum")))
    wheels = [s for name, s in model.solids(np.eye(4), {}).items() if "wheel" in name]
    places_m = sorted(each.pose[:2, 3].round(3).tolist() for each in wheels)
    assert places_m == [[-0.09, -0.09], [-0.09, 0.09], [0.09, -0.09], [0.09, 0.09]]


@pytest.mark.parametrize(
    ("robot", "why"), [("sim:nao", "on wheels"), ("create2", "driver cannot travel sideways")]
)
def test_base_that_cannot_be_sent_a_sideways_speed_is_not_taken_as_holonomic(robot, why):
    with pytest.raises(UserError, match=why):
        configure("phonotaxis", None, ["body.kinematics=holonomic"], robot)
