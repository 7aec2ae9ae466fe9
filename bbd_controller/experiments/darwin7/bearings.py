"""Locates a block from the gaze output, and walls from a scan."""

import math
from typing import NamedTuple

import numpy as np

from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.sensor_settings import Camera
from bbd_controller.core.signals import Scan
from bbd_controller.sim.blocks import SIDE_M

_LEAST_GAZE = 0.004  # Mean rate of the colliculus below which nothing is in view.
_LEAST_FALL = 0.05  # What lies nearer the horizon than this is taken to be at that angle.
_WALL_MARGIN_M = 0.05  # The reflex turns before the gate would block.


class Sighting(NamedTuple):
    ahead_m: float  # From the axle.
    left_m: float
    down_rad: float  # The tilt that would centre it.


def sight_block(gaze: np.ndarray, camera: Camera, tilt_rad: float) -> Sighting | None:
    """Project the colliculus's population vector onto the plane of the blocks' tops."""
    right, down, strength = gaze.tolist()
    if strength < _LEAST_GAZE:
        return None
    right, down = right * camera.half_width, down * camera.half_width
    sin, cos = math.sin(tilt_rad), math.cos(tilt_rad)
    depth_m = (camera.height_m - SIDE_M) / max(sin + down * cos, _LEAST_FALL)
    ahead_m = camera.forward_m + depth_m * (cos - down * sin)
    return Sighting(ahead_m, -depth_m * right, tilt_rad + math.atan(down))


def wall_side(scan: Scan, robot: RobotSettings) -> int:
    """Return 1 if a wall ahead is more on the left, -1 if on the right, and 0 if there is none."""
    reach_m = robot.body.radius_m + robot.limits.clearance_m + _WALL_MARGIN_M
    ranges_m, mount = scan.ranges_m, scan.mount or robot.lidar.mount
    lidar_m = complex(mount.forward_m, mount.left_m)
    rays = np.flatnonzero(ranges_m < reach_m + abs(lidar_m))
    if not len(rays):
        return 0
    ranges_m = ranges_m[rays]
    too_near = ranges_m == -math.inf
    angles_rad = mount.bearing_rad(scan.first_rad + scan.step_rad * rays)
    farthest_m = scan.min_m or robot.body.radius_m + abs(lidar_m) + 1e-3
    points_m = lidar_m + np.where(too_near, farthest_m, ranges_m) * np.exp(1j * angles_rad)
    is_reading = too_near | ((ranges_m > 0) & (ranges_m >= scan.min_m))
    # Points inside the footprint are the robot itself.
    is_near = (abs(points_m) >= robot.body.radius_m) & (too_near | (abs(points_m) < reach_m))
    blocking = points_m[is_reading & is_near & (points_m.real > -1e-3)]
    return 0 if not len(blocking) else 1 if blocking.imag.sum() > 0 else -1
