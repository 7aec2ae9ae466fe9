"""The profile for naoqi_driver2, against an rclpy node with its standard topics."""

import time

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from sensor_msgs.msg import Range

from bbd_controller.core.profile import load_profile
from tests.rig.faults import LENIENT, TIRELESS
from tests.rig.processes import BBD, Background, wait_until
from tests.rig.robot import Robot, spinning


def test_it_walks_only_through_onboard_and_its_sonars_block_and_stop_it():
    sonars_m = {"sonar/left": 5.0, "sonar/right": 5.0}

    def build(node):
        publishers = {topic: node.create_publisher(Range, topic, 10) for topic in sonars_m}

        def send():
            for topic, range_m in list(sonars_m.items()):
                publishers[topic].publish(Range(range=range_m))

        node.create_timer(0.1, send)
        return Robot(node, stamped=False, lidar=False)

    run = "run", "phonotaxis", "--robot", "nao_ros", *TIRELESS
    with spinning(build) as robot:
        assert load_profile("nao_ros").needs_onboard
        with Background(*BBD, "onboard", "--robot", "nao_ros", *LENIENT) as onboard:
            onboard.wait_for("Waiting: no brain has been heard")
            with Background(*BBD, *run):
                wait_until(lambda: robot.twist[0] > 0, "it walked forwards")
                sonars_m["sonar/left"] = 0.25
                robot.wait_for_reason("obstacle ahead: the sonar")
                blocked_s = time.monotonic() + 0.2
                wait_until(lambda: len(robot.moves_since(blocked_s)) > 20, "it turned")
                assert max(linear for _, linear, _ in robot.moves_since(blocked_s)) <= 0
                del sonars_m["sonar/right"]
                robot.wait_to_stop()
                robot.wait_for_reason("sonar/right is silent")
    assert max(abs(linear) for _, linear, _ in robot.commands) <= 0.0951
