"""Properties of the gate, for any lidar mount, scan and sequence of commands."""

import cmath
import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bbd_controller.core import nao
from bbd_controller.core.config import changed
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import SCAN_TOPIC, LidarMount, Twist
from bbd_controller.runtime.configure import configure
from bbd_controller.safety.gate import Gate
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.settings import Arena, Conditions
from tests.unit.safety.test_gate import MS, TURTLEBOT4, Driver
from tests.unit.safety.test_joints import DT_S, Rig
from tests.unit.safety.test_scans import AHEAD, BEHIND, UNMOUNTED, blocked, room, scan

RADIUS_M, REACH_M = 0.15, 0.35  # Of that robot.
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


@given(st.lists(st.tuples(st.floats(-0.3, 0.3), st.integers(1, 60)), max_size=8))
def test_turtlebot4_never_asks_more_reversing_than_a_create_3_grants_and_still_turns(legs):
    driver, granted_m = Driver(), 0.0
    driver.gate = Gate(TURTLEBOT4, 20 * MS, armed=True)
    for linear_mps, ticks in legs:
        for _ in range(ticks):
            command = driver.drive(twist=Twist(linear_mps, 1.0))
            assert command.angular_radps > 0
            # create3_sim's rule: with none left, it refuses the whole command, the turn too.
            assert command.linear_mps >= 0 or granted_m > -1e-6
            granted_m = min(granted_m + command.linear_mps * 0.02, 0.15)


ANGLES = st.floats(-3, 3) | st.floats(-1e29, 1e29)
NAMES = st.sampled_from([*nao.JOINTS, *[nao.HEAD_YAW, nao.HEAD_PITCH] * 5])
STEPS = st.tuples(st.dictionaries(NAMES, ANGLES, max_size=4), st.integers(1, 60), st.booleans())
PROFILES = {radps: load_profile("nao", [f"limits.joint_radps={radps}"]) for radps in (0.5, 3, 25)}


@settings(max_examples=150)
@given(
    st.fixed_dictionaries(dict.fromkeys(nao.JOINTS, st.floats(-3, 3))),
    st.lists(STEPS, max_size=8),
    st.sampled_from(list(PROFILES)),
)
def test_no_command_ever_leaves_the_limits_the_envelope_or_the_speed(start_rad, steps, radps):
    rig = Rig(start_rad, PROFILES[radps])
    before = {}
    for targets_rad, ticks, stops in steps:
        if stops:
            rig.gate.stop()
            before = {}
        for _ in range(ticks):
            command = rig.ask(targets_rad)
            for name, angle_rad in command.items():
                joint = nao.JOINTS[name]
                assert joint.lower <= angle_rad <= joint.upper
                step_rad = abs(angle_rad - before.get(name, angle_rad))
                assert step_rad <= min(radps, joint.velocity) * DT_S + 1e-12
            if nao.HEAD_YAW in command or nao.HEAD_PITCH in command:
                low_rad, high_rad = nao.HEAD_ENVELOPE.limits(command[nao.HEAD_YAW])
                assert low_rad <= command[nao.HEAD_PITCH] <= high_rad
            # After a stop, a joint starts again from where it is measured.
            before = {} if stops else {n: command[n] for n in targets_rad.keys() | before.keys()}
        assert rig.gate.resume(rig.now_ns) == ""
