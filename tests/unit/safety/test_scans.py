"""What the gate makes of a lidar, however it is mounted and whatever it sees."""

import cmath
import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bbd_controller.core.config import changed
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import SCAN_TOPIC, LidarMount, Request, Scan, Twist
from bbd_controller.experiments.darwin7.bearings import wall_side
from bbd_controller.runtime.configure import configure
from bbd_controller.safety.gate import Gate
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.settings import Arena, Conditions

BURGER = load_profile("turtlebot3")  # Its lidar is 32 mm behind the axle, and its reach 325 mm.
UNMOUNTED = load_profile("diff_drive")
RADIUS_M, REACH_M = 0.15, 0.35  # Of that one.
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


mounts = st.builds(
    LidarMount, st.floats(-0.1, 0.1), st.floats(-0.1, 0.1), st.floats(-7, 7), st.booleans()
)
sweeps = st.builds(
    lambda size_rad, sign: size_rad * sign,
    st.just(math.tau) | st.floats(0.3, math.tau),
    st.sampled_from([1, -1]),
)


def direction(mount, angle_rad):
    """By rotation matrices, and so not as the gate works it out."""
    cos, sin, flip = math.cos(mount.yaw_rad), math.sin(mount.yaw_rad), 1 - 2 * mount.upside_down
    turn = np.array([[cos, -sin], [sin, cos]]) @ np.diag([1, flip])
    return complex(*turn @ [math.cos(angle_rad), math.sin(angle_rad)])


@settings(max_examples=600)
@given(
    mounts,
    st.sampled_from(["profile", "published", "unknown"]),
    st.floats(-math.tau, math.tau),
    sweeps,
    st.lists(st.sampled_from([math.nan, 0.0, math.inf, 2.0, 9.0]), min_size=8, max_size=800),
    st.floats(0, 0.999),
    st.floats(0.001, 0.999),
    st.floats(0, 0.4),
)
def test_no_command_leads_nearer_to_a_visible_obstacle_within_the_clearance(
    mount, told_by, first_rad, sweep_rad, ranges_m, share, depth, min_m
):
    ray, lidar_m = int(share * len(ranges_m)), complex(mount.forward_m, mount.left_m)
    along = direction(mount, first_rad + ray * sweep_rad / len(ranges_m))
    distance_m, aside_m = RADIUS_M + depth * (REACH_M - RADIUS_M), lidar_m / along
    range_m = math.sqrt(distance_m**2 - aside_m.imag**2) - aside_m.real
    obstacle_m = lidar_m + range_m * along
    assume(abs(obstacle_m.real) > 1e-4 and abs(range_m - min_m) > 1e-4)
    ranges_m[ray], ranges_m[ray - 1] = range_m if range_m > min_m else -math.inf, 2.0
    robot = UNMOUNTED
    if told_by == "profile":
        values = {f"lidar.{key}": value for key, value in mount._asdict().items()}
        robot = changed(robot, values | {"lidar.mount_known": True}, "")
    seen = scan(ranges_m, min_m, first_rad, sweep_rad, mount if told_by == "published" else None)
    assert blocked(seen, robot)[obstacle_m.real < 0]


@given(mounts, st.floats(-math.pi, math.pi), st.floats(RADIUS_M + 0.001, REACH_M - 0.02))
def test_obstacle_leaves_the_way_from_it_free(mount, bearing_rad, distance_m):
    assume(abs(math.cos(bearing_rad)) > 0.05)
    sight_m = cmath.rect(distance_m, bearing_rad) - complex(mount.forward_m, mount.left_m)
    angle_rad = (cmath.phase(sight_m) - mount.yaw_rad) * (-1 if mount.upside_down else 1)
    seen = scan(room({range(1): abs(sight_m)}), 0.0, angle_rad, mount=mount)
    assert blocked(seen, UNMOUNTED) == (AHEAD if math.cos(bearing_rad) > 0 else BEHIND)


@settings(max_examples=300)
@given(mounts, st.floats(-math.tau, math.tau), sweeps)
def test_way_is_free_only_if_the_lidar_sees_it_and_is_if_it_does(mount, first_rad, sweep_rad):
    assume(abs(sweep_rad) < math.radians(349))
    seen = scan([2.0] * 720, 0.05, first_rad, sweep_rad, mount)
    middle = direction(mount, first_rad + sweep_rad / 2)
    for sign, is_blocked in zip((1, -1), blocked(seen, UNMOUNTED), strict=True):
        left_m = np.linspace(-RADIUS_M, RADIUS_M, 200)
        path_m = sign * np.sqrt(REACH_M**2 - left_m**2) + 1j * left_m
        off_rad = np.abs(np.angle((path_m - complex(*mount[:2])) / middle)).max()
        if abs(off_rad - abs(sweep_rad) / 2) > 0.02:
            assert is_blocked == (off_rad > abs(sweep_rad) / 2)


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


@given(mounts)
@settings(max_examples=20)
def test_simulated_lidar_sees_the_walls_from_its_mount(mount):
    typed = [f"lidar.{key}={value}" for key, value in mount._asdict().items()]
    config = configure(
        "darwin8", assignments=[*typed, "lidar.fitted=true", "lidar.max_range_m=5"]
    ).config
    walls = Arena(walls=True, length_m=2, width_m=3, margin_m=0)
    body = DifferentialDrive(config, Conditions(arena=walls), 0)
    body.turn_to(0.0)
    seen = body.sense()[SCAN_TOPIC]
    for ray in range(0, len(seen.ranges_m), 7):
        along = direction(mount, ray * seen.step_rad)
        hit_m = complex(*mount[:2]) + float(seen.ranges_m[ray]) * along
        assert max(abs(hit_m.real), abs(hit_m.imag) / 1.5) == pytest.approx(1, abs=1e-3)
