"""A whole run on a robot whose compressed camera topic has lost its colour."""

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

import numpy as np
from sensor_msgs.msg import CompressedImage

from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import images
from bbd_controller.ros import messages
from tests.support.processes import BBD, Background
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT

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
        run.wait_for("Now seeing green")
