"""The preference experiment on fake robots."""

import math
from array import array

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image

from tests.support.avr import needs_simavr
from tests.support.pictures import Webcam
from tests.support.processes import BBD, Background, wait_until
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT
from tests.support.serial_bases import fake_base

LAMP_M = 1.2, 0.9


def from_robot(x_m, y_m, heading_rad):
    """Return where the lamp is, as ahead + left * 1j."""
    return (complex(*LAMP_M) - complex(x_m, y_m)) * np.exp(-1j * heading_rad)


@pytest.mark.realtime
def test_preference_agent_drives_a_base_to_a_red_lamp_by_its_camera():
    camera = Webcam(320)

    def build(node):
        robot = Robot(node, beacon_m=LAMP_M)
        pictures = node.create_publisher(Image, "camera/image_raw", qos_profile_sensor_data)

        def send():
            place_m = from_robot(robot.x_m, robot.y_m, robot.heading_rad)
            bgr = camera.see_red_lamp(place_m)[..., ::-1]
            size = {"height": len(bgr), "width": 320, "step": 960}
            pictures.publish(Image(**size, encoding="bgr8", data=array("B", bgr.tobytes())))

        node.create_timer(0.066, send)
        return robot

    command = *BBD, "run", "preference", "--robot", "turtlebot4", "--start", *LENIENT
    with spinning(build) as robot, Background(*command):
        robot.wait_to_move()
        wait_until(lambda: robot.distance_m < 0.4, "it reached the lamp")


@needs_simavr
@pytest.mark.realtime
def test_preference_agent_drives_the_arduino_to_a_lamp_by_its_light_sensors(tmp_path):
    def shine():
        place_m = from_robot(*board.pose)
        nearness = 1 / (1 + abs(place_m / 1.5) ** 2)
        facing = (math.cos(np.angle(place_m) - side * math.pi / 3) for side in (1, -1))
        board.set_lights(*(nearness * max(each, 0) for each in facing), 0, 0)
        return abs(place_m) < 0.4

    command = *BBD, "run", "preference", "--robot", "arduino", "--start", *LENIENT
    with fake_base("arduino", tmp_path) as board, Background(*command, "--address", board.address):
        wait_until(shine, "it reached the lamp", timeout_s=120)
