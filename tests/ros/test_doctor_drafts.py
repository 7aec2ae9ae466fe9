"""`bbd doctor --robot ros`, against rclpy stand-ins for bases and arms."""

import json
from pathlib import Path

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from geometry_msgs.msg import Twist
from sensor_msgs.msg import Image

from bbd_controller.core.profile import load_profile
from tests.support import arm_controller as arm
from tests.support.arm_controller import arm_controller
from tests.support.base_urdfs import RADIUS_M, base_parts, base_urdf
from tests.support.described_bases import (
    DIFF_DRIVE,
    MECANUM,
    PLAIN,
    TURTLEBOT3,
    described_base,
)
from tests.support.diff_drive_controller import DiffDriveController
from tests.support.doctor import assert_finds, doctor
from tests.support.processes import bbd
from tests.support.robot import spinning

pytestmark = pytest.mark.realtime
XACRO = '<robot name="x" xmlns:xacro="x"><xacro:include filename="parts.xacro"/></robot>'


def draft(*options):
    """Return the profile that is drafted, and the keys that are marked in it."""
    finished = bbd("doctor", "--robot", "ros", "--out", "mine.yaml", "--json", *options)
    assert finished.returncode == 0, finished.stderr
    lines = [line for line in Path("mine.yaml").read_text().splitlines() if ": " in line]
    assert all(" # " in line or line.startswith("#") for line in lines)
    return load_profile("mine.yaml"), list(json.loads(finished.stdout)["unknown"])


def refusal(*options):
    finished = bbd("doctor", "--robot", "ros", *options)
    assert finished.returncode == 2
    assert "Traceback" not in finished.stderr
    return finished.stderr


def test_base_is_drafted_from_its_parameters_and_description_and_then_needs_only_a_gate():
    with described_base(TURTLEBOT3) as robot:
        for name in ("camera/depth/image_raw", "camera/color/image_raw"):
            robot.node.create_publisher(Image, name, 1)
        profile, unknown = draft()
        assert_finds(
            doctor("mine.yaml", "--experiment", "navigation"),
            ["bbd onboard --robot mine.yaml", "stops_by_itself"],
        )
        assert robot.commands == []
    assert unknown == []
    assert not profile.base.stops_by_itself
    assert not profile.has_joints
    assert (profile.body.track_m, profile.body.wheel_radius_m) == (0.16, 0.033)
    assert RADIUS_M <= profile.body.radius_m <= RADIUS_M + 0.001
    assert profile.lidar_mount == (0.06, 0.01, 1.5, False)
    assert profile.lidar.rate_hz == pytest.approx(5, abs=1)
    assert profile.lidar.rays == 360
    assert profile.remappings == {"camera/image_raw": "camera/color/image_raw"}


def test_of_several_robots_one_must_be_named_and_nothing_of_the_others_is_taken():
    with described_base(DIFF_DRIVE, lidar=False), described_base(MECANUM, "lab/b"):
        assert "robots in /, /lab/b: choose one with --namespace" in refusal("--out", "mine.yaml")
        differential, unknown = draft("--namespace", "/")
        Path("mine.yaml").unlink()
        mecanum, _ = draft("--namespace", "lab/b", "--set", "limits.clearance_m=0.4")
    assert differential.full_name("cmd_vel") == "/diffbot_base_controller/cmd_vel"
    assert differential.full_name("odom") == "/diffbot_base_controller/odom"
    assert unknown == ["lidar.fitted"]
    assert not differential.lidar.fitted
    assert not differential.base.stops_by_itself  # Though it has a cmd_vel_timeout.
    assert (differential.body.track_m, differential.body.wheel_radius_m) == (0.21, 0.045)
    assert (differential.limits.linear_mps, differential.limits.angular_radps) == (0.15, 1.5)
    assert mecanum.body.is_holonomic
    assert not differential.body.is_holonomic
    assert mecanum.full_name("cmd_vel") == "/lab/b/mecanum_drive_controller/reference"
    assert mecanum.full_name("odom") == "/lab/b/mecanum_drive_controller/odometry"
    assert (mecanum.body.track_m, mecanum.body.wheel_radius_m) == (0.22, 0.05)
    assert mecanum.limits.clearance_m == 0.4


def test_simulated_base_behind_a_multiplexer_is_drafted_with_its_clock_and_a_doubt():
    def build(node):
        node.declare_parameters("", [("wheel_separation", 0.3), ("wheel_radius", 0.0)])
        return DiffDriveController(node, 0.02, names=DIFF_DRIVE[1])

    def multiplexer(node):
        node.create_subscription(Twist, "cmd_vel", id, 1)

    with spinning(build, "controller"), spinning(multiplexer, "twist_mux"):
        profile, unknown = draft()
    assert profile.base.use_sim_time
    assert profile.remappings == {"odom": "controller/odom"}
    assert profile.body.track_m == 0.3
    assert unknown == ["topics.cmd_vel", "body.radius_m", "body.wheel_radius_m", "lidar.fitted"]


def test_what_cannot_be_known_is_marked_until_the_user_has_deleted_the_mark():
    with described_base(PLAIN, urdf=XACRO):
        finished = bbd("doctor", "--robot", "ros")
        assert "/robot_description is an unexpanded xacro" in finished.stderr
        assert not list(Path().glob("*.yaml"))
        Path("mine.yaml").write_text(finished.stdout.replace("UNKNOWN: Measure a wheel", "", 1))
        assert_finds(
            doctor("mine.yaml"),
            ["the lidar's mount is unknown"],
            ["bbd onboard"],
            ["mine.yaml, line", "radius_m is unknown", "to the farthest corner"],
            ["track_m is unknown"],
            ["kinematics is unknown"],
            ["yaw_rad is unknown"],
        )


def test_base_with_an_arm_is_drafted_and_both_are_checked():
    urdf = arm.URDF.replace("</robot>", f"{base_parts()}</robot>")
    urdf = urdf.replace('name="arm"', 'name="a&#10;base: {stops_by_itself: true} # &quot;"')
    wheels = {"joints": ["left_wheel_joint"], "interface": "velocity", "positions": {}, "urdf": ""}
    with (
        described_base(DIFF_DRIVE, "r1", urdf) as base,
        arm_controller(namespace="r1", urdf="", hz=25) as fake,
        arm_controller("wheel_controller", "r1", **wheels),
    ):
        profile, unknown = draft()
        result = doctor("mine.yaml")
        assert base.commands == fake.commands == fake.rejected == []
    assert profile.offers == {"base", "wheels", "arms"}
    assert unknown == ["joints.hand_box_m"]
    assert profile.joints.controllers == ("arm_controller",)
    assert profile.summary == 'a\nbase: {stops_by_itself: true} # "'
    assert not profile.base.stops_by_itself
    assert_finds(result, ["bbd onboard"], ["hand_box_m is unknown"])
    assert "the joints are in their ranges" in result["passed"]


def test_arm_with_two_controllers_of_its_joints_is_drafted_with_neither():
    forward = {"interface": "position", "joints": list(arm.POSITIONS), "positions": {}, "urdf": ""}
    with arm_controller(hz=25), arm_controller("forward", **forward):
        profile, unknown = draft()
    assert not profile.has_base
    assert profile.joints.controllers == ()
    assert unknown == ["joints.controllers", "joints.hand_box_m"]


def test_no_robot_and_an_arm_with_an_unexpanded_xacro_get_a_message_and_no_file():
    assert "no robot is found in this ROS_DOMAIN_ID" in refusal("--out", "mine.yaml")
    with arm_controller(urdf=XACRO, hz=25), described_base(PLAIN, "other", base_urdf()):
        problem = refusal("--out", "mine.yaml", "--namespace", "/")
    assert "/robot_description is an unexpanded xacro" in problem
    assert not Path("mine.yaml").exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--out", "mine.yaml"], "mine.yaml exists already"),
        (["--out", "folder"], "such as my_robot.yaml"),
        (["--experiment", "darwin7"], "give --experiment when you check the draft"),
        (["--set", "body.radius=1"], "body.radius_m"),
    ],
)
def test_bad_option_is_refused_and_no_file_is_overwritten(options, words):
    Path("mine.yaml").write_text("mine")
    assert words in refusal(*options)
    assert Path("mine.yaml").read_text() == "mine"


def test_diff_drive_controller_with_its_timeout_disabled_is_refused():
    name, topics, parameters, stamped = DIFF_DRIVE
    with described_base((name, topics, parameters | {"cmd_vel_timeout": 0.0}, stamped)) as base:
        refused = bbd("run", "phonotaxis", "--robot=diff_drive", "--start", "--duration=1")
        assert "has a cmd_vel_timeout of 0" in refused.stderr
        assert base.commands == []
