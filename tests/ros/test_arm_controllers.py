"""`bbd run` on an arm under ros2_control: what reaches its controller, and what is refused."""

import json
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from bbd_controller.core.signals import JOINTS_TOPIC
from tests.support.arm_controller import POSITIONS, PROFILE, arm_controller
from tests.support.processes import BBD, Background, bbd, wait_until
from tests.support.robot_run import LENIENT
from tests.support.swinging import JOINTS, SWINGING

pytestmark = pytest.mark.realtime


@contextmanager
def running(*options, robot=PROFILE):
    with Background(
        *BBD, "run", *SWINGING, "--robot", robot, "--out", "run", *LENIENT, *options
    ) as run:
        yield run


def wait_for_silence(arm):
    wait_until(lambda: time.monotonic() - arm.commands[-1][0] > 0.3, "the commands ended")


@pytest.mark.parametrize("interface", [None, "position"])
def test_arm_is_sent_nothing_until_armed_and_then_all_its_joints_slowly_and_a_hold(interface):
    with arm_controller(interface=interface) as arm, running() as run:
        run.wait_for("Press Enter")
        assert not arm.commands
        armed_s = time.monotonic()
        run.press_enter()
        arm.wait_to_move(0.15)
        assert bbd("stop", "--robot", PROFILE).returncode == 0
        wait_for_silence(arm)
        sent = list(arm.commands)
        # By time, since the controller's queue of one may drop a command.
        for sent_s, targets in sent[:20]:
            assert targets == pytest.approx(POSITIONS, abs=0.2 * (sent_s - armed_s + 0.025))
        for name in POSITIONS.keys() - JOINTS:
            assert {targets[name] for _, targets in sent} == {POSITIONS[name]}
        assert sent[-1][1] == pytest.approx(arm.positions, abs=1e-3)

        moved = {"elbow": 0.9, "wrist_pitch": -1.0}  # As by a teach pendant.
        arm.place(moved)
        time.sleep(0.3)
        wait_until(lambda: bbd("resume").returncode == 0, "it could be resumed")
        wait_until(lambda: len(arm.commands) > len(sent), "it was commanded again")
        assert {n: arm.commands[len(sent)][1][n] for n in moved} == pytest.approx(moved, abs=0.05)

        arm.stuck.add("elbow")
        arm.wait_for_reason("elbow does not follow its commands")
        wait_for_silence(arm)
        assert arm.commands[-1][1]["elbow"] == arm.positions["elbow"]
    assert arm.rejected == []
    assert json.loads(bbd("replay", "run", "--json", *SWINGING[1:]).stdout)["identical"]


def test_description_and_two_controllers_are_found_in_a_namespace_and_no_other_robot_moves():
    Path("mine.yaml").write_text("namespace: left\njoints: {urdf: robot_description}")
    first, second = ["shoulder_pan", "shoulder_lift"], ["wrist_pitch", "elbow"]
    with ExitStack() as exits:
        bystander, arm, other, unused = (
            exits.enter_context(arm_controller(name, namespace, **options))
            for name, namespace, options in [
                ("arm_controller", "", {}),
                ("shoulder", "left", {"joints": first}),
                ("forearm", "left", {"joints": second, "positions": {}, "interface": "position"}),
                ("gripper", "left", {"joints": ["finger"], "positions": {}}),
            ]
        )
        with running("--start", "--duration", 0.5, robot="mine.yaml") as run:
            assert run.exit_status() == 0
    table = np.genfromtxt("run/trajectory.csv", delimiter=",", names=True)
    assert table["shoulder_pan"][-1] == pytest.approx(arm.positions["shoulder_pan"], abs=0.01)
    assert (list(arm.commands[0][1]), list(other.commands[0][1])) == (first, second)
    assert bystander.commands == unused.commands == arm.rejected == other.rejected == []


def test_of_two_controllers_for_one_joint_only_the_named_one_is_driven():
    with arm_controller() as idle, arm_controller("forward", interface="position") as active:
        with running("--start") as run:
            assert run.exit_status() == 2
            assert "of arm_controller and forward: name the active one" in run.output()
        assert active.commands == []
        idle.silent.add(JOINTS_TOPIC)
        with running("--start", "--set", "joints.controllers=forward", "--out", "again"):
            active.wait_to_move()
    assert idle.commands == []


def test_gate_on_board_with_looser_limits_than_the_profile_of_the_run_is_refused():
    stricter = {
        "hand_box_m: {z: [0.1, 1]}}": "but the gate on the robot has no such limits",
        "}\nlimits: {joint_radps: 0.3}": "but the gate on the robot has 0.5",
        "}\nlimits: {joint_mps: 0.02}": "but the gate on the robot has 0.05",
    }
    with arm_controller() as arm, Background(*BBD, "onboard", "--robot", PROFILE) as onboard:
        onboard.wait_for("Waiting: no brain has been heard")
        for limits, complaint in stricter.items():
            Path("mine.yaml").write_text(
                f"joints: {{urdf: {PROFILE.with_suffix('.urdf')}, {limits}"
            )
            assert complaint in bbd("run", *SWINGING, "--robot", "mine.yaml", "--start").stderr
    assert arm.commands == []


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"interface": "velocity"}, "arm_controller commands velocity, not position"),
        (
            {"joints": [f"ur_{name}" for name in JOINTS]},
            "no controller has the joint elbow: arm_controller has ur_elbow, ur_shoulder_pan",
        ),
    ],
)
def test_controller_that_does_not_fit_is_named_and_sent_nothing(options, complaint):
    with arm_controller(**options) as arm, running("--start") as run:
        assert run.exit_status() == 2
        assert complaint in run.output()
    assert arm.commands == arm.rejected == []
