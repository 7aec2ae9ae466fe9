"""A robot being driven by real nodes, and the ways of breaking that."""

import math
import signal
import time
from collections.abc import Callable
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tests.rig.processes import BBD, Background
from tests.rig.robot import Robot, spinning

# The default brain may take a silent range or an obstacle for arrival. This one cannot halt.
TIRELESS = ("--start", "--brain", "phonotaxis_thesis")
# A busy machine must not trip the gate in a test. The benchmark times the defaults.
LENIENT = ("--set", "limits.command_timeout_s=2", "--set", "limits.sensor_timeout_s=3")


class Stack(NamedTuple):
    robot: Robot
    onboard: Background
    run: Background


@contextmanager
def stack(out, run_options=TIRELESS, onboard_options=(), **robot_options):
    with ExitStack() as exits:
        robot = exits.enter_context(spinning(lambda node: Robot(node, **robot_options)))
        onboard = Background(*BBD, "onboard", "--robot", "turtlebot3", *onboard_options)
        exits.enter_context(onboard).wait_for("Waiting: no brain has been heard")
        run = Background(
            *BBD, "run", "phonotaxis", "--robot", "turtlebot3", "--out", out, *run_options
        )
        yield Stack(robot, onboard, exits.enter_context(run))


class Fault(NamedTuple):
    # Returns when the loss began, and a function that takes the fault away again.
    inject: Callable[[Stack], tuple[float, Callable[[], None]]]
    reason: str  # Said on /diagnostics.
    deadline_s: float
    resumable: bool = False


def _signal(command, node, number):
    def inject(stack):
        owner = getattr(stack, command)
        process = owner.node(node) if node else owner.process
        began_s = time.monotonic()
        process.send_signal(number)
        return began_s, process.resume if number == signal.SIGSTOP else lambda: None

    return inject


def _silence(topic):
    def inject(stack):
        stack.robot.silent.add(topic)
        time.sleep(0.01)  # A message may have been on its way out.
        return stack.robot.last_sound[topic][1], stack.robot.silent.clear

    return inject


def _corrupt(attribute, value):
    def inject(stack):
        sound = getattr(stack.robot, attribute)
        setattr(stack.robot, attribute, value)
        began_s = stack.robot.last_sound["scan"][1] if attribute == "ranges_m" else time.monotonic()
        return began_s, lambda: setattr(stack.robot, attribute, sound)

    return inject


_LATE, _ENDED, _GUARD = "commands are late", "the run has ended", "gate's guard is silent"
_CLOSING = "the gate is shutting down"
_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGTSTP)
FAULTS = {
    "brain killed": Fault(_signal("run", "brain", signal.SIGKILL), _LATE, 0.3),
    "brain frozen": Fault(_signal("run", "brain", signal.SIGSTOP), _LATE, 0.3, True),
    "gate killed": Fault(
        _signal("onboard", "safety_gate", signal.SIGKILL), "guard is shutting", 0.3
    ),
    "gate frozen": Fault(
        _signal("onboard", "safety_gate", signal.SIGSTOP), "gate is silent", 0.3, True
    ),
    "guard killed": Fault(_signal("onboard", "gate_guard", signal.SIGKILL), _CLOSING, 0.3),
    "guard frozen": Fault(_signal("onboard", "gate_guard", signal.SIGSTOP), _GUARD, 0.3, True),
    "range silent": Fault(_silence("beacon/range"), "beacon/range has fallen silent", 0.6, True),
    "range NaN": Fault(_corrupt("range_fault", math.nan), "beacon/range carries", 0.6, True),
    "scan silent": Fault(_silence("scan"), "scan has fallen silent", 0.6, True),
    "scan all NaN": Fault(_corrupt("ranges_m", [math.nan] * 360), "scan has no valid", 0.6, True),
    "bbd run killed": Fault(_signal("run", None, signal.SIGKILL), _ENDED, 0.3),
    "bbd onboard killed": Fault(_signal("onboard", None, signal.SIGKILL), "shutting down", 0.3),
    **{f"bbd run {s.name}": Fault(_signal("run", None, s), _ENDED, 0.3) for s in _ENDING},
    **{
        f"bbd onboard {s.name}": Fault(_signal("onboard", None, s), "shutting down", 0.3)
        for s in _ENDING[:3]
    },
}
