"""The simulated lidar of a wheeled body.

A scan is right for every return within `horizon_m` of the axle. A live one has no horizon. In a
fusion it is as far as the gate and the adapters look, which saves most of the work: each agent
lists the walls that are so near, and casts only the rays that point at them.
"""

import math
from functools import cache

import numpy as np

from bbd_controller.core.robot import Lidar
from bbd_controller.core.signals import Scan
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, any_lane, fma, where
from bbd_controller.kernels.lists import most, put
from bbd_controller.kernels.numerics import larger, sin_cos, smaller, wrap
from bbd_controller.kernels.population import Layout, Values, is_on, scalars
from bbd_controller.kernels.tables import read, read_each, share
from bbd_controller.safety import obstacles
from bbd_controller.sim import arena, fan, segments, walls
from bbd_controller.sim.settings import Conditions

HEIGHT_M = 0.17  # Of its beam, as on a TurtleBot3.
_EDGE_ON_M2 = 1e-5  # Below this, rounding decides which side of a wall the lidar is on.
_ROUNDING = 1e-6
_LISTED_WALLS = 24  # Of the arena's own. With more than that nearby, a scan takes several passes.
_LISTED_WITHIN = 1.1  # Times the range that counts: a wall seen edge on may read a little short.
_HORIZON_SLACK = 1.005  # For rounding.
_Four = tuple[Lanes, Lanes, Lanes, Lanes]


def empty_scan(lidar: Lidar) -> Scan:
    """Return a scan of the open floor. Its numbers are float32, as they are in a message."""
    limits = math.tau / lidar.rays, lidar.min_range_m, lidar.max_range_m
    step_rad, min_m, max_m = np.array(limits, np.float32).tolist()
    return Scan(np.full(lidar.rays, np.inf, np.float32), 0.0, step_rad, min_m, max_m)


@cache
def _directions(lidar: Lidar) -> int:
    """Return a shared table of the cosine and sine of each ray, from the robot's front."""
    angles_rad = lidar.mount.bearing_rad(empty_scan(lidar).step_rad * np.arange(lidar.rays))
    return share(np.exp(1j * angles_rad).view(float))


def layout(conditions: Conditions) -> Layout:
    capacity = conditions.seen_segments + _LISTED_WALLS * conditions.arena.has_own_walls
    return {
        "directions": int,
        **scalars("listed_m listed"),
        "fan": fan.LAYOUT,
        "near": (capacity, 4),  # The way from the lidar to a wall's start, and on to its end.
    }


def constants(lidar: Lidar, horizon_m: float) -> Values:
    offset_m = math.hypot(lidar.forward_m, lidar.left_m)
    horizon_m = max(horizon_m, offset_m + lidar.min_range_m)  # A return of -inf always counts.
    return {
        "directions": _directions(lidar),
        "listed_m": _LISTED_WITHIN * min(horizon_m + offset_m, lidar.max_range_m),
        "fan": {"horizon_m": _HORIZON_SLACK * horizon_m},
    }


@equation
def _is_within(offset_m: tuple[Lanes, Lanes], range_m: Lanes) -> Mask:
    return fma(offset_m[0], offset_m[0], offset_m[1] * offset_m[1]) <= range_m * range_m


@equation
def _list(lidar: Block, pose: _Four, line: _Four, is_near: Mask) -> None:
    start_x_m, start_y_m, along_x_m, along_y_m = line
    entry = start_x_m - pose[0], start_y_m - pose[1], along_x_m, along_y_m
    put(lidar.near, lidar.listed, is_near, entry)
    lidar.listed = where(is_near, lidar.listed + 1, lidar.listed)


@equation
def _list_segments(lidar: Block, own: Block, pose: _Four) -> None:
    for n in range(len(own.seen)):
        is_near = _is_within(segments.offset(own, n, pose[0], pose[1]), lidar.listed_m)
        line = own.x_m[n], own.y_m[n], own.along_x_m[n], own.along_y_m[n]
        _list(lidar, pose, line, is_near)


@equation
def _list_walls(world: Block, pose: _Four, first: int) -> int:
    """List the arena's walls from `first` on. Return the first for which a list has no room."""
    lidar, table, (x_m, y_m, _, _) = world.lidar, world.walls, pose
    within_m = smaller(lidar.listed_m, world.scan.max_m)
    n = walls.next_near(table, first, x_m, y_m, within_m)
    while n < table.count:
        is_near = _is_within(walls.offset(table, n, x_m, y_m), within_m)
        if any_lane(is_near):
            if any_lane(is_near & (lidar.listed == len(lidar.near))):
                break
            _list(lidar, pose, walls.line(table, n), is_near)
        n = walls.next_near(table, n + 1, x_m, y_m, within_m)
    return n


@equation
def _invert(lidar: Block, sin: Lanes, cos: Lanes) -> int:
    """Replace each listed wall by the factors of a and b in `_per_m`. Return the most walls."""
    near, count = lidar.near, most(lidar.listed)
    for n in range(count):
        east_m, north_m = near[n, 0], near[n, 1]
        p_x, p_y = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
        east_m, north_m = east_m + near[n, 2], north_m + near[n, 3]
        q_x, q_y = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
        cross_m2 = fma(p_x, q_y, -p_y * q_x)
        scale = where((lidar.listed > n) & (abs(cross_m2) > _EDGE_ON_M2), 1 / cross_m2, 0)
        near[n, 0], near[n, 1] = q_y * scale, -q_x * scale
        near[n, 2], near[n, 3] = -p_y * scale, p_x * scale
    lidar.listed = 0
    return int(count)


@equation
def _per_m(near: Block, count: int, ahead: Lanes, left: Lanes, per_m: Lanes) -> Lanes:
    """Return 1 / range to the nearest listed wall, if that is larger. It needs no division.

    A ray's direction is a P + b Q, where P and Q lead to a wall's ends. It hits the wall if neither
    a nor b is negative, at a range of 1 / (a + b).
    """
    for n in range(count):
        a, b = fma(near[n, 0], ahead, near[n, 1] * left), fma(near[n, 2], ahead, near[n, 3] * left)
        per_m = where(smaller(a, b) >= -_ROUNDING, larger(a + b, per_m), per_m)
    return per_m


@equation
def _list_all(world: Block, pose: _Four) -> bool:
    """Return whether the lists overflowed. If so, the scan has 1 / range to the earlier walls."""
    lidar, scan, table, overflowed = world.lidar, world.scan, world.lidar.directions, False
    if is_on(world.segments.seen):
        _list_segments(lidar, world.segments, pose)
    if is_on(world.walls.present):
        n = 0
        while True:
            n = _list_walls(world, pose, n)
            if n >= world.walls.count:
                break
            count = _invert(lidar, pose[2], pose[3])
            for ray in range(scan.rays):
                ahead, left = read(table, 2 * ray), read(table, 2 * ray + 1)
                before = scan.ranges_m[ray] if overflowed else 0 * scan.max_m
                scan.ranges_m[ray] = _per_m(lidar.near, count, ahead, left, before)
            overflowed = True
    return overflowed


@equation
def cast_rays(world: Block) -> None:
    body, scan, lidar, table = world.body, world.scan, world.lidar, world.lidar.directions
    sin, cos = sin_cos(body.heading_turn)
    x_m = fma(scan.forward_m, cos, body.x_m) - scan.left_m * sin
    y_m = fma(scan.forward_m, sin, body.y_m) + scan.left_m * cos
    overflowed, count = _list_all(world, (x_m, y_m, sin, cos)), 0
    is_whole = fan.choose_rays(world, x_m, y_m, overflowed)
    if is_on(world.lidar.near):
        count = _invert(lidar, sin, cos)
    for n in range(obstacles.entries(scan)):
        ray = smaller(obstacles.ray_of(scan, n), scan.rays - 1)  # Past the end of a short scan.
        sin, cos = sin_cos(wrap(fma(scan.step_turn, ray, scan.first_turn + body.heading_turn)))
        range_m = arena.room_range_m(world, x_m, y_m, sin, cos)
        if is_on(world.lidar.near):
            per_m = scan.ranges_m[n] if overflowed else 0 * scan.max_m
            if is_whole:
                ahead, left = read(table, 2 * n), read(table, 2 * n + 1)
                per_m = _per_m(lidar.near, count, ahead, left, per_m)
            elif count:
                each = read_each(table, 2 * ray), read_each(table, 2 * ray + 1)
                per_m = _per_m(lidar.near, count, each[0], each[1], per_m)
            range_m = smaller(1 / per_m, range_m)
        range_m = where(range_m > scan.max_m, math.inf, range_m)
        scan.ranges_m[n] = where(range_m < scan.min_m, -math.inf, range_m)
