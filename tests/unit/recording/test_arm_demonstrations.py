"""An arm's demonstrations, as its tools write them, give its joints or name what is wrong."""

import math
from pathlib import Path

import numpy as np
import pytest

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import JOINTS_TOPIC
from bbd_controller.messages.sensors import JOINTS as JOINT_STATE
from bbd_controller.recording.demonstrations.loading import read_demonstrations
from bbd_controller.recording.writer import BagWriter
from bbd_controller.runtime.configure import configure
from tests.support.arm_demonstrations import (
    ARM,
    JOINTS,
    demonstrated,
    write_arm,
    write_demonstration,
)

PICK = demonstrated()
ROLL = JOINTS.index("wrist_roll")
WHEEL = """<link name="wheel"/><joint name="left_wheel" type="continuous">
    <parent link="base_link"/><child link="wheel"/></joint></robot>"""


def read(*paths, robot=ARM, settings=()):
    """Return the demonstrations, and the warnings as one text."""
    config = configure("primitives", None, settings, f"sim:{robot}", makes_brain=True).config
    warnings = []
    return read_demonstrations(paths, config, warnings.append), "\n".join(warnings)


def renamed(name_of):
    return write_arm(
        *((f'"{j}" type', f'"{name_of(j)}" type') for j in JOINTS),
        ('joint="finger"', f'joint="{name_of("finger")}"'),
    )


@pytest.mark.parametrize(
    "form",
    [
        "{}.pos",
        "{} (rad)",
        "{}_position",
        "/joint_states/{}/position",
        "leader_{}.pos",
        "L/{} [rad]",
    ],
)
def test_headings_name_the_joints_however_a_tool_writes_them(form):
    headings = [form.format(name) for name in JOINTS]
    headings[-1] = headings[-1].replace("rad", "m")
    (demo,), _ = read(write_demonstration("a.csv", PICK[:, ::-1], headings[::-1], "Time [s]"))
    assert demo.joints == tuple(JOINTS)
    np.testing.assert_allclose(demo.values, PICK, atol=1e-6)


def test_plotjugglers_speeds_and_stamps_and_a_mimic_joint_are_passed_over():
    names = [*JOINTS, "other_finger"]
    headings = [
        f"/joint_states/{n}/{of}" for of in ("effort", "position", "velocity") for n in names
    ]
    table = np.c_[np.full((len(PICK), 7), np.nan), PICK, -PICK[:, -1], np.ones((len(PICK), 8))]
    (demo,), said = read(
        write_demonstration("a.csv", table, [*headings, "/joint_states/header/stamp"], "__time")
    )
    np.testing.assert_allclose(demo.values, PICK, atol=1e-6)
    assert "left out" not in said


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (lambda j: JOINTS.index(j) + 1, lambda j: str(JOINTS.index(j) + 1)),
        ("follower_{}".format, "leader_{}".format),
        ("follower_{}".format, str),
        (lambda j: "SLURBT"[JOINTS.index(j)],) * 2,
    ],
)
def test_joints_may_be_numbered_or_have_another_prefix(ours, theirs):
    (demo,), _ = read(write_demonstration("a.csv", PICK, map(theirs, JOINTS)), robot=renamed(ours))
    assert demo.joints == tuple(str(ours(name)) for name in JOINTS)
    np.testing.assert_allclose(demo.values, PICK, atol=1e-6)


def test_only_the_named_or_the_chosen_joints_are_taught():
    assert read(write_demonstration("a.csv", PICK[:, 1:3], JOINTS[1:3]))[0][0].joints == tuple(
        JOINTS[1:3]
    )
    (demo,), _ = read(write_demonstration("b.csv", PICK), settings=["taught_joints=[finger,elbow]"])
    np.testing.assert_allclose(demo.values, PICK[:, [5, 2]], atol=1e-6)
    with pytest.raises(UserError, match=r"only one of a.csv.*taught_joints=\[shoulder_lift,elbow]"):
        read(Path("a.csv"), Path("b.csv"))


def write_bag(name, by_topic):
    writer = BagWriter(Path(name), "/")
    for topic in by_topic:
        writer.add_topic(topic, JOINT_STATE.type_name)
    for tick in range(len(PICK)):
        for topic, (names, table) in by_topic.items():
            reading = dict(zip(names, table[tick].tolist(), strict=True))
            writer.write_reading(topic, JOINT_STATE, tick * 10**8, reading)
    writer.close()
    return Path(name)


def test_wheels_and_strange_joints_of_a_bag_are_left_out_and_named():
    names = [*JOINTS, "other_finger", "left_wheel", "head_pan"]
    table = np.c_[PICK, -PICK[:, -1], np.arange(len(PICK)), PICK[:, 0]]
    bag = write_bag("a", {JOINTS_TOPIC: (names, table)})
    (demo,), said = read(bag, robot=write_arm(("</robot>", WHEEL)))
    np.testing.assert_allclose(demo.values, PICK, atol=1e-6)
    assert said.endswith("head_pan, left_wheel")


def test_of_a_leader_and_a_follower_one_must_be_chosen():
    arms = {"leader": (JOINTS, PICK), "follower": (JOINTS, PICK / 2)}
    bag = write_bag("a", {f"{arm}/{JOINTS_TOPIC}": own for arm, own in arms.items()})
    with pytest.raises(UserError, match=r"--set demonstrations.prefix=/follower/joint_states/"):
        read(bag)
    (demo,), _ = read(bag, settings=["demonstrations.prefix=/leader"])
    np.testing.assert_allclose(demo.values, PICK, atol=1e-6)


def test_continuous_joint_is_unwrapped_and_all_takes_are_in_one_turn():
    turned = PICK.copy()
    for name, start_rad in (("a.csv", 3.0), ("b.csv", 3.2)):
        turned[:, ROLL] = (PICK[:, ROLL] + start_rad + math.pi) % math.tau - math.pi
        write_demonstration(name, turned)
    (first, second), _ = read(Path("a.csv"), Path("b.csv"))
    np.testing.assert_allclose(first.values[:, ROLL], PICK[:, ROLL] + 3.0, atol=1e-5)
    np.testing.assert_allclose(second.values[:, ROLL], PICK[:, ROLL] + 3.2, atol=1e-5)


def test_fast_take_is_slowed_along_its_own_path_and_the_limit_that_it_needs_is_named():
    path = write_demonstration("a.csv", PICK, dt_s=0.025)
    (demo,), said = read(path)
    assert "limits.joint_radps=1.3 and limits.joint_mps=0.057" in said
    assert abs(np.diff(demo.values, axis=0)).max() < 0.5 * 0.1 * 1.1
    assert np.linalg.norm(demo.values[:, None] - PICK, axis=2).min(axis=1).max() < 0.05
    (demo,), said = read(path, settings=["limits.joint_radps=1.3", "limits.joint_mps=0.057"])
    assert (len(demo.values), said) == (21, "")
    (demo,), said = read(path, settings=["demonstrations.slowed=false"])
    assert len(demo.values) == 21
    assert "The robot will lag" in said


WIDE = ('lower="-2.6" upper="2.6"', 'lower="-6.2832" upper="6.2832"')
SMALL_DEGREES = 5 * np.sin(np.arange(40) / 2)[:, None]
BAD = {
    "shoulder_pan is -22.9.* radians, not degrees": (np.degrees(PICK), JOINTS),
    "shoulder_pan turns by .* not degrees": (SMALL_DEGREES, ["shoulder_pan"]),
    "wrist_roll turns by .* not degrees": (np.degrees(PICK[:, [ROLL]]), ["wrist_roll"]),
    r"'elbow \(deg\)' should be in radians.* not degrees": (PICK[:, [2]], ["elbow (deg)"]),
    "'Elbow °' should be in radians": (PICK[:, [2]], ["Elbow °"]),
    "'finger_mm' should be in radians or metres": (PICK[:, [5]], ["finger_mm"]),
    "elbow is 1.6, outside its range of -1.5 to 1.3$": (PICK[:, [2]] + 1.5, ["elbow"]),
    "finger is 25.* in metres": (PICK[:, [5]] * 1000, ["finger"]),
    "unknown joint or column 'elbow_flex'.* 'elbow'": (PICK[:, :3], [*JOINTS[:2], "elbow_flex"]),
    "unknown joint or column 'my elbow'": (PICK[:, :3], [*JOINTS[:2], "my elbow"]),
    "unknown joint or column 'q0'": (PICK, [f"q{n}" for n in range(6)]),
    "it has none of shoulder_pan": (np.c_[-PICK[:, 5], PICK[:, 0]], ["other_finger", "elbow.vel"]),
}


@pytest.mark.parametrize("message", BAD)
def test_wrong_units_and_names_are_refused(message):
    with pytest.raises(UserError, match=f"a.csv.*{message}"):
        read(write_demonstration("a.csv", *BAD[message]), robot=write_arm(WIDE))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("joints.ranges={elbow: [0, 0.25]}", r"elbow goes from 0.1 to 0.3 rad, and joints.ranges"),
        ("joints.hand_box_m={z: [0.1, 1]}", r"the hand's z goes from 0.0\d+ .* joints.hand_box_m"),
    ],
)
def test_take_that_the_profile_forbids_is_refused_with_the_setting(setting, message):
    with pytest.raises(UserError, match=message):
        read(write_demonstration("a.csv", PICK), settings=[setting])
