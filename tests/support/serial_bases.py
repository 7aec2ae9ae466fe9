"""A fake serial base driven by real nodes, with a tracker that gives its range to the beacon."""

import math
import time
from contextlib import contextmanager

from nav_msgs.msg import Odometry
from sensor_msgs.msg import BatteryState, Joy, Range

from bbd_controller.core.profile import load_profile
from tests.support.avr import Board
from tests.support.create2 import Roomba
from tests.support.fake_node import FakeNode
from tests.support.processes import BBD, Background, wait_until
from tests.support.robot import spinning

_TOPICS = {"odom": Odometry, "battery_state": BatteryState}


def fake_base(robot, folder, deaf_s=0, has_relay=True):
    """A Create 2 is behind its compiled watchdog relay, unless `has_relay` is false."""
    if robot == "create2":
        return Roomba(folder, deaf_s=deaf_s, has_relay=has_relay)
    return Board(folder, load_profile(robot).body, deaf_s=deaf_s)


def is_moving(base):
    return max(map(abs, base.wheels_mps)) > 0.005


def is_driven(base):
    if isinstance(base, Roomba):
        return any(base.asked_mps)
    truth = base.truth
    return bool(truth.left_v or truth.right_v)


def wait_to_move(base):
    wait_until(lambda: max(map(abs, base.wheels_mps)) > 0.05, "the wheels turned")


def stays_still(base, duration_s):
    end_s = time.monotonic() + duration_s
    while time.monotonic() < end_s and not is_moving(base):
        time.sleep(0.01)
    return not is_moving(base)


def wait_to_stop(base):
    wait_until(lambda: stays_still(base, 0.4), "the wheels stood", timeout_s=10)


class Tracker(FakeNode):
    def __init__(self, node, base, beacon_m):
        super().__init__(node)
        self._base, self._beacon_m = base, beacon_m
        self.add_sensor("beacon/range", 0.025, lambda: Range(range=self.distance_m))

    @property
    def distance_m(self):
        return math.dist(self._base.pose[:2], self._beacon_m)

    def read(self, topic):
        """Return the next message of one of the driver's topics."""
        heard = []
        self.node.create_subscription(_TOPICS.get(topic, Joy), topic, heard.append, 1)
        wait_until(lambda: heard, f"{topic} was heard")
        return heard[-1]


@contextmanager
def serial_run(robot, folder, *options, beacon_m=(200, 0), **base_options):
    """Yield the fake base, its tracker, and a `bbd run` that has opened its port."""
    command = *BBD, "run", "phonotaxis", "--robot", robot, "--out", folder / "run", *options
    with (
        fake_base(robot, folder, **base_options) as base,
        spinning(lambda node: Tracker(node, base, beacon_m)) as tracker,
        Background(*command, "--address", base.address) as run,
    ):
        yield base, tracker, run
