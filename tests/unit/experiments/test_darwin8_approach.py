"""The reflex that drives Darwin VIII up to a shape and back."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import ODOMETRY_TOPIC, STILL, Odometry
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.darwin8.experiment import EXPERIMENT
from bbd_controller.runtime.configure import configure

CONFIG = configure("darwin8").config
AHEAD, NOTHING, START = (0, 0, 1), (0, 0, 0), Odometry(3.0, -2.0, 3.0, STILL)


def drive(gazes, config=CONFIG, on_robot=False, reported=lambda pose: pose, blocked_ticks=0):
    """Return the distances from the start, the last pose and the last command."""
    reflex, pose = EXPERIMENT.adapters(config, RunContext(on_robot=on_robot)).output, START
    gone_m = []
    for gaze in gazes:
        if reported:
            reflex.receive(ODOMETRY_TOPIC, reported(pose))
        twist, _ = reflex.adapt({"gaze": np.array(gaze, float)})
        linear_mps = min(twist.linear_mps, 0) if len(gone_m) < blocked_ticks else twist.linear_mps
        pose = pose.moved(twist.angular_radps * config.dt_s, linear_mps * config.dt_s)
        gone_m.append(math.dist(pose[:2], START[:2]))
    return np.array(gone_m), pose, twist


@pytest.mark.parametrize(
    ("robot", "typed", "farthest_m"),
    [
        ("sim", [], 0.5),
        ("turtlebot3", [], 0.5),
        ("turtlebot4", [], 0.1),
        ("diff_drive", [], 0.2),
        ("diff_drive", ["behaviour.approach_m=0.4"], 0.4),
        ("turtlebot3", ["behaviour.approach_m=0"], 0),
    ],
)
@pytest.mark.parametrize("reported", [None, lambda pose: pose])
def test_a_base_goes_as_far_as_is_safe_for_it_and_back(robot, typed, farthest_m, reported):
    config = configure("darwin8", None, typed, robot).config
    gone_m, _, twist = drive([AHEAD] * 200 + [NOTHING] * 80, config, robot != "sim", reported)
    assert (gone_m.max(), gone_m[-1], twist) == (
        pytest.approx(farthest_m, abs=1e-6),
        pytest.approx(0, abs=0.01),
        STILL,
    )


@given(st.lists(st.tuples(st.floats(-1, 1), st.booleans(), st.integers(1, 90)), max_size=8))
@settings(max_examples=30, deadline=None)
def test_wherever_it_looks_it_stays_near_its_start_and_then_rests_facing_as_it_began(looks):
    gazes = [(right, 0, sees) for right, sees, ticks in looks for _ in range(ticks)]
    gone_m, pose, twist = drive(gazes + [NOTHING] * 100)
    assert gone_m.max() < 0.51
    assert twist == STILL
    assert abs(math.remainder(pose.heading_rad - START.heading_rad, math.tau)) < 0.03


def test_a_blocked_base_does_not_back_away_past_its_start_and_goes_on_when_it_is_free():
    gazes = [(0.01, 0, 1), (-0.01, 0, 1)] * 300
    gone_m = drive(gazes, blocked_ticks=400)[0]
    assert (gone_m[:400].max(), gone_m.max()) == (0, pytest.approx(0.5, abs=0.01))


@pytest.mark.parametrize("fault", [(50, 50, 1), (-50, -50, 1), (math.nan, 0, 0)])
def test_odometry_that_jumps_and_sticks_does_not_keep_it_moving(fault):
    poses = iter([START] * 5 + [Odometry(*fault, STILL)] * 600)
    gone_m, _, twist = drive([AHEAD] * 300 + [NOTHING] * 100, reported=lambda _: next(poses))
    assert gone_m.max() < 0.51
    assert twist == STILL


def test_it_stops_short_of_a_shape_that_is_nearer_than_its_approach():
    near = ["shapes.distance_m=0.6", "behaviour.approach_m=1", "protocol.pause_s=0"]
    episode, gaps_m = configure("darwin8", None, near).episode(RunContext(seed=1)), []
    for _ in episode.follow(100):
        gaps_m.append(math.dist(episode.task.cards[0].centre_m, episode.task.camera[:3, 3]))
    assert 0.4 < min(gaps_m) < 0.57


@pytest.mark.parametrize("curve_rad_per_m", [-0.35, 0.35])
def test_unequal_wheels_do_not_move_its_track_sideways(curve_rad_per_m):
    reflex, pose = EXPERIMENT.adapters(CONFIG, RunContext()).output, Odometry(0, 0, 0, STILL)
    bearings_rad, aside_m = [0.0] * CONFIG.ticks_of(CONFIG.behaviour.delay_s), 0
    for _ in range(3000):
        reflex.receive(ODOMETRY_TOPIC, pose)
        bearings_rad.append(math.atan2(-pose.y_m, 1.15 - pose.x_m) - pose.heading_rad)
        right = -math.tan(bearings_rad.pop(0)) / CONFIG.camera.half_width
        twist, _ = reflex.adapt({"gaze": np.array([right, 0, 1])})
        step_m = twist.linear_mps * CONFIG.dt_s
        pose = pose.moved(twist.angular_radps * CONFIG.dt_s + curve_rad_per_m * step_m, step_m)
        aside_m = max(aside_m, abs(pose.y_m))
    assert aside_m < 0.12


@pytest.mark.parametrize("value", ["-1", "3", "far", "nan", "[1,2]"])
def test_a_bad_approach_is_refused(value):
    with pytest.raises(UserError, match=r"approach_m.* auto, or from 0 to 2"):
        configure("darwin8", None, [f"behaviour.approach_m={value}"])
