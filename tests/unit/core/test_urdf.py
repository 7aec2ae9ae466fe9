"""Profiles with a URDF: what is read from it, and what is named as wrong."""

import math
from pathlib import Path

import pytest

from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile, namespace_of
from bbd_controller.runtime.configure import configure
from tests.support.swinging import SWINGING

URDF = (share_dir() / "examples" / "arm.urdf").read_text()
CAPSULE = '<visual><geometry><capsule radius="1" length="1"/></geometry></visual>'
ELBOW = '<limit lower="-1.5" upper="1.3" velocity="3" effort="5"/>'


def profile(urdf=URDF, more="", *assignments):
    Path("lab").mkdir(exist_ok=True)
    Path("lab/arm.urdf").write_bytes(urdf if isinstance(urdf, bytes) else urdf.encode())
    Path("lab/arm.yaml").write_text(f"joints:\n  urdf: arm.urdf\n{more}")
    return load_profile("lab/arm.yaml", assignments)


def test_urdf_alone_is_a_slow_arm_without_a_base():
    arm = profile()
    assert arm.offers == {"arms"}
    assert not any([arm.needs_onboard, arm.needs_odometry, arm.lidar.fitted])
    joints = arm.joint_model.joints
    assert joints["elbow"] == (-1.5, 1.3, 3, "revolute")
    assert joints["wrist_roll"] == (-math.inf, math.inf, 4, "continuous")
    assert "other_finger mimics finger" in arm.joint_model.why_not("other_finger")
    assert [arm.joint_speed(name) for name in ("elbow", "finger")] == [0.5, 0.05]
    assert arm.joint_model.hands_m({})[-1] == pytest.approx([0.305, 0, 0.32])


def test_stricter_of_the_urdf_its_soft_limits_its_mimics_and_the_profile_holds():
    soft = '<safety_controller k_velocity="2" soft_lower_limit="-1.4" soft_upper_limit="2"/>'
    urdf = URDF.replace(ELBOW, ELBOW + soft).replace('lower="-0.03"', 'lower="-0.02"')
    more = "  ranges: {elbow: [-3, 1], wrist_roll: [-1, 1]}\nlimits: {joint_radps: 3.5}"
    arm = profile(urdf, more, "joints.ranges={shoulder_pan: [0, 0.5]}")
    ranges = {name: joint[:2] for name, joint in arm.joint_model.joints.items()}
    assert (ranges["elbow"], ranges["finger"]) == ((-1.4, 1), (0, 0.02))
    assert (ranges["wrist_roll"], ranges["shoulder_pan"]) == ((-1, 1), (0, 0.5))
    assert [arm.joint_speed(name) for name in ("elbow", "wrist_pitch")] == [3, 3.5]
    assert changed(arm, {}, "") == arm


def test_setting_one_side_of_the_box_keeps_the_others_of_the_profile():
    profile(URDF, "  hand_box_m: {z: [0.1, 0.5]}")
    given = ["joints.hand_box_m={x: [0, 0.2]}"]
    model = configure(SWINGING[0], None, given, "sim:lab/arm.yaml", SWINGING[2]).config.joint_model
    assert (model.box_m[0], model.box_m[2]) == ((0, 0.2), (0.1, 0.5))
    assert model.outside_box_m({}) > 0.1
    assert model.outside_box_m(model.rest) == 0


@pytest.mark.parametrize(
    "saved",
    [
        URDF.encode("utf-8-sig"),
        URDF.encode("utf-16"),
        ("\n  " + URDF.replace("\n", "\r\n")).encode(),
        URDF.replace('name="arm"', 'name="arm" xmlns="http://www.ros.org"').encode(),
        URDF.replace("<!-- A", "<!-- Made from ${arm} by <xacro:include>. A").encode(),
        URDF.replace("</robot>", "<transmission/><ros2_control/><gazebo/></robot>").encode(),
        URDF.replace('"tool"/>\n\n', f'"tool">{CAPSULE}</link>').encode(),
    ],
    ids=["BOM", "UTF-16", "CRLF", "namespace", "comment", "other tags", "other shapes"],
)
def test_urdf_as_tools_save_it_gives_the_same_arm(saved, capfd):
    assert profile(saved).joints.description == profile().joints.description
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('upper="1.3"', 'upper="${pi/2}"', "arm.urdf is an unexpanded xacro"),
        ("</robot>", '<xacro:include filename="a"/></robot>', "arm.urdf is an unexpanded xacro"),
        ("</robot>", "", "arm.urdf is not a URDF: .*line"),
        (ELBOW, "", "arm.urdf: joint elbow has no limits"),
        ('lower="-1.5" upper="1.3"', 'lower="0" upper="0"', "joint elbow has no limits"),
        ('lower="-1.5" upper="1.3"', 'lower="-90" upper="75"', "elbow .* looks like degrees"),
        ('lower="-1.5" upper="1.3"', 'lower="1.5" upper="1.3"', "limits of joint elbow are"),
        ('upper="1.3"', 'upper="nan"', "limits of joint elbow are"),
        ('upper="1.3"', 'upper="1,3"', "joint elbow: .*1,3"),
        ('type="continuous"', 'type="floating"', "joint wrist_roll is floating"),
        ('axis xyz="1 0 0"', 'axis xyz="0 0 0"', "axis of joint wrist_roll"),
        ('axis xyz="1 0 0"', 'axis xyz="1 0"', "joint wrist_roll: Invalid vector length"),
        ('xyz="0.18 0 0"', 'xyz="inf 0 0"', "origin is not finite"),
        ('mimic joint="finger"', 'mimic joint="thumb"', "other_finger mimics thumb"),
        ('mimic joint="finger"', 'mimic joint="other_finger"', "other_finger mimics other_finger"),
        ('multiplier="-1"', 'multiplier="1"', "mimic joint other_finger leave finger no range"),
        ('<parent link="turret"/>', '<parent link="turet"/>', "names the link turet"),
        ('<parent link="turret"/>', '<parent link="palm"/>', "is part of a loop"),
        ('<link name="tool"/>', '<link name="tool"/><link name="x"/>', "one root link"),
        ('name="elbow"', 'name="=a,b"', "joint '=a,b' should be named with letters"),
        ('name="wrist_pitch"', 'name="elbow"', "two joints named elbow"),
    ],
)
def test_flaw_of_a_urdf_is_named(old, new, complaint):
    assert old in URDF
    with pytest.raises(UserError, match=complaint):
        profile(URDF.replace(old, new))


def test_profile_gives_the_range_that_a_urdf_lacks():
    arm = profile(URDF.replace(ELBOW, ""), "  ranges: {elbow: [-1, 1]}")
    assert arm.joint_model.joints["elbow"][:2] == (-1, 1)


@pytest.mark.parametrize(
    ("more", "complaint"),
    [
        ("ranges: {elbow: [-45, 45]}", "in radians, not degrees"),
        ("ranges: {wrist_roll: [-90, 90]}", "in radians, not degrees"),
        ("ranges: {finger: [0, 20]}", "in metres"),
        ("ranges: {elbow: [2, 3]}", "outside its -1.5 to 1.3"),
        ("ranges: {elbow: [1, -1]}", "low end first"),
        ("ranges: {elbow: 1}", r"a \[lower, upper\] for each joint"),
        ("ranges: {elbo: [0, 1]}", "nearest valid one is 'elbow'"),
        ("ranges: {other_finger: [0, 1]}", "other_finger mimics finger"),
        ("hand: tol", "nearest valid one is 'tool'"),
        ("hand_box_m: [0, 1]", "for x, y or z"),
        ("hand_box_m: {z: [50, 600]}", "in metres"),
        ("model: nao", "a NAO has a URDF of its own"),
    ],
)
def test_flaw_of_a_profile_is_named(more, complaint):
    with pytest.raises(UserError, match=complaint):
        profile(URDF, f"  {more}")


def test_simulation_refuses_a_box_that_the_hand_cannot_reach():
    model = profile(URDF, "  hand_box_m: {z: [1, 2]}").joint_model
    with pytest.raises(UserError, match="no pose was found"):
        _ = model.rest


def test_stop_finds_the_namespace_of_a_profile_whose_urdf_is_gone():
    Path("arm.yaml").write_text("namespace: left\njoints: {urdf: gone.urdf}")
    assert namespace_of("arm.yaml") == "/left"
