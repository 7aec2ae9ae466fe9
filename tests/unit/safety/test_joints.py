"""The gate's limits on a NAO's joints."""

import math
from dataclasses import replace

import pytest

from bbd_controller.core import nao
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import JOINTS_TOPIC, STILL, Request, Twist
from bbd_controller.safety.gate import Gate
from bbd_controller.sim.nao import SimulatedNao

ROBOT = load_profile("nao")
DT_S, PERIOD_NS = 0.02, 20_000_000
SHOULDER, ELBOW = "LShoulderPitch", "LElbowRoll"


class Rig:
    """A gate between a test and a simulated NAO."""

    def __init__(self, angles_rad=nao.STANDING, profile=ROBOT):
        self.gate, self.robot = Gate(profile, PERIOD_NS, True), SimulatedNao(angles_rad=angles_rad)
        self.now_ns = 0

    def ask(self, targets_rad, ticks=1, measured=True, **changes):
        for _ in range(ticks):
            self.now_ns += PERIOD_NS
            if measured:
                self.gate.take_joints(self.robot.angles_rad, self.now_ns)
            request = Request("a", self.now_ns, STILL, effectors=targets_rad)
            self.gate.take_request(replace(request, **changes), self.now_ns)
            self.gate.decide(self.now_ns)
            self.robot.aim(self.gate.effectors)
            self.robot.advance(DT_S)
        return self.gate.effectors


def test_joint_approaches_gently_from_where_it_is_and_then_moves_at_the_speed_limit():
    rig = Rig({SHOULDER: 1.0})
    assert rig.ask({SHOULDER: 0.0}, 50) == {SHOULDER: pytest.approx(1.0 - 0.5)}
    assert rig.ask({SHOULDER: 0.0}, 60) == {SHOULDER: 0.0}
    assert rig.ask({SHOULDER: 2.0}, 10) == {SHOULDER: pytest.approx(10 * 3.0 * DT_S)}


def test_stop_holds_the_angles_measured_then_and_resuming_is_gentle_again():
    rig = Rig()
    rig.ask({ELBOW: -1.0})
    commanded_rad = rig.ask({ELBOW: -0.1}, 8)[ELBOW]
    measured_rad = rig.robot.angles_rad[ELBOW]
    assert commanded_rad - measured_rad > 0.05
    rig.gate.stop()
    assert rig.ask({ELBOW: -0.1}) == {ELBOW: measured_rad}
    rig.robot.place({ELBOW: -1.4})
    assert rig.ask({}) == {ELBOW: measured_rad}  # A sagging arm is not followed.
    rig.robot.place({ELBOW: -1.4})
    assert rig.gate.resume(rig.now_ns) == ""
    assert rig.ask({ELBOW: -0.1}) == {ELBOW: pytest.approx(-1.4 + 0.5 * DT_S)}


def test_lost_angles_latch_and_the_arm_gets_neither_an_old_measure_nor_a_command_it_lacks():
    rig = Rig()
    rig.ask({SHOULDER: 1.4})
    assert rig.ask({SHOULDER: -1.0}, 25, measured=False)
    assert rig.gate.armed
    assert rig.ask({SHOULDER: -1.0}, 5, measured=False) == {}
    assert rig.gate.reason == f"{JOINTS_TOPIC} has fallen silent"
    assert rig.ask({SHOULDER: -1.0}, 5) == {}


@pytest.mark.parametrize(
    ("robot", "measured", "target_rad", "reason"),
    [
        ("nao", False, 0.0, f"{JOINTS_TOPIC} has given no angle for {SHOULDER}"),
        ("nao", True, math.nan, "the brain's command is not finite"),
    ],
)
def test_doubtful_request_moves_no_joint(robot, measured, target_rad, reason):
    rig = Rig(profile=load_profile(robot))
    assert rig.ask({SHOULDER: target_rad}, measured=measured) == {}
    assert rig.gate.reason == reason


def test_joints_that_the_profile_locks_are_not_commanded():
    rig = Rig(profile=load_profile("nao", ["joints.movable=false"]))
    assert rig.ask({SHOULDER: 0.0}) == {}
    assert rig.gate.reason == "this robot's joints cannot be commanded"


def test_nothing_passes_while_the_robot_gets_up_and_its_new_posture_is_the_start():
    rig = Rig()
    rig.ask({SHOULDER: 1.4})
    rig.gate.is_preparing = True
    assert rig.ask({SHOULDER: 1.4}, twist=Twist(0.05, 0.0)) == {}
    assert rig.gate.command == STILL
    assert not rig.gate.state(rig.now_ns).lets_move
    rig.robot.place({SHOULDER: 0.0})
    rig.gate.is_preparing = False
    assert rig.ask({SHOULDER: 1.4}) == {SHOULDER: pytest.approx(0.5 * DT_S)}


def test_head_ducks_through_the_waist_of_its_envelope_and_arrives():
    rig = Rig({nao.HEAD_YAW: 0.0, nao.HEAD_PITCH: -0.67})
    targets_rad = {nao.HEAD_YAW: 2.08, nao.HEAD_PITCH: -0.44}
    path = [rig.ask(targets_rad) for _ in range(250)]
    assert max(head[nao.HEAD_PITCH] for head in path) == pytest.approx(-0.33, abs=0.01)
    assert path[-1] == targets_rad
