"""Starts `bbd onboard` and `bbd run` on a fake TurtleBot3, and has options for such runs."""

from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from tests.support.processes import BBD, Background
from tests.support.robot import Robot, spinning

# The default brain may take a constant range for arrival. This one cannot halt, and has no reflex.
NEVER_HALTS = ("--start", "--brain", "phonotaxis_thesis")
# A busy machine must not trip the gate in a test. test_timeouts.py tests the defaults.
LENIENT = ("--set", "limits.command_timeout_s=2", "--set", "limits.sensor_timeout_s=3")


class Stack(NamedTuple):
    robot: Robot
    onboard: Background
    run: Background


@contextmanager
def stack(out, run_options=NEVER_HALTS, onboard_options=(), **robot_options):
    with ExitStack() as exits:
        robot = exits.enter_context(spinning(lambda node: Robot(node, **robot_options)))
        onboard = Background(*BBD, "onboard", "--robot", "turtlebot3", *onboard_options)
        exits.enter_context(onboard).wait_for("Waiting: no brain has been heard")
        run = Background(
            *BBD, "run", "phonotaxis", "--robot", "turtlebot3", "--out", out, *run_options
        )
        yield Stack(robot, onboard, exits.enter_context(run))
