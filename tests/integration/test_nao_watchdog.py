"""How the script on the robot handles each order, with its clock set by the test."""

import math
import os
import runpy
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.core.files import share_dir

SCRIPT = share_dir() / "hardware/nao/bbd_watchdog.py"
STEP = [["HeadYaw"], [0.5], 0.3]


class Robot(runpy.run_path(str(SCRIPT))["Watchdog"]):
    """A watchdog that is its own ALMotion."""

    def __init__(self):
        super().__init__(self)

    def at(self, ticks, walk=(), joints=()):
        self.ticks, self.calls = ticks, []
        self.step(walk, joints)
        return self.calls

    def clock(self):
        return self.ticks

    def move(self, *speeds):
        self.calls.append(speeds)

    def setAngles(self, *step):
        self.calls.append(list(step))

    def stopMove(self, _async):
        self.calls.append("stop")


@given(st.integers(0, 10**6), st.integers(1, 60), st.integers(-100, 200))
def test_order_is_carried_out_once_and_only_before_it_expires(ordered, lifetime, age):
    robot, orders = Robot(), ([ordered, lifetime, 0.1, -0.2], [ordered, lifetime, *STEP])
    expected = [(0.1, 0.0, -0.2), STEP] if 0 <= age <= lifetime else []
    assert robot.at(ordered + age, *orders) == expected
    assert robot.at(ordered + age, *orders) == []


def test_late_order_neither_changes_nor_prolongs_a_walk():
    robot = Robot()
    assert robot.at(100, [100, 20, 0.1, 0.0]) == [(0.1, 0.0, 0.0)]
    assert robot.at(150, [104, 20, 0.0, 0.5]) == []
    assert robot.at(161, [104, 20, 0.0, 0.5]) == ["stop"]
    assert Robot().at(161, [100, 200, 0.1, 0.0]) == []  # However long it is meant to last.


@pytest.mark.parametrize(
    "order",
    [[], None, "stop", [99, 0.1, 0.0], [99, 20, math.nan, 0.0], [99, 20, 5.0, 0.0], [[], 20, 0, 0]],
)
def test_anything_but_a_valid_order_ends_the_walk(order):
    robot = Robot()
    robot.at(100, [100, 20, 0.1, 0.0])
    assert robot.at(101, order, order) == ["stop"]


def test_link_so_slow_that_every_order_is_late_is_reported_and_a_single_stall_is_not():
    robot = Robot()
    for ticks in range(100, 200):
        robot.at(ticks, joints=[ticks - 30 * (ticks % 3 > 0), 20, *STEP])
    assert robot.status()[1] == 0
    for ticks in range(200, 210):
        robot.at(ticks, joints=[ticks - 30, 20, *STEP])
    assert robot.status()[1] > 0
    assert "too late" in robot.status()[2]


_UNDER_2_7 = """
import sys
script, calls = {"__name__": "watchdog"}, []
execfile(sys.argv[1], script)
class Robot(dict):
    def insertData(self, key, value):
        self[key] = value
        if key == "bbd/status" and not calls:
            self["bbd/walk"] = [long(value[0]), 60, 0.05, 0.0]
            self["bbd/joints"] = [value[0], 6000, ["HeadYaw"], [0.5], 0.3]
    def getListData(self, keys): return [self[key] for key in keys]
    def move(self, *speeds): calls.append(speeds)
    def setAngles(self, *step): calls.append(step)
    def stopMove(self, _async=False): calls.append("stop")
robot = Robot()
script["watch"](robot, robot, lambda: "stop" in calls)
assert calls == [(0.05, 0.0, 0.0), (["HeadYaw"], [0.5], 0.3), "stop"], calls
"""


@pytest.mark.realtime
def test_watchdogs_loop_runs_under_python_2_7():
    """qi has no build for it, so this shows the language and not the calls."""
    python = os.environ.get("PYTHON2") or shutil.which("python2.7")
    if not python or subprocess.run([python, "-V"]).returncode:  # pyenv's may be a mere shim.
        pytest.skip("there is no python2.7 on the PATH, or in PYTHON2")
    subprocess.run([python, "-c", _UNDER_2_7, SCRIPT], check=True, timeout=30)
