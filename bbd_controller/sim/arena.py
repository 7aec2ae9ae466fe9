"""The walls around a wheeled body: a rectangular room, the arena's own, and those of one trial."""

import math

from bbd_controller.core.robot import BodySettings
from bbd_controller.core.signals import Scenery
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, where
from bbd_controller.kernels.numerics import larger, smaller
from bbd_controller.kernels.population import Values, is_on, scalars
from bbd_controller.sim import segments, walls
from bbd_controller.sim.settings import Arena, Place

LAYOUT = scalars("wall_x_m wall_y_m free_x_m free_y_m touching touched")


def constants(arena: Arena, body: BodySettings) -> Values:
    half_x_m, half_y_m = arena.length_m / 2, arena.width_m / 2
    return {
        "wall_x_m": half_x_m,
        "wall_y_m": half_y_m,
        "free_x_m": half_x_m - body.radius_m,
        "free_y_m": half_y_m - body.radius_m,
    }


def corners(arena: Arena) -> list[tuple[float, float]]:
    """Return the rectangular room as a closed polyline, anticlockwise."""
    x_m, y_m = arena.length_m / 2, arena.width_m / 2
    line = [(x_m, y_m), (-x_m, y_m), (-x_m, -y_m), (x_m, -y_m), (x_m, y_m)]
    return line if arena.has_room else []


def scenery(arena: Arena, goal_m: Place | None = None, goal_radius_m: float = 0.0) -> Scenery:
    """Return all the arena's walls, to be drawn and stored in bags."""
    rows_m = walls.ends_m(arena).view(float).tolist()
    return Scenery(goal_m, goal_radius_m, corners(arena), tuple(map(tuple, rows_m)))


@equation
def keep_inside(world: Block, from_x_m: Lanes, from_y_m: Lanes) -> None:
    """After a move from that place: the body slides along walls, and the contact is recorded."""
    room, body = world.room, world.body
    if is_on(world.segments.x_m):
        segments.keep_off(world.segments, body)
    if is_on(world.walled):
        outside = (abs(body.x_m) > room.free_x_m) | (abs(body.y_m) > room.free_y_m)
        room.touching = where(outside, 1, 0)
        room.touched = where(outside, 1, room.touched)
        body.x_m = smaller(larger(body.x_m, -room.free_x_m), room.free_x_m)
        body.y_m = smaller(larger(body.y_m, -room.free_y_m), room.free_y_m)
    if is_on(world.walls.present):
        met = walls.keep_off(world.walls, body, from_x_m, from_y_m)
        room.touching = where(met, 1, room.touching if is_on(world.walled) else 0)
        room.touched = where(met, 1, room.touched)


@equation
def room_range_m(world: Block, x_m: Lanes, y_m: Lanes, sin: Lanes, cos: Lanes) -> Lanes:
    """Return how far a ray goes to the rectangular room, or inf if there is none."""
    room, range_m = world.room, world.room.wall_x_m + math.inf
    if is_on(world.walled):
        to_x_m = (room.wall_x_m - where(cos > 0, x_m, -x_m)) / abs(cos)
        to_y_m = (room.wall_y_m - where(sin > 0, y_m, -y_m)) / abs(sin)
        range_m = smaller(to_x_m, to_y_m)
    return range_m
