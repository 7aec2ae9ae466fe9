"""Lidar sectors, from scans as real lidars send them."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.adapters.lidar_sectors import LidarSectors
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import LidarMount, Scan
from tests.support.helpers import phonotaxis

ROBOT = phonotaxis().config
POST_M = 0.625j  # To the left, half a metre from the body.


def scan_of_post(mount=LidarMount(), first_rad=0.0, view_rad=math.tau, rays=720, no_echo=math.inf):  # noqa: B008
    angles_rad = first_rad + view_rad / rays * np.arange(rays)
    post_m = POST_M - complex(mount.forward_m, mount.left_m)
    hits = abs(np.angle(post_m / np.exp(1j * mount.bearing_rad(angles_rad)))) < 0.01
    ranges_m = np.where(hits, abs(post_m), no_echo).astype(np.float32)
    return Scan(ranges_m, first_rad, view_rad / rays, 0.1, 8.0, mount)


def sectors(scan, robot=ROBOT):
    return LidarSectors(robot, 5, math.radians(225)).adapt(scan).tolist()


@pytest.mark.parametrize(
    "lidar",
    [
        {},
        {"first_rad": -math.pi},
        {"first_rad": math.pi, "view_rad": -math.tau},
        {"first_rad": -2.356, "view_rad": 4.712, "rays": 1081},
        {"mount": LidarMount(0.1, -0.05, math.pi)},
        {"mount": LidarMount(-0.04, 0, 1.57, upside_down=True)},
        {"no_echo": 0.0},
        {"no_echo": 9.0},
    ],
)
def test_any_lidar_finds_the_post_in_the_same_sector(lidar):
    assert sectors(scan_of_post(**lidar)) == pytest.approx([0, 0, 0, 0, 0.5], abs=0.005)


@given(st.integers(0, 2**32), st.floats(-0.2, 0.2), st.floats(-0.05, 0.05), st.floats(0.5, 6.2))
def test_skipping_rays_beyond_the_view_changes_no_sector(seed, forward_m, left_m, view_rad):
    ranges_m = np.random.default_rng(seed).uniform(0.1, 1.2, 360).astype(np.float32)
    scan = Scan(ranges_m, 0.0, math.tau / 360, 0.1, 8.0, LidarMount(forward_m, left_m))
    skipping, plain = (LidarSectors(ROBOT, 5, view_rad) for _ in range(2))
    plain.values = {**plain.values, "edge_turn": 1}
    assert skipping.adapt(scan).tobytes() == plain.adapt(scan).tobytes()


def test_sector_that_is_mostly_unseen_is_not_clear():
    assert sectors(scan_of_post(first_rad=-1.0, view_rad=2.0)) == [1, 0, 0, 0, 1]
    for hidden_m in math.nan, 0.05, 0.11:  # No reading, below range_min, and the robot itself.
        scan = scan_of_post(first_rad=-math.pi)
        scan.ranges_m[350:370] = hidden_m  # A post of the robot's own hides 10 degrees.
        assert sectors(scan)[2] == 0
        scan.ranges_m[330:390] = hidden_m
        assert sectors(scan)[1:4] == [0, 1, 0]


def test_nan_is_no_echo_only_for_a_lidar_that_is_known_to_send_it_in_open_space():
    scan, robot = scan_of_post(no_echo=math.nan), phonotaxis("lidar.open_space=true").config
    assert sectors(scan) == [1] * 5
    assert sectors(scan, robot) == pytest.approx([0, 0, 0, 0, 0.5], abs=0.005)


def test_return_that_is_too_near_to_measure_is_an_obstacle():
    scan = scan_of_post()._replace(min_m=0.15)
    scan.ranges_m[0] = -math.inf
    assert sectors(scan)[2] > 0.95


def test_scan_without_angles_and_a_robot_without_a_lidar_are_refused():
    assert LidarSectors(ROBOT).flaw(scan_of_post()._replace(step_rad=0.0)) == "has no valid angles"
    with pytest.raises(UserError, match="needs a lidar"):
        LidarSectors(phonotaxis("lidar.fitted=false").config)
