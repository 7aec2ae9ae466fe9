import math

import pytest

from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile
from bbd_controller.ros.arm_checks import check_controllers, check_positions, watched_joints
from bbd_controller.safety.controllers import Controller, checked

ARM = "shoulder_pan", "shoulder_lift", "elbow", "wrist_pitch", "wrist_roll"
ZERO = dict.fromkeys((*ARM, "finger"), 0.0)
USABLE = Controller("arm", "/arm/joint_trajectory", ARM, True)
VELOCITY = Controller("speeds", "/speeds/commands", ARM, False, "commands velocity, not position")


def arm(*changes):
    return load_profile(str(share_dir() / "examples" / "arm.yaml"), changes)


def assert_problem(findings, words):
    problems = [each.text for each in findings if not each.ok]
    assert [words in text for text in problems] == [True] * bool(words), problems


@pytest.mark.parametrize(
    ("found", "changes", "words"),
    [
        ([USABLE, VELOCITY], [], ""),
        ([VELOCITY], [], "speeds commands velocity"),
        ([USABLE, USABLE._replace(name="other")], [], "name the active one"),
        ([USABLE._replace(joints=("elbow_joint",))], [], "the nearest valid one is 'elbow'"),
        ([USABLE._replace(joints=("other_finger",))], [], "mimics finger"),
        ([USABLE], ["joints.controllers=[arm, hand]"], "hand of joints.controllers is no"),
    ],
)
def test_controller_that_the_gate_would_refuse_is_named(found, changes, words):
    profile = arm(*changes)
    found = [checked(each, profile.joint_model) for each in found]
    assert_problem(check_controllers(profile, found), words)


@pytest.mark.parametrize(
    ("positions", "changes", "words"),
    [
        (dict.fromkeys(ARM, 0.0), [], ""),
        (dict.fromkeys(ARM, 0.0), ["joints.hand_box_m={z: [0, 1]}"], "no position for finger"),
        ({f"ur_{name}": 0.0 for name in ZERO}, [], "it has ur_shoulder_pan"),
        (ZERO | {"elbow": math.nan}, [], "NaN or infinity for elbow"),
        (ZERO | {"elbow": 1.0}, ["joints.ranges={elbow: [-0.5, 0.5]}"], "move it inside"),
        (ZERO | {"shoulder_lift": 3.0, "elbow": 45.0}, [], "may be in degrees"),
        (ZERO, ["joints.hand_box_m={z: [0, 0.2]}"], "0.120 m outside joints.hand_box_m"),
    ],
)
def test_positions_that_the_gate_would_not_start_from_are_named(positions, changes, words):
    profile = arm(*changes)
    assert_problem(check_positions(profile, positions, watched_joints(profile, [USABLE])), words)
