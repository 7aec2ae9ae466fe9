"""Darwin VIII through the commands: in one process, on nodes, and on a base with a camera."""

import math
from array import array
from importlib.util import find_spec
from pathlib import Path

import cv2
import pytest

from tests.support.darwin import picture
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd, wait_until

needs_ros = pytest.mark.skipif(not find_spec("rclpy"), reason="ROS 2 is not installed")
SHORT = "--set", "protocol.lessons=1", "--set", "protocol.target=green_square", "--seed", 3


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    return invoke("run", "darwin8", "--no-ros", *SHORT, "--duration", 144, "--out", folder)


def test_run_replays_and_its_saved_subject_keeps_the_target(trained):
    assert trained["on_target"] > 0.8
    assert invoke("replay", trained["bag"])["identical"]
    assert not invoke("replay", trained["bag"], "--set", "tuning.reentry=false")["identical"]
    trials = "evaluate", "darwin8", "--trials", 4, "--brain", trained["subject"]
    assert invoke(*trials, "--set", "protocol.target=green_square")["success_rate"] == 1


def test_report_has_the_gaze_and_each_units_phase(trained):
    page = Path(invoke("analyze", trained["bag"])["report"]).read_text()
    for words in ("Where the gaze was", "phase as its hue", "46,592 units", "weights have changed"):
        assert words in page


@needs_ros
def test_nao_on_nodes_gives_the_same_bytes_as_in_one_process():
    command = "run", "darwin8", "--robot", "sim:nao", *SHORT, "--duration", 16
    assert bbd(*command, "--speed=max", "--out", "nodes").returncode == 0
    invoke(*command, "--no-ros", "--out", "plain")
    for file in ("trajectory.csv", "subject.npz"):
        assert Path("nodes", file).read_bytes() == Path("plain", file).read_bytes(), file


@needs_ros
@pytest.mark.realtime
def test_real_base_without_a_microphone_turns_to_the_target(trained):
    from rclpy.qos import qos_profile_sensor_data
    from sensor_msgs.msg import Image

    from tests.support.robot import Robot, spinning
    from tests.support.robot_run import LENIENT

    message = Image(height=120, width=160, encoding="rgb8", step=480)

    def hold_up(*kinds):
        message.data = array("B", cv2.resize(picture(*kinds), (160, 120)).tobytes())

    def start(node):
        camera = node.create_publisher(Image, "camera/image_raw", qos_profile_sensor_data)
        node.create_timer(0.05, lambda: camera.publish(message))
        return Robot(node)

    hold_up("green_square", "green_diamond")
    options = "--robot", "turtlebot4", "--brain", trained["subject"], "--start", *LENIENT
    with spinning(start) as robot, Background(*BBD, "run", "darwin8", *options) as run:
        robot.wait_to_move()
        wait_until(lambda: robot.twist[1] > 0.1, "it turned left")
        hold_up("red_square", "green_square")
        wait_until(lambda: robot.twist[1] < -0.1, "it turned right")
        hold_up()
        robot.wait_to_stop()
        run.process.terminate()
        run.exit_status()


@needs_ros
@pytest.mark.skipif(not find_spec("qi"), reason="qi has no wheel for this Python or CPU")
@pytest.mark.realtime
def test_nao_turns_its_head_to_what_it_sees_and_does_not_walk():
    from tests.support.nao import fake_nao, until
    from tests.support.robot_run import LENIENT

    def is_looking_at_it():
        angles_rad = robot.truth()["angles"]
        gaze_rad = angles_rad["HeadYaw"], angles_rad["HeadPitch"]
        return gaze_rad == pytest.approx((math.atan2(0.25, 0.7), -0.12), abs=0.05)

    with fake_nao() as robot:
        robot.show_balls([[0.7, 0.25, 0.12, [0.8, 0.1, 0.1], 0.6]])
        options = "--robot", "nao", "--address", robot.url, "--start", "--out", "run", *LENIENT
        with Background(*BBD, "run", "darwin8", *options) as run:
            wait_until(lambda: "ALMotion.setAngles" in robot.called(), "the head was commanded")
            until(is_looking_at_it, "the head turned to the ball")
            assert robot.truth()["pose"] == pytest.approx([0, 0, 0])
            run.process.terminate()
            run.exit_status()
    assert invoke("replay", "run")["identical"]
