"""The gate's handling of lidar scans: obstacles, blind sectors and the robot's own parts."""

import math

import numpy as np
import pytest

from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import LidarMount, Request, Scan, Twist
from bbd_controller.experiments.darwin7.bearings import wall_side
from bbd_controller.runtime.configure import configure
from bbd_controller.safety.gate import Gate

BURGER = load_profile("turtlebot3")  # Its lidar is 32 mm behind the axle, and its reach 325 mm.
UNMOUNTED = load_profile("diff_drive")
FREE, AHEAD, BEHIND, BOTH = (False, False), (True, False), (False, True), (True, True)


def scan(ranges_m, min_m=0.05, first_rad=0.0, sweep_rad=math.tau, mount=None):
    ranges_m = np.array(ranges_m, np.float32)
    return Scan(ranges_m, first_rad, sweep_rad / len(ranges_m), min_m, 3.5, mount)


def room(changes, rays=360):
    """`changes` has a range for each `range` of rays."""
    ranges_m = np.full(rays, 2.0)
    for some, range_m in changes.items():
        ranges_m[list(some)] = range_m
    return ranges_m


def blocked(seen, robot=BURGER):
    """Return whether forwards and backwards are blocked. Turning never is, and nothing latches."""
    commands = []
    for linear_mps in (0.1, -0.1):
        gate = Gate(robot, 20_000_000, armed=True)
        gate.take_scan(seen, 0)
        gate.take_request(Request("a", 0, Twist(linear_mps, 0.1)), 0)
        commands.append(gate.decide(0))
        assert commands[-1].angular_radps > 0, gate.reason
    return tuple(command.linear_mps == 0 for command in commands)


@pytest.mark.parametrize(
    ("ahead_m", "min_m", "is_obstacle"),
    [
        (0.35, 0.12, True),
        (0.36, 0.12, False),
        (0.158, 0.0, True),  # A millimetre outside the body.
        (0.156, 0.0, False),
        (-math.inf, 0.2, True),
        (-math.inf, 0.0, True),
        (-math.inf, 0.12, False),  # All that is nearer than range_min is inside the body.
        (math.inf, 0.12, False),
        (math.nan, 0.12, False),
        (0.0, 0.0, False),
        (0.2, 0.25, False),  # Below range_min, which the message's definition says to discard.
    ],
)
def test_each_kind_of_range_is_read_as_rep_117_says(ahead_m, min_m, is_obstacle):
    assert blocked(scan(room({range(1): ahead_m}), min_m)) == (is_obstacle, False)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({range(44, 47): 0.1, range(134, 137): 0.08, range(-15, 15): 0.1}, FREE),  # Posts.
        ({range(-5, 5): -math.inf}, FREE),
        ({range(-15, 15): -math.inf}, AHEAD),
        ({range(120, 240): 0.07}, BEHIND),  # The robot's own body hides all that is behind.
        ({range(360): 0.06}, BOTH),  # A cloth.
        ({range(135, 225): math.nan}, BEHIND),  # A driver that masks a sector.
        ({range(-45, 45): math.nan}, AHEAD),
        ({range(-45, 45): 0.0}, FREE),  # An LDS-01 with nothing in range.
        ({range(-45, 45): math.inf}, FREE),
    ],
)
def test_narrow_parts_of_the_robot_are_ignored_and_a_wide_hidden_sector_is_not_clear(
    changes, expected
):
    assert blocked(scan(room(changes))) == expected


def test_open_space_may_have_no_return_on_a_real_robot_only_if_the_profile_says_so():
    outdoors = load_profile("turtlebot3", ["lidar.open_space=true"])
    assert blocked(scan([math.inf] * 360), outdoors) == FREE
    assert blocked(scan(room({range(-45, 45): math.nan})), outdoors) == FREE
    assert blocked(scan([math.inf] * 360), configure("phonotaxis").config) == FREE
    with pytest.raises(AssertionError, match=r"no finite return.*lidar\.open_space"):
        blocked(scan([math.inf] * 360))


def test_with_an_unknown_mount_a_near_return_or_a_blind_sector_blocks_both_ways():
    assert blocked(scan(room({range(1): 0.51})), UNMOUNTED) == FREE
    assert blocked(scan(room({range(1): 0.49})), UNMOUNTED) == BOTH
    assert blocked(scan(room({range(1): 0.1})), UNMOUNTED) == BOTH
    assert blocked(scan([2.0] * 270, sweep_rad=1.5 * math.pi), UNMOUNTED) == BOTH


def test_darwins_reflex_takes_the_published_mount_and_ignores_the_robots_posts():
    backwards = LidarMount(yaw_rad=math.pi, upside_down=True)
    assert wall_side(scan(room({range(150, 160): 0.3}), mount=backwards), BURGER) == 1
    assert wall_side(scan(room({range(150, 160): 0.3})), BURGER) == 0
    assert wall_side(scan(room({range(40, 45): 0.1})), BURGER) == 0
