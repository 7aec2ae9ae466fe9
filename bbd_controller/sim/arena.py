"""An open floor or a rectangular room, with collisions and lidar ray casting."""

import math

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.robot import BodySettings, Lidar
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import Scan
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma, where
from bbd_controller.kernels.numerics import larger, sin_cos, smaller, wrap
from bbd_controller.kernels.population import Values, is_on, scalars
from bbd_controller.sim import segments
from bbd_controller.sim.settings import Arena

LIDAR_HEIGHT_M = 0.17  # Of a simulated beam, as on a TurtleBot3.
LAYOUT = scalars("wall_x_m wall_y_m free_x_m free_y_m touching touched")


def constants(arena: Arena, body: BodySettings) -> Values:
    half_x_m, half_y_m = arena.length_m / 2, arena.width_m / 2
    return {
        "wall_x_m": half_x_m,
        "wall_y_m": half_y_m,
        "free_x_m": half_x_m - body.radius_m,
        "free_y_m": half_y_m - body.radius_m,
    }


def place(
    arena: Arena, distance_m: tuple[float, float], seeds: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Return a start and a goal, each (2, seeds), a random distance and direction apart."""
    bearing_rad = uniform(seeds, "bearing", (0, math.tau))
    direction = np.vstack([np.cos(bearing_rad), np.sin(bearing_rad)])
    offset_m = uniform(seeds, "distance", distance_m) * direction
    if not arena.walls:
        return np.zeros_like(offset_m), offset_m
    room_m = np.array([[arena.length_m], [arena.width_m]]) - 2 * arena.margin_m
    middle_m = uniform(seeds, "place", (-0.5, 0.5), count=2) * (room_m - np.abs(offset_m))
    return middle_m - offset_m / 2, middle_m + offset_m / 2


def corners(arena: Arena) -> list[tuple[float, float]]:
    """Return the walls as a closed polyline."""
    x_m, y_m = arena.length_m / 2, arena.width_m / 2
    line = [(x_m, y_m), (-x_m, y_m), (-x_m, -y_m), (x_m, -y_m), (x_m, y_m)]
    return line if arena.walls else []


def empty_scan(lidar: Lidar) -> Scan:
    """Return a scan of the open floor. Its numbers are float32, as they are in a message."""
    limits = math.tau / lidar.rays, lidar.min_range_m, lidar.max_range_m
    step_rad, min_m, max_m = np.array(limits, np.float32).tolist()
    return Scan(np.full(lidar.rays, np.inf, np.float32), 0.0, step_rad, min_m, max_m)


@equation
def keep_inside(room: Block, body: Block) -> None:
    """Walls are solid: the body slides along one, and the contact is recorded."""
    outside = (abs(body.x_m) > room.free_x_m) | (abs(body.y_m) > room.free_y_m)
    room.touching = where(outside, 1, 0)
    room.touched = where(outside, 1, room.touched)
    body.x_m = smaller(larger(body.x_m, -room.free_x_m), room.free_x_m)
    body.y_m = smaller(larger(body.y_m, -room.free_y_m), room.free_y_m)


@equation
def cast_rays(world: Block) -> None:
    room, body, scan = world.room, world.body, world.scan
    sin, cos = sin_cos(body.heading_turn)
    x_m = fma(scan.forward_m, cos, body.x_m) - scan.left_m * sin
    y_m = fma(scan.forward_m, sin, body.y_m) + scan.left_m * cos
    for ray in range(scan.rays):
        sin, cos = sin_cos(wrap(fma(scan.step_turn, ray, scan.first_turn + body.heading_turn)))
        range_m = scan.max_m + math.inf
        if is_on(world.walled):
            to_x_m = (room.wall_x_m - where(cos > 0, x_m, -x_m)) / abs(cos)
            to_y_m = (room.wall_y_m - where(sin > 0, y_m, -y_m)) / abs(sin)
            range_m = smaller(to_x_m, to_y_m)
        if is_on(world.segments.seen):
            range_m = segments.shorten_ray(world.segments, x_m, y_m, sin, cos, range_m)
        range_m = where(range_m > scan.max_m, math.inf, range_m)
        scan.ranges_m[ray] = where(range_m < scan.min_m, -math.inf, range_m)
