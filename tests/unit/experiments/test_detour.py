"""The reflex of phonotaxis, given a robot's readings by hand."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbd_controller.core.signals import (
    BUMPER_TOPIC,
    ODOMETRY_TOPIC,
    SCAN_TOPIC,
    STILL,
    LidarMount,
    Odometry,
)
from bbd_controller.experiments.phonotaxis.detour import Detour
from bbd_controller.sim.lidar import empty_scan
from tests.support.helpers import phonotaxis

CONFIG = phonotaxis().config


class Robot:
    """Obeys exactly, under a brain that holds both motors at one value."""

    def __init__(self, motors=1.0, config=CONFIG, has_odometry=True):
        self.detour, self.pose = Detour(config, on_robot=True), Odometry(0, 0, 0, STILL)
        self._outputs = {"motors": np.float32([motors] * 2), "halted": np.float32([0])}
        self._has_odometry = has_odometry

    def run(self, ticks, is_blocked=False):
        """Return the reflex's requests: None where the brain drove."""
        requests = []
        for _ in range(ticks):
            if self._has_odometry:
                self.detour.receive(ODOMETRY_TOPIC, self.pose)
            requests.append(self.detour.react())
            linear, angular, _ = requests[-1] or self.detour.adapt(self._outputs)[0]
            step_m = 0 if is_blocked else linear * CONFIG.dt_s
            self.pose = self.pose.moved(angular * CONFIG.dt_s, step_m)
        return requests

    def see(self, degrees=None, mount=None):
        scan = empty_scan(CONFIG.lidar)
        ranges_m = np.full(360, math.inf, np.float32)
        if degrees is not None:
            ranges_m[degrees] = 0.25
        self.detour.receive(SCAN_TOPIC, scan._replace(ranges_m=ranges_m, mount=mount))

    def bump(self, is_pressed):
        self.detour.receive(BUMPER_TOPIC, is_pressed)


def backed_m(requests):
    return -sum(min(each.linear_mps, 0) for each in requests if each) * CONFIG.dt_s


@pytest.mark.parametrize(("degrees", "way"), [(20, -1), (340, 1)])
def test_it_turns_from_what_it_sees_and_lets_go_at_its_first_heading(degrees, way):
    robot = Robot()
    assert not any(robot.run(200))
    robot.see(degrees)
    assert {(each.linear_mps, np.sign(each.angular_radps)) for each in robot.run(20)} == {(0, way)}
    robot.see()
    requests = robot.run(200)
    assert requests[0].linear_mps > 0 > way * requests[0].angular_radps
    assert requests[-1] is None
    assert robot.pose.heading_rad == pytest.approx(0, abs=0.02)
    assert way * robot.pose.y_m > 0.03
    assert robot.detour.events == [{"detour": 1}]


@pytest.mark.parametrize(("motors", "degrees"), [(1, 180), (0, 0)], ids=["behind", "at rest"])
def test_what_is_not_in_the_way_is_ignored(motors, degrees):
    (robot := Robot(motors)).see(degrees)
    assert not any(robot.run(300))


def test_scan_is_used_only_once_the_lidars_mount_is_known():
    robot = Robot(config=phonotaxis("lidar.mount_known=false").config)
    robot.see(180)
    robot.see(0)
    assert not any(robot.run(5))
    robot.see(180, LidarMount(yaw_rad=math.pi))
    assert all(robot.run(5))


@pytest.mark.parametrize("has_odometry", [True, False])
def test_after_a_bump_it_backs_a_little_turns_and_lets_go(has_odometry):
    (robot := Robot(has_odometry=has_odometry)).run(100)
    robot.bump(True)
    requests = robot.run(5)
    robot.bump(False)
    requests += robot.run(500)
    assert backed_m(requests) == pytest.approx(0.06, abs=0.005)
    assert abs(robot.pose.y_m) > 0.2
    assert requests[-1] is None


@settings(deadline=None, max_examples=25)
@given(st.lists(st.integers(1, 40), min_size=2, max_size=30))
def test_no_pattern_of_bumps_makes_it_back_farther_than_it_has_come(spells):
    robot, back_m, forward_m = Robot(), 0.0, 0.0
    for number, ticks in enumerate(spells):
        robot.bump(is_pressed := number % 2 == 1)
        for _ in range(ticks):
            before = complex(*robot.pose[:2])
            (request,) = robot.run(1, is_blocked=is_pressed)
            back_m += backed_m([request])
            forward_m += abs(complex(*robot.pose[:2]) - before) * (not backed_m([request]))
            assert back_m <= forward_m + 0.003 * number  # Each backing ends on a whole tick.


@pytest.mark.parametrize("motors", [1, -1])
def test_robot_that_is_held_by_something_unsensed_turns_after_two_seconds(motors):
    requests = Robot(motors).run(110, is_blocked=True)
    assert not any(requests[:95])
    assert requests[-1].linear_mps == 0 != requests[-1].angular_radps


def test_robot_that_is_hemmed_in_asks_to_drive_so_that_the_gate_says_why_it_cannot():
    (robot := Robot()).see(slice(None))
    requests = robot.run(200, is_blocked=True)
    assert requests[5].linear_mps == 0 < requests[-1].linear_mps


def test_odometry_that_is_not_finite_never_reaches_a_request():
    (robot := Robot(has_odometry=False)).run(50)
    robot.bump(True)
    robot.detour.receive(ODOMETRY_TOPIC, Odometry(math.nan, 0, math.inf, STILL))
    requests = robot.run(5)
    robot.bump(False)
    requests += robot.run(500)
    assert np.isfinite([each for each in requests if each]).all()
    assert requests[-1] is None
