"""Properties of the gate of a holonomic base, for any direction of travel."""

import cmath
import math

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bbd_controller.core.config import changed
from bbd_controller.core.profile import load_profile
from bbd_controller.core.signals import STILL, LidarMount, Twist
from bbd_controller.safety.gate import Gate
from tests.unit.safety.test_gate import MS, Driver
from tests.unit.safety.test_scans import room, scan

MECANUM = load_profile("mecanum")
RADIUS_M, REACH_M, TOP_MPS, TOP_RADPS, DT_S = 0.15, 0.35, 0.22, 2.5, 0.02
CENTRED = LidarMount()
CLEAR = scan(room({}), mount=CENTRED)
angles = st.floats(-math.pi, math.pi)
mounts = st.builds(LidarMount, st.floats(-0.1, 0.1), st.floats(-0.1, 0.1), angles, st.booleans())
speeds = st.floats(-0.4, 0.4)
legs = st.lists(st.tuples(st.builds(Twist, speeds, speeds, speeds), st.integers(1, 25)), max_size=6)


def driver_of(changes=()):
    (driver := Driver()).gate = Gate(changed(MECANUM, dict(changes), ""), 20 * MS, armed=True)
    return driver


def towards(bearing_rad, speed_mps=0.1):
    return Twist(speed_mps * math.cos(bearing_rad), 0.3, speed_mps * math.sin(bearing_rad))


def is_blocked(seen, bearing_rad, driver=None):
    command = (driver or driver_of()).drive(twist=towards(bearing_rad), seen=seen)
    assert command.angular_radps > 0
    return command.travel_mps == 0


def scan_of(point_m, mount, min_m=0.0):
    """Return a scan of a room whose first ray ends at that point."""
    sight_m = point_m - complex(*mount[:2])
    angle_rad = (cmath.phase(sight_m) - mount.yaw_rad) * (-1 if mount.upside_down else 1)
    range_m = abs(sight_m) if abs(sight_m) > min_m else -math.inf
    return scan(room({range(1): range_m}), min_m, angle_rad, mount=mount)


@given(st.lists(st.builds(Twist, *[st.floats(-1e29, 1e29) | speeds] * 3), max_size=20))
def test_no_command_passes_the_limits_on_the_length_of_velocity_and_of_acceleration(twists):
    driver, last = driver_of(), STILL
    for twist in twists:
        for _ in range(8):
            command = driver.drive(twist=twist, seen=CLEAR)
            assert abs(command.travel_mps) <= TOP_MPS + 1e-6
            assert abs(command.travel_mps - last.travel_mps) <= 1.0 * DT_S + 1e-6
            assert abs(command.angular_radps) <= TOP_RADPS
            last = command
    assert driver.gate.armed


@given(angles, st.floats(0.01, 1e29), st.floats(-10, 10))
def test_command_is_reached_along_a_line_and_slowed_along_the_same_curve(bearing, speed, turn):
    driver, twist = driver_of(), towards(bearing, speed)._replace(angular_radps=turn)
    first = driver.drive(twist=twist, seen=CLEAR).travel_mps
    assert first / abs(first) == pytest.approx(cmath.rect(1, bearing), abs=1e-5)
    excess = max(1, speed / TOP_MPS, abs(turn) / TOP_RADPS)
    assert driver.drive(15, twist, CLEAR) == pytest.approx(np.divide(twist, excess), abs=1e-6)


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e300])
def test_sideways_speed_that_is_not_finite_latches_the_gate(bad):
    driver = driver_of()
    assert driver.drive(twist=Twist(0.1, 0, bad), seen=CLEAR) == STILL
    assert "not finite" in driver.gate.reason


@settings(max_examples=300)
@given(mounts, angles, st.floats(RADIUS_M + 0.001, REACH_M - 0.001), st.floats(0, 0.4), legs)
def test_no_command_leads_nearer_to_an_obstacle_that_appears_within_the_clearance(
    mount, bearing_rad, distance_m, min_m, legs
):
    driver, obstacle_m = driver_of(), cmath.rect(distance_m, bearing_rad)
    assume(abs(abs(obstacle_m - complex(*mount[:2])) - min_m) > 1e-4)
    driver.drive(15, towards(bearing_rad, 0.2), scan(room({}), mount=mount))
    seen = scan_of(obstacle_m, mount, min_m)
    for twist, ticks in legs:
        for _ in range(ticks):
            travel_mps = driver.drive(twist=twist, seen=seen).travel_mps
            assert (travel_mps * obstacle_m.conjugate()).real < 1e-6


@settings(max_examples=200)
@given(mounts, angles, st.floats(RADIUS_M + 0.001, REACH_M + 0.1), angles)
def test_every_other_direction_is_free(mount, bearing_rad, distance_m, travel_rad):
    nearing = math.cos(travel_rad - bearing_rad)
    assume(abs(nearing) > 1e-3 and abs(distance_m - REACH_M) > 1e-3)
    seen = scan_of(cmath.rect(distance_m, bearing_rad), mount)
    assert is_blocked(seen, travel_rad) == (nearing > 0 and distance_m < REACH_M)


@settings(max_examples=400)
@given(mounts, angles, st.floats(0.3, math.radians(349)), angles)
def test_direction_is_free_only_if_the_lidar_sees_the_floor_that_it_sweeps(
    mount, middle_rad, sweep_rad, travel_rad
):
    seen = scan([2.0] * 720, 0.05, middle_rad - sweep_rad / 2, sweep_rad, mount)
    ahead_m, left_m = np.meshgrid(np.linspace(0, 1, 60), np.linspace(-RADIUS_M, RADIUS_M, 60))
    swept_m = ahead_m * np.sqrt(REACH_M**2 - left_m**2) + 1j * left_m
    swept_m *= cmath.rect(1, travel_rad)
    # In the body's own lane, as for two wheels, only the far edge counts.
    needed_m = swept_m[(ahead_m == 1) | (abs(swept_m.imag) > RADIUS_M + 0.01)]
    middle = cmath.rect(1, mount.bearing_rad(middle_rad))
    off_rad = np.abs(np.angle((needed_m - complex(*mount[:2])) / middle)).max()
    assume(abs(off_rad - sweep_rad / 2) > 0.15)
    assert is_blocked(seen, travel_rad) == (off_rad > sweep_rad / 2)


@pytest.mark.parametrize(
    ("forward_m", "view_deg", "free_deg"), [(0, 270, 90), (0.12, 270, 40), (0.12, 180, 0)]
)
def test_lidar_that_faces_forwards_leaves_a_fan_of_directions(forward_m, view_deg, free_deg):
    view_rad = math.radians(view_deg)
    seen = scan([2.0] * 720, 0.05, -view_rad / 2, view_rad, LidarMount(forward_m))
    free = [deg for deg in range(-180, 180, 10) if not is_blocked(seen, math.radians(deg))]
    assert free == list(range(-free_deg, free_deg + 1, 10))


def test_sector_that_the_body_hides_blocks_that_side_and_is_named():
    driver, seen = driver_of(), scan(room({range(55, 125): math.nan}), mount=CENTRED)
    assert not is_blocked(seen, -math.pi / 2)
    assert driver.drive(60, towards(math.pi / 2), seen).travel_mps == 0
    assert driver.gate.reason == "obstacle to the left: the lidar's blind sector"
    assert driver.gate.blockage.endswith("the lidar cannot see the way to the left.")


@given(angles)
def test_near_return_of_a_lidar_with_no_known_mount_blocks_every_direction(travel_rad):
    assert is_blocked(scan(room({range(1): 0.3})), travel_rad)
    assert not is_blocked(scan(room({})), travel_rad)


def test_unusable_scan_does_not_clear_an_obstacle_in_a_new_direction():
    driver = driver_of()
    driver.drive(twist=STILL, seen=scan_of(0.3j, CENTRED))
    assert is_blocked(scan([math.nan] * 90, mount=CENTRED), 1.0, driver)


@given(angles)
def test_contact_leaves_only_the_way_straight_back(travel_rad):
    (driver := driver_of()).gate.set_contact("the bumper")
    assume(abs(travel_rad) < 3.14)
    assert is_blocked(CLEAR, travel_rad, driver)
    assert driver.drive(twist=Twist(-0.1, 0), seen=CLEAR).linear_mps < 0


@given(legs)
def test_travel_backwards_and_sideways_spends_what_travel_forwards_has_earned(legs):
    driver, allowance_m = driver_of({"limits.reverse_m": 0.05}), 0.0
    for twist, ticks in legs:
        for _ in range(ticks):
            linear, _, sideways = driver.drive(twist=twist, seen=CLEAR)
            allowance_m = min(allowance_m + (linear - abs(sideways)) * DT_S, 0.05)
            assert allowance_m > -math.sqrt(2) * TOP_MPS * DT_S - 1e-6  # One step may overdraw it.


def test_limit_on_reversing_grants_that_distance_sideways_and_then_says_why_not():
    driver = driver_of({"limits.reverse_m": 0.05})
    driver.drive(100, Twist(0.1, 0), CLEAR)
    driver.drive(10, STILL, CLEAR)
    speeds_mps = [driver.drive(1, Twist(0, 0, -0.1), CLEAR).sideways_mps for _ in range(100)]
    assert sum(speeds_mps) * DT_S == pytest.approx(-0.05, abs=0.003)
    assert driver.gate.reason == "obstacle to the right: the limit on reversing"


@given(legs, angles, st.floats(0.16, 0.5))
def test_requests_for_two_wheels_get_the_commands_of_a_differential_base(legs, bearing, range_m):
    drivers = [
        driver_of({"body.kinematics": each, "limits.reverse_m": 0.05})
        for each in ("holonomic", "differential")
    ]
    seen = scan_of(cmath.rect(range_m, bearing), CENTRED)
    for twist, ticks in legs:
        ours, theirs = (each.drive(ticks, Twist(*twist[:2]), seen) for each in drivers)
        assert ours == theirs
        assert ours.sideways_mps == 0
