"""The shipped robots, a user's own profile, and the nodes that each set-up gets."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import Twist
from bbd_controller.drivers.wheel_odometry import Odometer, wheel_speeds_mps
from bbd_controller.ros.graph import onboard_graph
from bbd_controller.runtime.configure import configure


def test_profile_that_says_nothing_of_its_base_gets_the_careful_answers():
    profile = load_profile("turtlebot3")
    assert "base:" not in (share_dir() / "config/robots/turtlebot3.yaml").read_text()
    assert (profile.needs_onboard, profile.lidar.fitted, profile.listens) == (True, True, False)


@pytest.mark.parametrize(
    ("robot", "assignments", "nodes"),
    [
        ("turtlebot3", [], ""),
        ("turtlebot4", ["beacon=microphone"], "hearing"),
        ("create2", ["devices.camera=0"], "driver camera"),
    ],
)
def test_robot_gets_the_nodes_for_what_it_has(robot, assignments, nodes):
    graph = onboard_graph(robot, load_profile(robot, assignments))
    assert list(graph.nodes) == ["safety_gate", "gate_guard", *nodes.split()]


@pytest.mark.parametrize(
    ("robot", "assignment", "message"),
    [
        ("turtlebot4", "base.address=/dev/ttyUSB0", "--address is for serial bases"),
        ("turtlebot4", "base.driver=create2", "needs a port"),
        ("turtlebot4", "base.driver=kobuki", "should be 'ros', 'create2', 'arduino' or 'nao'"),
        ("create2", "base.use_sim_time=true", "not for our own drivers"),
        ("diff_drive", "topics.cmd_vel=cmd vel", "topics.cmd_vel should be a topic's name"),
        ("diff_drive", "topics.scan=/sim/scan", "outside /sim"),
        ("turtlebot3", "devices.camera=0", "bbd onboard --set devices.camera"),
        ("turtlebot3", "limits.linear_mps=0.22", "bbd onboard --set limits.linear_mps"),
        ("turtlebot3", "topics.scan=front", "bbd onboard --set topics.scan"),
        ("sim", "base.address=/dev/ttyUSB0", "is for a real robot"),
        ("sim:create2", "devices.microphone=USB", "takes no real microphone"),
    ],
)
def test_mistake_is_named(robot, assignment, message):
    with pytest.raises(UserError, match=re.escape(message)):
        configure("phonotaxis", assignments=[assignment], robot=robot)


def test_lidars_mount_is_known_only_once_some_of_it_is_given():
    assert load_profile("create2", ["lidar.fitted=true"]).lidar_mount is None
    assert load_profile("create2", ["lidar.yaw_rad=3"]).lidar_mount == (0, 0, 3, False)
    assert load_profile("turtlebot4", ["lidar.mount_known=false"]).lidar_mount is None
    typed = configure("phonotaxis", assignments=["lidar.upside_down=true"], robot="diff_drive")
    assert typed.profile.lidar_mount == (0, 0, 0, True)
    assert configure("phonotaxis", robot="diff_drive").profile.lidar_mount is None


def test_base_with_no_time_out_may_be_driven_from_afar_only_if_that_is_allowed():
    assert not load_profile("turtlebot3", ["base.allow_no_timeout=true"]).needs_onboard


@given(st.floats(-0.3, 0.3), st.floats(0.2, 2), st.integers(1, 50))
def test_odometer_follows_a_circle_in_steps_of_any_size(linear_mps, angular_radps, steps):
    odometer, twist = Odometer(0.2), Twist(linear_mps, angular_radps)
    for _ in range(steps):
        odometer.roll(
            *((linear_mps + side * angular_radps) / steps for side in (-0.1, 0.1)), 1 / steps
        )
    radius_m = linear_mps / angular_radps
    pose = (
        radius_m * math.sin(angular_radps),
        radius_m * (1 - math.cos(angular_radps)),
        angular_radps,
    )
    assert odometer.odometry[:3] == pytest.approx(pose, abs=1e-9)
    assert odometer.odometry.twist == pytest.approx(twist, abs=1e-9)


@given(st.builds(Twist, st.floats(), st.floats()))
def test_driver_holds_anyones_command_to_the_limits(twist):
    robot = load_profile("create2")
    left_mps, right_mps = wheel_speeds_mps(twist, robot)
    assert abs(left_mps + right_mps) / 2 <= robot.limits.linear_mps + 1e-9
    assert abs(right_mps - left_mps) / robot.body.track_m <= robot.limits.angular_radps + 1e-9
