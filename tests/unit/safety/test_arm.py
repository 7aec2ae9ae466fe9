"""The gate's limits on an arm that a URDF describes."""

import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.core.config import changed
from bbd_controller.core.files import share_dir
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import STILL, Request
from bbd_controller.safety.controllers import Controller, checked
from bbd_controller.safety.gate import Gate
from bbd_controller.sim.arm import Servos
from tests.support.urdfs import joint_model, poses, urdfs

ARM = load_profile(str(share_dir() / "examples" / "arm.yaml"))
DT_S, PERIOD_NS = 0.025, 25_000_000


class Rig:
    """A gate between a test and an arm's servos."""

    def __init__(self, robot=ARM, positions=None):
        model = robot.joint_model
        self.gate, self.now_ns = Gate(robot, PERIOD_NS, True), 0
        self.servos = Servos(model, positions or model.rest, 0.05)

    def ask(self, targets, ticks=1, measure=dict):
        for _ in range(ticks):
            self.now_ns += PERIOD_NS
            self.gate.take_joints(measure(self.servos.positions), self.now_ns)
            self.gate.take_request(Request("a", self.now_ns, STILL, effectors=targets), self.now_ns)
            self.gate.decide(self.now_ns)
            self.servos.aim(self.gate.effectors)
            self.servos.advance(DT_S)
        return self.gate.effectors


@st.composite
def arms(draw):
    """Return a robot with narrowed ranges and a box, and a pose that is inside them."""
    model = joint_model(urdf := draw(urdfs()))
    pose, margins = draw(poses(model)), st.floats(0, 1)
    ranges = {
        name: [max(at - draw(margins) * by, -6), min(at + draw(margins) * by, 6)]
        for name, at in pose.items()
        for by in [model.joints[name].per_rad / 2]
        if abs(at) < 6 and model.joints[name].unit == "rad" and draw(st.booleans())
    }
    hands_m, room_m = model.hands_m(pose), st.floats(1e-4, 0.05)
    box_m = {
        axis: [low_m - draw(room_m), high_m + draw(room_m)]
        for axis, low_m, high_m in zip("xyz", hands_m.min(0), hands_m.max(0), strict=True)
    }
    limits = {"joint_radps": draw(st.floats(0.1, 5)), "approach_radps": draw(st.floats(0.1, 2))}
    joints = {"description": urdf, "ranges": ranges, "hand_box_m": box_m}
    return changed(ARM, {"joints": joints, "limits": limits}, ""), pose


@settings(max_examples=120)
@given(arms(), st.data())
def test_no_command_leaves_a_range_a_speed_limit_or_the_box(arm, data):
    robot, pose = arm
    model, parsed = robot.joint_model, robot.joint_model.kinematics.parsed
    rig, limits, narrowed = Rig(robot, pose), robot.limits, dict(robot.joints.ranges)
    rig.gate.set_controllers((Controller("all", "", tuple(pose), True),))
    outputs = st.floats(-7, 7) | st.floats(-1e29, 1e29) | st.floats()
    before = dict(pose)
    for _ in range(4):
        targets = data.draw(st.dictionaries(st.sampled_from(list(pose)), outputs, min_size=1))
        for _ in range(data.draw(st.integers(1, 25))):
            if not (command := rig.ask(targets)):
                continue
            assert command.keys() == pose.keys()
            lower_m, upper_m = np.transpose(model.box_m)
            assert ((lower_m <= (at_m := model.hands_m(command))) & (at_m <= upper_m)).all()
            # Against the URDF's own numbers, and for mimic joints too.
            for joint in parsed.joints:
                own = model.kinematics.joints[joint.name]
                now, was = (model.kinematics.position(own, each) for each in (command, before))
                if joint.type in ("revolute", "prismatic"):
                    assert joint.limit.lower - 1e-9 <= now <= joint.limit.upper + 1e-9
                lower, upper = narrowed.get(joint.name, (now, now))
                assert lower <= now <= upper
                speed = limits.joint_mps if joint.type == "prismatic" else limits.joint_radps
                speed = speed if joint.name in pose else math.inf
                speed = min(speed, joint.limit.velocity if joint.limit else speed)
                if rig.gate.armed and before:  # A hold is where the arm is, and moves nothing.
                    assert abs(now - was) <= speed * DT_S + 1e-9
            before = command if rig.gate.armed else {}
        if data.draw(st.booleans()):
            rig.gate.stop()
            before = {}
        elif not rig.gate.armed:
            rig.ask({})
            rig.gate.resume(rig.now_ns)


def test_hand_stops_at_the_box_while_other_joints_go_on_and_it_can_be_resumed_and_leave():
    robot = changed(ARM, {"joints.hand_box_m": {"z": [0.2, 1]}}, "")
    rig = Rig(robot)
    command = rig.ask({"shoulder_lift": 1.4, "shoulder_pan": 1.0}, 250)
    assert robot.joint_model.hands_m(command)[:, 2].min() == pytest.approx(0.201, abs=0.001)
    assert command["shoulder_pan"] == 1.0
    rig.gate.stop()
    rig.ask({}, 30)
    rig.servos.place({"shoulder_lift": command["shoulder_lift"] + 0.03})  # It has sagged.
    rig.ask({"shoulder_lift": 0.0})
    assert rig.gate.resume(rig.now_ns) == ""
    assert not robot.joint_model.outside_box_m(rig.servos.positions | rig.ask({"shoulder_lift": 0}))
    assert rig.ask({"shoulder_lift": 0.0}, 100)["shoulder_lift"] == 0


@pytest.mark.parametrize(
    ("changes", "measured", "reason"),
    [
        (
            {"joints.ranges": {"elbow": [0, 1]}},
            -0.2,
            "elbow is at -0.20, outside its range of 0 to",
        ),
        ({}, 45, "joint_states may be in degrees"),
        ({"joints.hand_box_m": {"z": [0.3, 1]}}, 1, "the hand is 0.2.* m outside"),
    ],
)
def test_arm_that_starts_outside_its_limits_is_sent_nothing(changes, measured, reason):
    rig = Rig(changed(ARM, changes, ""))
    assert rig.ask({"elbow": 0.5}, 3, lambda positions: positions | {"elbow": measured}) == {}
    assert re.search(reason, rig.gate.resume(rig.now_ns))


@pytest.mark.parametrize(
    ("name", "reason"),
    [("other_finger", "mimics finger"), ("tool_point", "is a fixed joint"), ("elbo", "'elbow'")],
)
def test_joint_that_cannot_be_commanded_is_refused_by_name(name, reason):
    rig = Rig()
    assert rig.ask({"elbow": 1.0, name: 0.0}) == {}
    assert name in rig.gate.reason
    assert reason in rig.gate.reason


def test_continuous_joint_takes_the_short_way_to_its_first_target_and_then_counts_turns():
    rig = Rig(positions=ARM.joint_model.rest | {"wrist_roll": 3.0})
    assert rig.ask({"wrist_roll": -3.0}, 200) == {"wrist_roll": pytest.approx(math.tau - 3)}
    assert rig.ask({"wrist_roll": 3.0}, 80)["wrist_roll"] > 4


def test_continuous_joint_that_is_reported_within_one_turn_is_held_without_a_jump():
    def wrapped(positions):
        return positions | {"wrist_roll": math.remainder(positions["wrist_roll"], math.tau)}

    rig = Rig(positions=ARM.joint_model.rest | {"wrist_roll": 3.0})
    assert rig.ask({"wrist_roll": 6.0}, 200, wrapped) == {"wrist_roll": pytest.approx(4.0)}
    rig.gate.stop()
    assert rig.ask({}, 1, wrapped) == {"wrist_roll": pytest.approx(4.0, abs=0.02)}


def test_commands_wait_for_late_joint_states_and_a_hold_ends_after_half_a_second():
    rig = Rig()
    before = rig.ask({"elbow": 1.0}, 10)["elbow"]
    assert rig.ask({"elbow": 1.0}, 15, lambda _: {})["elbow"] == pytest.approx(before + 0.02)
    rig.ask({"elbow": 1.0})
    rig.gate.stop()
    assert rig.ask({}, 20)
    assert rig.ask({}, 2) == {}


@pytest.mark.parametrize("name", ["elbow", "wrist_roll"])
def test_false_position_is_neither_held_nor_started_from(name):
    rig = Rig()
    before = rig.ask({name: 1.0}, 100)
    assert before[name] == pytest.approx(0.5)
    for _ in range(3):
        assert rig.ask({name: 1.0}, 1, lambda positions: positions | {name: 0.0}) == {}
        assert rig.gate.resume(rig.now_ns).startswith(f"{name} jumps in joint_states")
        assert rig.ask({name: 1.0}, 40) == {}
    rig.ask({name: 1.0}, 10)
    assert rig.gate.resume(rig.now_ns) == ""
    assert rig.ask({name: 1.0}) == pytest.approx(before, abs=0.006)


def test_approach_ends_when_a_target_passes_the_joint_but_not_when_it_jumps_over_it():
    rig = Rig()
    for target in (1.0, -1.0, 1.0, 0.03):
        before = rig.ask({"elbow": target})["elbow"]
    assert before == pytest.approx(2 * 0.2 * DT_S)
    assert rig.ask({"elbow": -0.02})["elbow"] == pytest.approx(0.2 * DT_S)
    assert rig.ask({"elbow": -1.0})["elbow"] == pytest.approx((0.2 - 0.5) * DT_S)


def test_controller_with_a_joint_that_the_urdf_lacks_is_not_used():
    rig, controller = Rig(), Controller("arm", "", ("elbow", "wrist_yaw"), True)
    rig.gate.set_controllers((checked(controller, ARM.joint_model),))
    assert rig.ask({"elbow": 1.0}) == {}
    assert rig.gate.reason.startswith("arm has a joint that the URDF does not offer")
    assert "wrist_yaw" in rig.gate.reason


def test_start_is_checked_for_the_joints_that_are_asked_for_and_not_for_all_that_are_declared():
    # The shoulder's lift could bring the hand into its box, but its pan cannot.
    rig = Rig(changed(ARM, {"joints.hand_box_m": {"z": [0.322, 1]}}, ""), ARM.joint_model.rest)
    rig.gate.take_joints(rig.servos.positions, 0)
    asked = {"shoulder_pan": 2.0}
    declared = "shoulder_pan", "shoulder_lift"
    rig.gate.take_request(Request("a", 0, STILL, effectors=asked, joints=declared), 0)
    rig.gate.decide(0)
    assert rig.gate.effectors == {}
    assert "outside joints.hand_box_m" in rig.gate.reason
