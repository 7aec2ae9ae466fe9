"""The walls of `arena.segments` and `arena.map`: one table, which every trial's equations read."""

from functools import lru_cache

import numpy as np

from bbd_controller.core.run_config import TickConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, any_lane, fma, sqrt, where
from bbd_controller.kernels.numerics import clamp, larger
from bbd_controller.kernels.population import Layout, Values, scalars, switch
from bbd_controller.kernels.tables import read, share
from bbd_controller.sim.segments import shortened
from bbd_controller.sim.settings import Arena, Conditions

_COLUMNS = 6  # Its start, the way to its end, and that way over its squared length: x, y of each.
_SMALLEST_GROUP, _FEWEST_GROUPED = 4, 32
_ODD_POWERS = 0xAAAAAAAA  # Of 2, as bits.
_BOX_SLACK_M = 0.01  # For rounding.
_OVERLAP_M = 1e-4  # Each end is this much longer, so that no ray passes between walls that meet.
_WEDGED = 0.99  # A body that is left nearer than this share of its radius has been squeezed.


@lru_cache(8)
def ends_m(arena: Arena) -> np.ndarray:
    """Return (walls, 2) ends as x + iy, without the sides of a rectangular room."""
    given_m = np.array(arena.segments, float).reshape(-1, 4).view(complex)
    traced_m = (np.column_stack([each, np.roll(each, -1)]) for each in arena.outlines_m)
    all_m = np.vstack([given_m, *traced_m])
    return np.asarray(all_m[all_m[:, 0] != all_m[:, 1]])


@lru_cache(8)
def _table(arena: Arena) -> int:
    first_m, last_m = ends_m(arena).T
    more_m = _OVERLAP_M * (last_m - first_m) / abs(last_m - first_m)
    along_m = last_m - first_m + 2 * more_m
    return share(np.column_stack([first_m - more_m, along_m, 1 / along_m.conj()]).view(float))


@lru_cache(8)
def _groups(arena: Arena) -> tuple[int, int]:
    """Return a table of the boxes round groups of walls, and the size of a group of them all.

    A group is 4, 16, 64... walls in a row, which on an outline lie close together. The one of
    `size` that begins at wall n has row (all + n) / size: x and y of its centre and its half size.
    """
    if len(ends := ends_m(arena)) < _FEWEST_GROUPED:
        return 0, 1
    size = _SMALLEST_GROUP
    while size < len(ends):
        size *= 4
    points_m = np.pad(ends, ((0, size - len(ends)), (0, 0)), "edge").view(float)
    rows, groups = np.zeros((size // 2, 4)), 1
    while groups * _SMALLEST_GROUP <= size:
        grouped_m = points_m.reshape(groups, -1, 2)
        low_m, high_m = grouped_m.min(axis=1), grouped_m.max(axis=1)
        rows[groups : 2 * groups] = (
            np.hstack([high_m + low_m, high_m - low_m + 2 * _BOX_SLACK_M]) / 2
        )
        groups *= 4
    return share(rows), size


def layout(arena: Arena) -> Layout:
    """It is the same for any number of walls, so one kernel serves every map."""
    counts = dict.fromkeys(("table", "count", "boxes", "all", "steps"), int)
    return {"present": switch(arena.has_own_walls), **counts, **scalars("radius_m")}


def constants(config: TickConfig, conditions: Conditions) -> Values:
    arena, radius_m = conditions.arena, config.body.radius_m
    longest_m = config.limits.linear_mps * conditions.wheels.wheel_gain[1] * config.dt_s
    steps = 1 + int(2 * longest_m / radius_m)  # In a longer step it could pass through a wall.
    tables = dict(zip(("table", "boxes", "all"), (_table(arena), *_groups(arena)), strict=True))
    return {**tables, "count": len(ends_m(arena)), "steps": steps, "radius_m": radius_m}


@equation
def next_near(walls: Block, n: int, x_m: Lanes, y_m: Lanes, within_m: Lanes) -> int:
    """Return the first wall from the nth on that may be so near any agent's place, along x and y.

    If there is none, it is `walls.count` or more.
    """
    table = walls.boxes
    if not table:
        return n
    size = n & -n if n else walls.all  # The largest power of 2 that divides n.
    while size >= _SMALLEST_GROUP and n < walls.count:
        if size & _ODD_POWERS:
            size >>= 1
        at = 4 * ((walls.all + n) // size)
        beyond_x_m = abs(x_m - read(table, at)) - read(table, at + 2)
        beyond_y_m = abs(y_m - read(table, at + 1)) - read(table, at + 3)
        if any_lane(~(larger(beyond_x_m, beyond_y_m) > within_m)):
            size >>= 2
        else:
            n += size
            size = n & -n
    return n


@equation
def line(walls: Block, n: int) -> tuple[float, float, float, float]:
    """Return x and y of a wall's start, and of the way to its end."""
    table, at = walls.table, n * _COLUMNS
    return read(table, at), read(table, at + 1), read(table, at + 2), read(table, at + 3)


@equation
def offset(walls: Block, n: int, x_m: Lanes, y_m: Lanes) -> tuple[Lanes, Lanes]:
    """Return the way from a wall's nearest point to a place."""
    start_x_m, start_y_m, along_x_m, along_y_m = line(walls, n)
    x_m, y_m, at = x_m - start_x_m, y_m - start_y_m, n * _COLUMNS
    share = clamp(fma(x_m, read(walls.table, at + 4), y_m * read(walls.table, at + 5)), 0.0, 1.0)
    return fma(-share, along_x_m, x_m), fma(-share, along_y_m, y_m)


@equation
def shorten_ray(
    walls: Block, x_m: Lanes, y_m: Lanes, sin: Lanes, cos: Lanes, range_m: Lanes
) -> Lanes:
    """Return the range from a point to the first wall in a direction, if it is shorter."""
    half_m = range_m * 0.5
    middle_x_m, middle_y_m = fma(half_m, cos, x_m), fma(half_m, sin, y_m)
    half_m = half_m * larger(abs(cos), abs(sin))
    n = next_near(walls, 0, middle_x_m, middle_y_m, half_m)
    while n < walls.count:
        start_x_m, start_y_m, along_x_m, along_y_m = line(walls, n)
        to_x_m, to_y_m = start_x_m - x_m, start_y_m - y_m
        range_m = shortened(range_m, sin, cos, to_x_m, to_y_m, along_x_m, along_y_m)
        n = next_near(walls, n + 1, middle_x_m, middle_y_m, half_m)
    return range_m


@equation
def _push_out(walls: Block, body: Block, radius_m: Lanes) -> Mask:
    """Move the body out of each wall that it overlaps, and return whether there was one."""
    met, radius_m2 = radius_m < 0, radius_m * radius_m
    n = next_near(walls, 0, body.x_m, body.y_m, radius_m)
    while n < walls.count:
        x_m, y_m = offset(walls, n, body.x_m, body.y_m)
        square_m2 = fma(x_m, x_m, y_m * y_m)
        overlaps = square_m2 < radius_m2
        if any_lane(overlaps):
            met, push = met | overlaps, radius_m / larger(sqrt(square_m2), 1e-9) - 1
            body.x_m = where(overlaps, fma(push, x_m, body.x_m), body.x_m)
            body.y_m = where(overlaps, fma(push, y_m, body.y_m), body.y_m)
        n = next_near(walls, n + 1, body.x_m, body.y_m, radius_m)
    return met


@equation
def keep_off(walls: Block, body: Block, from_x_m: Lanes, from_y_m: Lanes) -> Mask:
    """Take the body's move from that place again, sliding along walls. Return if it met one."""
    step_x_m, step_y_m = (body.x_m - from_x_m) / walls.steps, (body.y_m - from_y_m) / walls.steps
    body.x_m, body.y_m, met = from_x_m, from_y_m, walls.radius_m < 0
    for _ in range(walls.steps):
        from_x_m, from_y_m = body.x_m, body.y_m
        body.x_m, body.y_m = from_x_m + step_x_m, from_y_m + step_y_m
        meets = _push_out(walls, body, walls.radius_m)
        if any_lane(meets):  # In a sharp corner, one wall pushes it into the other.
            stuck = _push_out(walls, body, walls.radius_m * _WEDGED)
            body.x_m, body.y_m = where(stuck, from_x_m, body.x_m), where(stuck, from_y_m, body.y_m)
            met = met | meets
    return met
