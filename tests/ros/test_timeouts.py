"""The shipped timeouts, on real nodes.

Each state of the gate has the gate's own reading of the steady clock, which this process shares.
A slow host makes these tests less sharp, or makes them try again, and cannot fail them.
"""

import time

import pytest

pytest.importorskip("rclpy", reason="ROS 2 is not installed")

import psutil
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bbd_controller.messages.conversions import GATE_STATE, REQUEST
from bbd_controller.ros import topics
from bbd_controller.ros.nodes.safety_gate.base import PERIOD_NS
from tests.support.constant_brain import CONSTANT_BRAIN
from tests.support.processes import BBD, Background, wait_until
from tests.support.robot import Robot, spinning

COMMAND_NS, SENSOR_NS = 200_000_000, 500_000_000
PATIENCE_S = 240


class Watched(Robot):
    def __init__(self, node):
        super().__init__(node)
        self.states, self.requests = [], []
        node.create_subscription(String, topics.GATE_STATE, self._on_state, topics.BUFFERED)
        node.create_subscription(String, topics.REQUEST, self._on_request, topics.BUFFERED)
        self._resume = node.create_client(Trigger, "resume")

    def _on_state(self, message):
        self.states.append(GATE_STATE.read(message.data))

    def _on_request(self, message):
        self.requests.append((time.monotonic_ns(), REQUEST.read(message.data)))

    def state_after(self, time_ns, wanted):
        def find():
            return next((s for s in self.states[:] if s.token_ns > time_ns and wanted(s)), None)

        return wait_until(find, "the gate's state changed")

    def arm(self):
        def is_driving():
            self._resume.call_async(Trigger.Request())
            state = self.state_after(time.monotonic_ns(), bool)
            return state.armed and state.command.linear_mps > 0

        wait_until(is_driving, "the robot was driven", PATIENCE_S)
        self.states.clear()


# Each fault returns times on the gate's clock before and after its last fresh data, or None.


def freeze_brain(robot, brain):
    brain.suspend()
    wait_until(lambda: brain.status() == psutil.STATUS_STOPPED, "the brain was frozen")
    after_ns = time.monotonic_ns()
    robot.state_after(after_ns, lambda state: not state.armed)
    return robot.requests[-1][1].token_ns, after_ns


def silence_range(robot, _):
    robot.silent.add("beacon/range")
    began_ns = time.monotonic_ns()

    def aged():
        heard_ns, request = robot.requests[-1]
        age_ns = request.input_ages_ns["beacon/range"]
        is_last = heard_ns > began_ns and age_ns > COMMAND_NS
        return is_last and (request.token_ns - age_ns, heard_ns - age_ns)

    before_ns, after_ns = wait_until(aged, "the range had aged")
    return before_ns - COMMAND_NS, after_ns  # The gate adds the age of the request's own token.


def silence_scan(robot, _):
    """The last scan has an obstacle, so the gate shows when it has taken that one."""
    sent_ns = []

    def last_scan():
        robot.silent.add("scan")
        sent_ns.append(time.monotonic_ns())
        return [0.2] * 360

    robot.ranges_m = last_scan
    wait_until(lambda: sent_ns, "the last scan was sent")
    state = robot.state_after(sent_ns[0], lambda state: state.reason)
    return (sent_ns[0], state.token_ns) if state.armed else None


FAULTS = [
    (freeze_brain, COMMAND_NS, "the brain's commands are late or have stopped"),
    (silence_range, SENSOR_NS, "beacon/range has fallen silent"),
    (silence_scan, SENSOR_NS, "scan has fallen silent"),
]


def is_timed(robot, brain, inject, timeout_ns, reason):
    """Return whether it was this fault, and no stall of the host, that latched the gate."""
    robot.arm()
    times_ns = inject(robot, brain)
    latched = robot.state_after(0, lambda state: not state.armed)
    wait_until(lambda: robot.twist == (0, 0, 0), "zero reached the base")
    brain.resume()
    robot.ranges_m = [3.0] * 360
    robot.silent.clear()
    if times_ns is None:
        return False
    # The gate may be held up between deciding and reading its clock, but then it decides again.
    due_ns = times_ns[1] + timeout_ns + PERIOD_NS
    late = [state for state in robot.states[:] if state.armed and state.token_ns > due_ns]
    assert len(late) <= 1, f"still armed {(late[-1].token_ns - due_ns) / 1e6:.0f} ms too long"
    return latched.reason == reason and latched.token_ns > times_ns[0] + timeout_ns


def test_gate_stops_after_the_shipped_timeouts_and_not_before():
    command = "run", "phonotaxis", "--robot", "turtlebot4", *CONSTANT_BRAIN, "--duration", 3600
    options = "--no-record", "--set", "detour=false"  # Or it turns away before the gate can block.
    with spinning(Watched) as robot, Background(*BBD, *command, *options) as run:
        brain = run.node("brain")
        wait_until(lambda: robot.requests, "the brain ran", PATIENCE_S)
        for fault in FAULTS:
            wait_until(lambda f=fault: is_timed(robot, brain, *f), fault[-1], PATIENCE_S)
