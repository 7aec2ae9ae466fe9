"""`bbd onboard` and `bbd run --robot turtlebot3` as real processes, against an rclpy robot."""

import itertools
import math
import time

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from tests.ros.test_interventions import in_bag, outcome_of
from tests.support.processes import BBD, Background, bbd, wait_until
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT, NEVER_HALTS, stack

pytestmark = pytest.mark.realtime


def test_robot_stays_still_until_armed_and_obeys_stop_resume_and_obstacles(tmp_path):
    with stack(tmp_path, NEVER_HALTS[1:], LENIENT) as (robot, _, run):
        run.press_enter()  # Before the prompt, so it must not count.
        run.wait_for("Press Enter")
        time.sleep(1)
        assert len(robot.commands) > 10
        assert not robot.moves_since(0)
        run.press_enter()
        robot.wait_to_move()

        assert bbd("stop").returncode == 0
        stopped_s = robot.wait_to_stop()
        robot.wait_for_reason("stopped by the operator")
        time.sleep(0.5)
        assert not robot.moves_since(stopped_s)
        assert bbd("resume").returncode == 0
        robot.wait_to_move()

        robot.ranges_m = [0.2] * 360  # It blocks travel but not turning, and does not latch.
        robot.wait_for_reason("obstacle")
        blocked_s = time.monotonic() + 0.5
        wait_until(lambda: len(robot.moves_since(blocked_s)) > 10, "the robot turned")
        assert all(linear == 0 for _, linear, *_ in robot.moves_since(blocked_s))
        robot.ranges_m = [3.0] * 360
        wait_until(lambda: robot.twist[0] != 0, "the robot drove on")

        robot.silent.add("beacon/range")
        stopped_s = robot.wait_to_stop()
        refusal = bbd("resume", "--robot", "turtlebot3")
        assert refusal.returncode == 1
        assert "beacon/range has fallen silent" in refusal.stderr
        assert not robot.moves_since(stopped_s)
        run.process.terminate()
        run.exit_status()

    outcome = outcome_of(tmp_path)  # Only the operator's stop is an intervention.
    (stop,), (recorded,) = outcome["interventions"], in_bag(tmp_path)
    assert f"stopped by the operator from {stop['time_s']:.2f} s" in outcome["summary"]
    length_s = recorded["end_s"] - recorded["time_s"]
    assert stop["end_s"] - stop["time_s"] == pytest.approx(length_s, abs=0.5)


def test_plain_twist_base_reaches_the_beacon_through_irregular_scans(tmp_path):
    lengths = itertools.cycle([223, 360, 241, 1])
    untidy = [math.inf, math.nan, 0.0, 2.5]
    options = {"stamped": False, "beacon_m": (0.6, 0.5)}
    with stack(tmp_path, ["--start"], LENIENT, **options) as (robot, _, run):
        robot.ranges_m = lambda: (untidy * 90)[: next(lengths)]
        assert run.exit_status() == 0
        assert robot.distance_m < 0.3
        assert robot.twist == (0, 0, 0)
        assert np.all(np.abs(np.array(robot.commands)[:, 1:]) <= [0.22, 2.84, 0])
    outcome = outcome_of(tmp_path)
    assert outcome["halted"]
    assert outcome["faults"] == []
    assert outcome["last_range_m"] == pytest.approx(robot.distance_m, abs=0.01)
    assert outcome["ticks"] + outcome["overruns"] == pytest.approx(outcome["time_s"] * 50, rel=0.1)
    assert (tmp_path / "path.png").stat().st_size > 10_000


def test_robot_without_onboard_is_refused_and_sent_nothing(tmp_path):
    with spinning(Robot) as robot:
        refusal = bbd("run", "phonotaxis", "--robot", "turtlebot3", "--start")
        assert refusal.returncode == 2
        assert "bbd onboard --robot turtlebot3" in refusal.stderr.splitlines()[-1]
        assert robot.commands == []
    assert list(tmp_path.glob("runs/*")) == []


def test_missing_sensor_is_named_before_anything_moves():
    with spinning(Robot) as robot, Background(*BBD, "onboard", "--robot", "turtlebot3", *LENIENT):
        robot.silent.add("beacon/range")
        refusal = bbd("run", "phonotaxis", "--robot", "turtlebot3", "--start")
        assert refusal.returncode == 2
        assert "nothing has been heard on beacon/range" in refusal.stderr.splitlines()[-1]
        assert not robot.moves_since(0)


def test_onboard_without_a_robot_says_so():
    refusal = bbd("onboard", "--robot", "turtlebot3")
    assert refusal.returncode == 2
    assert "no robot subscribes to /cmd_vel" in refusal.stderr.splitlines()[-1]


def test_simulation_beside_a_robot_does_not_reach_it():
    with spinning(Robot) as robot:
        assert bbd("run", "phonotaxis", "--duration", 2).returncode == 0
        robot.wait_for_reason("beacon range")  # So the two did discover each other.
        assert robot.commands == []
