"""`bbd tutor`, `bbd train` and `bbd run`, one after the other, on the fake NAO."""

import json
import math
import re
import time

import numpy as np
import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")
pytest.importorskip("qi", reason="NAOqi's qi has no wheel for this machine")

from bbd_controller.experiments.demonstration_common.task import arm
from bbd_controller.experiments.imitation.task import posture_rad
from bbd_controller.recording.demonstrations.samples import LONGEST_GAP_S
from tests.support.nao import fake_nao
from tests.support.processes import BBD, Background, bbd, wait_until

ROLL, MOVE_S = "RShoulderRoll", 2.0
# The run is not what is timed here, so even a very busy machine must not trip the gate.
PATIENT = "--set", "limits.command_timeout_s=2", "--set", "limits.sensor_timeout_s=4"


def show(robot, side):
    robot.show_balls([[0.5, 0.12 * side, 0.05, [0.9, 0.1, 0.1], 0.5]])


def lead(robot, order):
    """The tutor moves the arm against the ball, which the shipped brain would never do."""
    begun_s = time.monotonic()
    while (moves := (time.monotonic() - begun_s) / MOVE_S) < len(order):
        side = order[int(moves)] * math.sin(math.pi * moves) ** 2
        show(robot, side)
        assert ROLL in robot.move_joints(arm(posture_rad(np.array(-side))))
        time.sleep(0.03)


def say(tutor, line, answer):
    """Return all that the tutor says from then on, once that holds the answer."""
    before = len(tutor.output())
    tutor.process.stdin.write(f"{line}\n".encode())
    tutor.process.stdin.flush()
    wait_until(lambda: answer in tutor.output()[before:], f"{answer!r} was said")
    return tutor.output()[before:]


def record(tutor, robot, order):
    """Return whether the take was kept. One in which a busy machine left a gap is dropped."""
    robot.move_joints(arm(posture_rad(np.array(0.0))))
    say(tutor, "", "Recording")
    lead(robot, order)
    gaps_s = re.findall(r"a gap of ([\d.]+) s", say(tutor, "", "Enter keeps it"))
    is_whole = all(float(gap_s) < LONGEST_GAP_S for gap_s in gaps_s)
    say(tutor, "" if is_whole else "r", "Enter records")
    return is_whole


@pytest.mark.realtime
def test_robot_does_what_its_tutor_showed_it():
    with fake_nao() as robot:
        where = "--robot", "nao", "--address", robot.url, "--start", *PATIENT
        show(robot, 0.0)
        with Background(*BBD, "tutor", "lesson", *where) as tutor:
            tutor.wait_for("Enter records")
            for order in (1, -1, -1), (-1, 1, 1), (1, 1, -1), (-1, -1, 1):
                assert any(record(tutor, robot, order) for _ in range(5)), "every take had a gap"
            tutor.process.stdin.close()
            assert tutor.exit_status() == 0

        trained = bbd("train", "imitation", "lesson", "--out", "mine", "--json")
        assert trained.returncode == 0, trained.stderr
        assert [json.loads(trained.stdout)[key] for key in ("takes", "held_out")] == [4, 1]

        with Background(*BBD, "run", "imitation", "--brain", "mine/brain.npz", *where) as run:

            def follows(side):
                show(robot, side)
                time.sleep(0.1)
                return abs(robot.truth()["angles"][ROLL] - posture_rad(np.array(-side))[1]) < 0.15

            run.wait_for(" s\n")
            for side in (0.0, 1.0, 0.0, -1.0):
                wait_until(lambda side=side: follows(side), f"the arm answered {side}", 30)
