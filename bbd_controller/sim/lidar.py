"""The simulated lidar of a wheeled body."""

import math
from functools import cache

import numpy as np

from bbd_controller.core.robot import Lidar
from bbd_controller.core.signals import Scan
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, any_lane, fma, where
from bbd_controller.kernels.numerics import larger, sin_cos, smaller, wrap
from bbd_controller.kernels.population import is_on
from bbd_controller.kernels.tables import read, share
from bbd_controller.sim import arena, walls

HEIGHT_M = 0.17  # Of its beam, as on a TurtleBot3.
_EDGE_ON_M2 = 1e-5  # Below this, rounding decides which side of a wall the lidar is on.
_ROUNDING = 1e-6
_Four = tuple[Lanes, Lanes, Lanes, Lanes]


def empty_scan(lidar: Lidar) -> Scan:
    """Return a scan of the open floor. Its numbers are float32, as they are in a message."""
    limits = math.tau / lidar.rays, lidar.min_range_m, lidar.max_range_m
    step_rad, min_m, max_m = np.array(limits, np.float32).tolist()
    return Scan(np.full(lidar.rays, np.inf, np.float32), 0.0, step_rad, min_m, max_m)


@cache
def directions(lidar: Lidar) -> int:
    """Return a shared table of the cosine and sine of each ray, from the robot's front."""
    angles_rad = lidar.mount.bearing_rad(empty_scan(lidar).step_rad * np.arange(lidar.rays))
    return share(np.exp(1j * angles_rad).view(float))


@equation
def _add_wall(world: Block, pose: _Four, line: _Four, in_range: Mask) -> None:
    """While walls are added, the scan holds 1 / range, so that no ray needs a division for each.

    A ray's direction is a P + b Q, where P and Q lead to a wall's ends. It hits the wall if neither
    a nor b is negative, at a range of 1 / (a + b).
    """
    scan, table, (x_m, y_m, sin, cos) = world.scan, world.ray_directions, pose
    east_m, north_m = line[0] - x_m, line[1] - y_m
    p_x, p_y = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
    east_m, north_m = east_m + line[2], north_m + line[3]
    q_x, q_y = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
    cross_m2 = fma(p_x, q_y, -p_y * q_x)
    scale = where(in_range & (abs(cross_m2) > _EDGE_ON_M2), 1 / cross_m2, 0)
    p_x, p_y, q_x, q_y = p_x * scale, -p_y * scale, -q_x * scale, q_y * scale
    for ray in range(len(scan.ranges_m)):
        ahead, left, before = read(table, 2 * ray), read(table, 2 * ray + 1), scan.ranges_m[ray]
        a, b = fma(q_y, ahead, q_x * left), fma(p_y, ahead, p_x * left)
        scan.ranges_m[ray] = where(smaller(a, b) >= -_ROUNDING, larger(a + b, before), before)


@equation
def _is_in_range(scan: Block, offset_m: tuple[Lanes, Lanes]) -> Mask:
    return fma(offset_m[0], offset_m[0], offset_m[1] * offset_m[1]) <= scan.max_m * scan.max_m


@equation
def cast_rays(world: Block) -> None:
    body, scan, own = world.body, world.scan, world.segments
    sin, cos = sin_cos(body.heading_turn)
    x_m = fma(scan.forward_m, cos, body.x_m) - scan.left_m * sin
    y_m = fma(scan.forward_m, sin, body.y_m) + scan.left_m * cos
    pose = x_m, y_m, sin, cos
    for ray in range(scan.rays):
        scan.ranges_m[ray] = 0
    if is_on(world.segments.seen):
        for n in range(len(own.seen)):
            line = own.x_m[n], own.y_m[n], own.along_x_m[n], own.along_y_m[n]
            _add_wall(world, pose, line, scan.max_m > 0)
    if is_on(world.walls.present):
        for n in range(world.walls.count):
            in_range = _is_in_range(scan, walls.offset(world.walls, n, x_m, y_m))
            if any_lane(in_range):
                _add_wall(world, pose, walls.line(world.walls, n), in_range)
    for ray in range(scan.rays):
        sin, cos = sin_cos(wrap(fma(scan.step_turn, ray, scan.first_turn + body.heading_turn)))
        range_m = arena.room_range_m(world, x_m, y_m, sin, cos)
        if len(own.seen) + len(world.walls.present):
            range_m = smaller(1 / scan.ranges_m[ray], range_m)
        range_m = where(range_m > scan.max_m, math.inf, range_m)
        scan.ranges_m[ray] = where(range_m < scan.min_m, -math.inf, range_m)
