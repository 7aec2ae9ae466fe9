"""`bbd tutor`, `train`, `run` and `replay` on an arm under ros2_control."""

import json
import time
from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

from tests.support.arm_controller import POSITIONS, PROFILE, arm_controller
from tests.support.arm_demonstrations import write_demonstration
from tests.support.own import invoke
from tests.support.processes import BBD, Background, bbd
from tests.support.robot_run import LENIENT

pytestmark = pytest.mark.realtime


def test_arm_performs_one_of_three_takes_and_its_bag_replays():
    start = np.array([*POSITIONS.values()]) + np.array([0.2, 0, -0.2, 0, 0, 0.005])
    bump = np.pad(np.sin(np.linspace(0, np.pi, 25)) ** 2, 3)
    for name, joint in (("pan", 0), ("lift", 1), ("bend", 2)):
        write_demonstration(f"{name}.csv", start + 0.3 * np.outer(bump, np.eye(6)[joint]))
    invoke("train", "primitives", "--robot", PROFILE, *Path().glob("*.csv"), "--out", "mine")
    given = "--brain", "mine/brain.npz", "--set", "tuning.intention=lift", "--duration", 7
    with arm_controller() as arm:
        ran = bbd(
            "run", "primitives", "--robot", PROFILE, *given, "--start", "--out", "run", *LENIENT
        )
        assert ran.returncode == 0, ran.stderr
    assert arm.rejected == []
    moved = np.loadtxt("run/trajectory.csv", delimiter=",", skiprows=1)[:, 1:] - start
    assert moved[:, 1].max() == pytest.approx(0.3, abs=0.05)
    np.testing.assert_allclose(moved[moved[:, 1].argmax() :, [0, 2, 3, 4]], 0, atol=0.04)
    np.testing.assert_allclose(moved[-1], 0, atol=0.04)
    assert invoke("replay", "run")["identical"]


def test_tutor_records_a_leader_with_other_names_and_commands_nothing():
    positions = {f"leader_{name}": at for name, at in POSITIONS.items()}
    with (
        arm_controller(namespace="leader", positions=positions) as leader,
        Background(*BBD, "tutor", "lesson", "--robot", PROFILE, "--namespace", "leader") as tutor,
    ):
        tutor.wait_for("Enter records")
        tutor.press_enter()
        tutor.wait_for("Recording")
        topics = leader.node.get_topic_names_and_types()
        for step in range(30):
            leader.place({"leader_elbow": 0.01 * step})
            time.sleep(0.03)
        tutor.process.stdin.write(b"\n\nq\n")
        tutor.process.stdin.flush()
        assert tutor.exit_status() == 0
        assert "images" not in tutor.output()
    assert not leader.commands
    assert not [name for name, _ in topics if "brain" in name or "gate" in name]
    short = "--set", "training.epochs=5", "--out", "mine"
    brain = invoke("train", "primitives", "lesson", "--robot", PROFILE, *short)["brain"]
    with np.load(brain) as arrays:
        assert json.loads(arrays["card"].tobytes())["signals"] == [*POSITIONS]
        assert arrays["takes"][-1] == pytest.approx(
            [*(POSITIONS | {"elbow": 0.29}).values()], abs=0.03
        )
