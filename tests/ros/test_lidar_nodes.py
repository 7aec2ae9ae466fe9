"""A real robot's lidar, its description and its limits, through `bbd run` and `bbd doctor`."""

import math
import time
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from sensor_msgs.msg import Image

from tests.support.constant_brain import CONSTANT_BRAIN
from tests.support.helpers import write_video
from tests.support.processes import BBD, Background, bbd, wait_until
from tests.support.robot import Robot, spinning
from tests.support.robot_run import LENIENT

pytestmark = pytest.mark.realtime

RUN = "run", "phonotaxis", *CONSTANT_BRAIN, "--start", "--no-record"


def seeing(ranges_m=None, mount=None, **fields):
    def build(node):
        robot = Robot(node)
        robot.ranges_m, robot.scan_fields = ranges_m or robot.ranges_m, fields
        if mount:
            robot.describe(*mount)
        return robot

    return build


def wall(at_degrees):
    return [0.25 if abs(ray - at_degrees) < 10 else 3.0 for ray in range(360)]


def test_rear_facing_lidar_is_read_by_the_description_and_the_terminal_says_what_blocks():
    backwards = seeing(wall(180), ("0.05 0 0.1", "0 0 3.14159"))
    command = *BBD, *RUN, "--robot", "diff_drive", *LENIENT
    with spinning(backwards) as robot, Background(*command) as run:
        run.wait_for("Travel is blocked ahead: an obstacle is 0.15 m from the body")
        assert {linear for _, linear, *_ in robot.commands} == {0}
        robot.ranges_m = wall(0)
        wait_until(lambda: robot.twist[0] > 0, "it drove away from a wall behind")


def test_robot_does_not_start_before_the_first_scan_of_a_lidar_that_its_profile_lacks():
    command = *BBD, *RUN, "--robot", "diff_drive", *LENIENT
    with spinning(seeing(wall(0), ("0.05 0 0.1", "0 0 0"))) as robot:
        robot.silent.add("scan")
        with Background(*command) as run:
            wait_until(lambda: robot.commands, "the gate had found the robot")
            time.sleep(2)  # Long enough to have armed.
            robot.silent.clear()
            run.wait_for("Travel is blocked ahead")
            assert {linear for _, linear, *_ in robot.commands} == {0}


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (seeing([math.inf] * 360), "scan has no finite return"),
        (seeing(mount=("-0.04 0 0.1", "0 0 0")), "the lidar's mount is in doubt"),
    ],
    ids=["dead", "disagreeing"],
)
def test_robot_with_a_lidar_in_doubt_is_never_armed_and_the_doctor_says_why(build, message):
    with spinning(build) as robot:
        refusal = bbd(*RUN, "--robot", "turtlebot4", *LENIENT)
        assert (refusal.returncode, message in refusal.stderr) == (2, True), refusal.stderr
        assert not robot.moves_since(0)
        found = bbd("doctor", "--robot", "turtlebot4", *LENIENT)
        assert (found.returncode, message in found.stdout) == (1, True)


def test_doctor_names_an_unknown_mount_a_blind_sector_posts_and_an_obstacle():
    ranges_m = [0.1, 0.1, *[3.0] * 133, 0.25, *[3.0] * 134]
    with spinning(seeing(ranges_m, angle_min=-2.356, angle_increment=math.radians(1))):
        asked = "doctor", "--robot", "diff_drive", *LENIENT
        assert "PROBLEM  the lidar's mount is unknown" in bbd(*asked).stdout
        found = bbd(*asked, "--set", "lidar.yaw_rad=0").stdout
        assert "2 returns are inside body.radius_m" in found
        assert "blind sector behind" in found
        assert "PROBLEM  travel is blocked ahead, where an obstacle is 0.10 m" in found
        assert "blind sector ahead" in bbd(*asked, "--set", "lidar.yaw_rad=3.14").stdout


def test_limit_in_a_config_is_refused_if_the_gate_on_the_robot_would_pass_more():
    Path("slow.yaml").write_text("limits:\n  linear_mps: 0.22\n")
    faster = "--robot", "turtlebot3", "--set", "limits.linear_mps=0.26", *LENIENT
    with spinning(Robot) as robot, Background(*BBD, "onboard", *faster) as onboard:
        onboard.wait_for("no brain has been heard")
        refusal = bbd(*RUN, "--robot", "turtlebot3", "--config", "slow.yaml")
        assert refusal.returncode == 2
        assert "bbd onboard --set limits.linear_mps=0.22" in refusal.stderr
        assert not robot.moves_since(0)


def test_no_message_claims_a_stop_while_the_base_is_not_heard():
    with spinning(Robot) as robot, Background(*BBD, *RUN, "--robot", "turtlebot4", *LENIENT) as run:
        robot.wait_to_move()
        robot.silent.add("odom")
        time.sleep(0.1)
        refusal = bbd("stop", "--robot", "turtlebot4")
        assert (refusal.returncode, "MAY STILL BE MOVING" in refusal.stderr) == (1, True)
        run.wait_for("MAY STILL BE MOVING")
        assert "Stopped" not in run.output()
        robot.silent.clear()
        run.wait_for("Stopped: stopped by the operator")
        assert bbd("stop", "--robot", "turtlebot4").stdout == "Gate in /: stopped\n"


def test_turtlebot4_takes_its_own_camera_unless_it_is_given_another(tmp_path):
    write_video(tmp_path / "view.avi", frames=10, fps=10)
    asked = "run", "darwin7", "--robot", "turtlebot4", "--graph"
    with spinning(lambda node: node.create_publisher(Image, "oakd/rgb/preview/image_raw", 1)):
        assert '"camera/image_raw": "oakd/rgb/preview/image_raw"' in bbd(*asked).stdout
        assert '"remappings": {}' in bbd(*asked, "--camera", "view.avi").stdout
        with spinning(lambda node: node.create_publisher(Image, "camera/image_raw", 1), "added"):
            assert '"remappings": {}' in bbd(*asked).stdout
            assert ': "front"}' in bbd(*asked, "--set", "topics.camera=front").stdout
