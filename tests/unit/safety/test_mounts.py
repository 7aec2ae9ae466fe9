"""Finding a lidar's mount from tf or a URDF, and checking it against the profile."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import LidarMount, Mount
from bbd_controller.messages import cdr, conversions
from bbd_controller.safety.mounts import (
    Joint,
    frames_of_transforms,
    frames_of_urdf,
    is_named_for,
    locate,
)
from bbd_controller.sim.urdf import describe
from tests.support.lidar import description

TURTLEBOT4 = load_profile("turtlebot4").lidar_mount


def by_urdf(text, frame="laser", in_profile=None):
    return locate(frame, {"/robot_description": frames_of_urdf(text)}, in_profile)


def transforms(*mounts):
    kind = "geometry_msgs/msg/TransformStamped"
    return frames_of_transforms(conversions.set_transform(cdr.blank(kind), m, 0) for m in mounts)


@given(st.tuples(*[st.floats(-3, 3)] * 3), st.floats(0.5, 2))
def test_chain_of_rotations_and_their_inverses_by_scipy_is_no_rotation(rpy_rad, length):
    there = Rotation.from_euler("xyz", rpy_rad)
    frames = {
        "arm": Joint("base_link", (0.0, 0.0, 0.0), rpy_rad),
        "laser": Joint("arm", there.inv().apply([0.1, 0.2, 0]), length * there.inv().as_quat()),
    }
    mount = locate("laser", {"tf": frames}, None).mount
    assert mount == pytest.approx(LidarMount(0.1, 0.2), abs=1e-9)


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(-3.1, 3.1), st.booleans())
def test_description_of_a_simulated_robot_gives_its_mount_back(forward_m, left_m, yaw_rad, flipped):
    mount = LidarMount(forward_m, left_m, yaw_rad, flipped)
    robot = load_profile("create2", [f"lidar.{k}={v}" for k, v in mount._asdict().items()])
    found = by_urdf(describe(robot), "base_scan", mount)
    assert (found.problem, found.source) == ("", "/robot_description")
    assert tuple(found.mount) == pytest.approx(mount, abs=1e-4)


def test_chain_of_transforms_is_followed_to_the_base_and_no_further():
    frames = transforms(
        Mount("map", "r1/base_link", (5, 5, 0), 1.0),
        Mount("r1/base_link", "/r1/tower", (0.1, 0, 0.2), math.pi / 2),
        Mount("r1/tower", "r1/laser", (0.05, 0, 0), pitch_rad=math.pi),
    )
    found = locate("/r1/laser", {"/tf_static": frames}, None).mount
    assert tuple(found) == pytest.approx((0.1, 0.05, -math.pi / 2, True))


def test_tf_comes_before_the_description_and_the_profile_serves_when_neither_has_the_frame():
    published = {
        "/tf_static": transforms(Mount("base_link", "laser", (0.1, 0, 0))),
        "/robot_description": frames_of_urdf(description("0.2 0 0")),
    }
    assert locate("laser", published, None).mount.forward_m == 0.1
    assert locate("other", published, TURTLEBOT4) == (TURTLEBOT4, "the profile", "")
    assert locate("", published, None) == (None, "", "")
    assert by_urdf(description("0.2 0 0"), "r1/laser").mount.forward_m == 0.2
    assert by_urdf("", "base_link").mount == LidarMount()


@pytest.mark.parametrize(
    ("xyz", "rpy", "problem"),
    [
        ("0.004 0 0.1", "0 0 1.5708", ""),  # The Lite.
        ("-0.04 0 0.1", "0 0.05 -4.71", ""),
        ("-0.04 0 0.1", "0 0 0", "at lidar.forward_m=-0.04 lidar.left_m=0 lidar.yaw_rad=0 "),
        ("-0.04 0 0.1", "3.1416 0 1.5708", "lidar.upside_down=true"),
        ("-0.04 0.1 0.1", "0 0 1.5708", "lidar.left_m=0.1"),
        ("-0.04 0 0.1", "0 0.7 1.5708", "tilted by 40 degrees"),
        ("nan 0 0", "0 0 0", "no valid pose"),
        ("0 0", "0 0 0", "no valid pose"),
    ],
)
def test_mount_that_is_in_doubt_is_a_problem(xyz, rpy, problem):
    found = by_urdf(description(xyz, rpy), in_profile=TURTLEBOT4)
    assert problem in found.problem
    assert (found.mount is None) == bool(problem) == bool(found.problem)


@pytest.mark.parametrize(
    "text",
    [
        "not XML",
        description("${x} 0 0"),
        description().replace('"lidar" type="fixed"', '"lidar" type="revolute"'),
        description().replace('<parent link="base_link"/>', '<parent link="laser"/>'),
    ],
)
def test_description_that_fixes_no_pose_leaves_the_mount_unknown(text):
    assert by_urdf(text) == (None, "", "")


def test_frame_is_a_robots_own_only_if_it_has_the_whole_name():
    assert all(is_named_for(frame, "/lab/r1") for frame in ("r1/laser", "/r1/laser", "r1_laser"))
    assert not any(is_named_for(frame, "/lab/r1") for frame in ("laser", "r10/laser", "rover1"))
    assert not is_named_for("laser", "/a")
    assert is_named_for("laser", "/")
