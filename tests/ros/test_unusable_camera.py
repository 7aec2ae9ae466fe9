"""A whole run on a robot whose camera is covered."""

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.ros import messages
from tests.support.camera_faults import COVERED, ROOM
from tests.support.processes import BBD, Background, bbd
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT

pytestmark = pytest.mark.realtime


def test_robot_arms_only_once_it_sees_and_stops_when_its_lens_stays_covered():
    shown = [COVERED]

    def build(node):
        robot = Robot(node)
        robot.add_sensor(IMAGE_TOPIC, 0.1, lambda: messages.sensor(IMAGE_TOPIC, shown[-1], 0))
        return robot

    options = "--robot", "turtlebot4", "--start", "--no-record"
    with spinning(build) as robot, Background(*BBD, "run", "preference", *options, *LENIENT) as run:
        run.wait_for("Waiting: camera/image_raw is black")
        assert not robot.moves_since(0)
        shown.append(ROOM)
        robot.wait_to_move()
        shown.append(COVERED)
        run.wait_for("Stopped: camera/image_raw is black: uncover the lens")
        robot.wait_to_stop()
        refusal = bbd("resume", "--robot", "turtlebot4")
        assert refusal.returncode == 1
        assert "is black" in refusal.stdout + refusal.stderr
