"""Navigation as real processes, against an rclpy robot whose odometry does not start at zero."""

import cmath
import math

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from tests.ros.test_interventions import outcome_of
from tests.support.own import invoke
from tests.support.processes import BBD, Background
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT

pytestmark = pytest.mark.realtime
RUN = (
    *BBD,
    "run",
    "navigation",
    "--robot=diff_drive",
    "--set=lidar.fitted=true",
    "--start",
    *LENIENT,
)


def far_from_zero(node):
    robot = Robot(node)
    robot.x_m, robot.y_m, robot.heading_rad = 30.0, -4.0, 2.0
    return robot


def test_robot_stops_at_a_goal_that_is_counted_from_its_start_and_the_bag_replays():
    ends = "--set=task={start_m: [20, 1], start_heading_rad: 1.5708, goal_m: [19.6, 1.7]}"
    goal_m = 30 - 4j + (0.7 + 0.4j) * cmath.rect(1, 2.0)
    with spinning(far_from_zero) as robot:
        robot.describe("0.03 0 0.1", "0 0 3.14159")
        with Background(*RUN, ends, "--out=run") as run:
            assert run.exit_status() == 0
        assert robot.twist == (0, 0, 0)
        assert 0.15 < abs(complex(robot.x_m, robot.y_m) - goal_m) < 0.26
    outcome = outcome_of("run")
    assert "Reached the goal" in outcome["summary"]
    assert math.dist(outcome["goal_m"], (goal_m.real, goal_m.imag)) < 0.001
    assert invoke("replay", "run")["identical"]


def test_robot_whose_lidar_has_no_known_mount_does_not_move():
    with spinning(far_from_zero) as robot, Background(*RUN, "--set=task.goal_m=[2,0]") as run:
        run.wait_for("has no known mount")
        assert not robot.moves_since(0)
