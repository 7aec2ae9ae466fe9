"""`bbd doctor` on an arm, against rclpy fakes of its controllers."""

import math
import time
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rosgraph_msgs.msg import Clock
from trajectory_msgs.msg import JointTrajectory

from tests.support.arm_controller import POSITIONS, PROFILE, URDF, arm_controller
from tests.support.doctor import assert_finds, doctor
from tests.support.robot import spinning, stamp

pytestmark = pytest.mark.realtime


def test_healthy_arm_is_asked_for_no_base_and_is_told_its_limits():
    narrower = "--set", "joints.ranges={elbow: [-1, 1]}", "--set", "joints.hand_box_m={z: [0.1, 1]}"

    def simulator(node):
        clock = node.create_publisher(Clock, "/clock", 1)
        node.create_timer(0.05, lambda: clock.publish(Clock(clock=stamp(time.time()))))

    with arm_controller(interface="position", hz=50) as arm, spinning(simulator):
        result = doctor(PROFILE, *narrower)
        assert arm.commands == arm.rejected == []
    assert_finds(result)
    text = "\n".join(result["passed"])
    assert "elbow may move from -1 to 1 rad, at 0.5 rad/s" in text
    assert "z 0.1 to 1 m" in text
    assert "the hand in its box" in text
    assert "the arm is simulated" in text
    assert not any(word in text for word in ("cmd_vel", "odom", "scan", "beacon"))


def test_simulated_arm_is_told_its_limits_and_its_missing_meshes():
    mesh = '<mesh filename="meshes/palm.stl"/>'
    Path("arm.urdf").write_text(URDF.replace('<box size="0.02 0.08 0.025"/>', mesh))
    Path("arm.yaml").write_text("joints: {urdf: arm.urdf}")
    passed = doctor("sim:arm.yaml")["passed"]
    assert "finger may move from 0 to 0.03 m, at 0.05 m/s (0.02 on its approach)" in passed
    assert passed[-1].endswith("not found: meshes/palm.stl")


def test_absent_arm_is_named():
    assert_finds(doctor(PROFILE), ["no controller in /"], ["nothing publishes /joint_states"])


def test_second_publisher_a_slow_joint_and_degrees_are_each_named():
    def other(node):
        node.create_publisher(JointTrajectory, "arm_controller/joint_trajectory", 1)

    degrees = {name: math.degrees(at) for name, at in POSITIONS.items() if name != "finger"}
    with (
        arm_controller(positions=degrees, hz=50),
        arm_controller("gripper", positions={"finger": 0.01}, urdf="", hz=4),
        spinning(other, "servo"),
    ):
        assert_finds(
            doctor(PROFILE),
            ["servo also publishes on /arm_controller/joint_trajectory"],
            ["/joint_states is slow"],
            ["wrist_pitch is at 17.19", "degrees"],
        )
