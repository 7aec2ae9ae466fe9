"""`bbd doctor`, against rclpy fakes and fake serial bases."""

import math
import os
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CompressedImage, LaserScan, Range
from std_msgs.msg import Float32, String

from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import images
from bbd_controller.ros import messages
from tests.support.avr import needs_simavr
from tests.support.camera_faults import MONO, ROOM
from tests.support.doctor import assert_finds, doctor
from tests.support.helpers import write_video
from tests.support.processes import BBD, Background, bbd
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT
from tests.support.serial_bases import fake_base

pytestmark = pytest.mark.realtime


def test_healthy_robot_passes_and_is_sent_nothing_but_one_without_a_timeout_needs_onboard():
    with spinning(Robot) as robot:
        assert doctor("turtlebot4")["ok"]
        assert_finds(doctor("turtlebot3"), ["bbd onboard --robot turtlebot3"])
        assert robot.commands == []
        with Background(*BBD, "onboard", "--robot", "turtlebot3") as onboard:
            onboard.wait_for("no brain has been heard")
            assert doctor("turtlebot3")["ok"]


def test_wrong_types_a_silent_topic_a_slow_one_and_a_second_publisher_are_each_named():
    def teleop(node):
        node.create_publisher(TwistStamped, "cmd_vel", 1)

    def muddled(node):
        node.create_subscription(String, "cmd_vel", id, 1)
        node.create_publisher(Float32, "odom", 1)
        node.create_publisher(LaserScan, "scan", 1)
        ranges = node.create_publisher(Range, "beacon/range", 1)
        node.create_timer(0.3, lambda: ranges.publish(Range(range=1.0)))

    with spinning(muddled), spinning(teleop, "teleop"):
        assert_finds(
            doctor("turtlebot4"),
            ["/cmd_vel has a std_msgs/msg/String subscriber", "TwistStamped"],
            ["teleop also publishes on /cmd_vel"],
            ["/odom is a std_msgs/msg/Float32", "nav_msgs/msg/Odometry"],
            ["/scan is silent"],
            ["/beacon/range is slow", "20 Hz"],
        )


def test_topics_under_other_names_are_suggested_and_useless_readings_are_named():
    def elsewhere(node):
        robot = Robot(node, names={"cmd_vel": "/r1/cmd_vel", "odom": "/r1/odom"})
        robot.range_fault, robot.ranges_m = math.nan, [math.nan] * 360
        node.create_publisher(Odometry, "/sim/odom", 1)

    with spinning(elsewhere):
        assert_finds(
            doctor("turtlebot4"),
            ["nothing subscribes to /cmd_vel", "if /r1/cmd_vel is meant"],
            ["nothing publishes /odom", "if /r1/odom is meant", "topics.odom"],
            ["/scan has no valid range"],
            ["/beacon/range carries NaN"],
        )


def test_camera_topic_is_judged_and_drawn_by_the_pictures_that_a_run_would_take():
    shown = [ROOM]

    def build(node):
        robot = Robot(node)
        robot.add_sensor(IMAGE_TOPIC, 0.1, lambda: messages.sensor(IMAGE_TOPIC, shown[-1], 0))
        images.write_compressed(grey := CompressedImage(), ROOM[..., 0])
        compressed = node.create_publisher(CompressedImage, f"{IMAGE_TOPIC}/compressed", 1)
        node.create_timer(0.1, lambda: compressed.publish(grey))

    with spinning(build):
        good = doctor("turtlebot4", "--experiment", "color_sequence", *LENIENT)
        shown.append(MONO)
        bad = doctor("turtlebot4", "--experiment", "color_sequence", *LENIENT)
    assert_finds(good)
    assert_finds(bad, ["/camera/image_raw is grey"])
    assert len({Path(each["picture"]).read_bytes() for each in (good, bad)}) == 2


def test_missing_port_microphone_and_camera_are_all_named_at_once():
    options = "--address", "ttyNONE", "--microphone", "none.wav", "--camera", "none.mp4"
    assert_finds(doctor("arduino", *options), ["no port ttyNONE"], ["none.wav"], ["none.mp4"])


def test_port_with_nothing_on_it_and_a_beacon_of_the_other_kind_are_named():
    assert bbd("beacon", "tone.wav", "--signal", "tone", "--duration", 20).returncode == 0
    ours, theirs = os.openpty()
    result = doctor("create2", "--address", os.ttyname(theirs), "--microphone", "tone.wav")
    os.close(ours), os.close(theirs)
    assert_finds(result, ["does not answer"], ["the beacon is not heard", "chirp"])


@pytest.mark.parametrize("robot", ["create2", pytest.param("arduino", marks=needs_simavr)])
def test_serial_base_microphone_and_camera_are_checked_without_a_move(robot, tmp_path):
    assert bbd("beacon", "chirp.wav", "--duration", 20).returncode == 0
    write_video(tmp_path / "view.avi", frames=20, fps=10)
    with fake_base(robot, tmp_path) as base:
        base.press(False, True)
        devices = "--address", base.address, "--microphone", "chirp.wav", "--camera", "view.avi"
        result = doctor(robot, *devices)
        assert tuple(base.pose) == (0, 0, 0)
    assert_finds(result, ["a bumper reads as pressed"])
    assert [text.split()[1] for text in result["passed"]] == ["base", "beacon", "camera"]
