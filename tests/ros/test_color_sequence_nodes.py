"""The colour sequence as real processes, on a base with a camera of its own."""

import cmath
from array import array

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from bbd_controller.runtime.configure import configure
from tests.support.own import invoke
from tests.support.pictures import Webcam
from tests.support.processes import BBD, Background
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT

CAN_M = 0.9, 0.6


class Camera:
    """Sees a green can on the floor; but first, until `is_showing` ends, one held close."""

    def __init__(self, node, robot):
        self._robot, self.is_showing = robot, True
        self._mount = configure("color_sequence", robot="sim:turtlebot4").config.camera
        self._camera = Webcam(320, 1.08, self._mount.tilt_rad)
        self._publisher = node.create_publisher(Image, "camera/image_raw", qos_profile_sensor_data)
        node.create_timer(0.1, self._send)

    def _send(self):
        robot = self._robot
        place_m = (complex(*CAN_M) - complex(robot.x_m, robot.y_m)) / cmath.rect(
            1, robot.heading_rad
        )
        place_m = 0.22 + 0j if self.is_showing else place_m - self._mount.forward_m
        bgr = self._camera.see_green_can(place_m)[..., ::-1]
        size = {"height": 240, "width": 320, "step": 960}
        self._publisher.publish(Image(**size, encoding="bgr8", data=array("B", bgr.tobytes())))


@pytest.mark.realtime
def test_base_is_shown_a_colour_drives_to_it_and_halts():
    def build(node):
        return (robot := Robot(node, beacon_m=CAN_M)), Camera(node, robot)

    options = "--robot", "turtlebot4", "--start", "--out", "run", *LENIENT
    with (
        spinning(build) as (robot, camera),
        Background(*BBD, "run", "color_sequence", *options) as run,
    ):
        run.wait_for("Now seeing green")
        assert robot.twist == (0, 0, 0)
        camera.is_showing = False
        run.wait_for("Reached 1 of them")
        assert run.exit_status() == 0
        assert 0.2 < robot.distance_m < 0.5
    assert invoke("replay", "run")["identical"]
