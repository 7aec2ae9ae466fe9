"""Whole runs on robots whose topics are unlike ours."""

import csv
import json
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

import numpy as np
from sensor_msgs.msg import CompressedImage, JointState

from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.messages import images
from bbd_controller.ros import messages
from tests.support.faults import LENIENT
from tests.support.processes import BBD, Background
from tests.support.robot import Robot, spinning

pytestmark = pytest.mark.realtime
OPTIONS = "--start", "--out", "run", *LENIENT


def repeat(node, topic, period_s, message):
    publisher = node.create_publisher(type(message), topic, 10)
    node.create_timer(period_s, lambda: publisher.publish(message))


def test_colour_is_seen_although_the_compressed_topic_is_grey():
    camera = load_profile("turtlebot4").full_name(IMAGE_TOPIC)

    def build(node):
        green = np.full((48, 64, 3), [25, 200, 25], np.uint8)
        images.write_compressed(grey := CompressedImage(), green[..., 1])
        repeat(node, camera, 0.1, messages.sensor(IMAGE_TOPIC, green, 0))
        repeat(node, f"{camera}/compressed", 0.1, grey)
        return Robot(node)

    command = *BBD, "run", "color_sequence", "--robot", "turtlebot4", *OPTIONS
    with spinning(build), Background(*command) as run:
        run.wait_for("Now green")


def test_arms_swing_beside_a_gripper_that_shares_joint_states():
    pytest.importorskip("qi", reason="qi has no wheel for this Python or CPU")
    from tests.support.nao import stand_in

    finger = JointState(name=["finger"], position=[0.1])
    with stand_in() as robot, spinning(lambda node: repeat(node, JOINTS_TOPIC, 0.01, finger)):
        on_nao = "--robot", "nao", "--address", robot.url, "--duration", 4
        with Background(*BBD, "run", "bimanual", *on_nao, *OPTIONS) as run:
            assert run.exit_status() == 0
    outcome = json.loads(Path("run/outcome.json").read_text())
    assert (outcome["completed"], outcome["faults"]) == (True, [])
    _, *rows = csv.reader(Path("run/trajectory.csv").read_text().splitlines())
    assert np.isfinite(np.array(rows, float)[:, :3]).all()
