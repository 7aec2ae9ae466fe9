"""Chooses each agent's rays: one fan of directions, which covers all walls within a horizon."""

import math

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, any_lane, fma, rint, sqrt, where
from bbd_controller.kernels.lists import most
from bbd_controller.kernels.numerics import arctan2_turn, clamp, larger, smaller, wrap
from bbd_controller.kernels.population import is_on, scalars

# The horizon is a circle round the axle, which is at x and y from the lidar. Turns are from east.
LAYOUT = scalars("horizon_m axle_x_m axle_y_m low_turn high_turn")
_SLACK_TURN = 1e-3  # On each side, for rounding.
_UNSURE_TURN = 0.45  # A wall that spans more is so near that it may be on either side.
_WIDEST_TURN = 0.75  # With a wider fan, a whole scan is as quick.
_SIDES = (1, 0), (0, 1), (-1, 0), (0, -1)  # The directions of a room's sides.
_Line = tuple[Lanes, Lanes, Lanes, Lanes]  # The way from the lidar to its start, and on to its end.


@equation
def _widen(fan: Block, line: _Line, counts: Mask) -> None:
    """Cover the part of a wall that is within the horizon, or else its nearest point."""
    start_x_m, start_y_m, along_x_m, along_y_m = line
    x_m, y_m = fan.axle_x_m - start_x_m, fan.axle_y_m - start_y_m
    per_m2 = 1 / fma(along_x_m, along_x_m, along_y_m * along_y_m)
    middle = fma(x_m, along_x_m, y_m * along_y_m) * per_m2  # Of the chord, as a share of the wall.
    x_m, y_m = fma(-middle, along_x_m, x_m), fma(-middle, along_y_m, y_m)
    half = sqrt(larger(fan.horizon_m * fan.horizon_m - fma(x_m, x_m, y_m * y_m), 0) * per_m2)
    first_turn = _direction_turn(line, middle - half)
    span_turn = wrap(_direction_turn(line, middle + half) - first_turn)
    half_turn = where(abs(span_turn) < _UNSURE_TURN, 0.5 * abs(span_turn) + _SLACK_TURN, 1)
    centre_turn = fma(span_turn, 0.5, first_turn)
    before_turn = where(fan.low_turn < fan.high_turn, (fan.low_turn + fan.high_turn) * 0.5, 0)
    centre_turn = before_turn + wrap(centre_turn - before_turn)
    counts = counts & (abs(centre_turn) < math.inf)  # From a pose of NaN, no ray returns.
    fan.low_turn = where(counts, smaller(centre_turn - half_turn, fan.low_turn), fan.low_turn)
    fan.high_turn = where(counts, larger(centre_turn + half_turn, fan.high_turn), fan.high_turn)


@equation
def _direction_turn(line: _Line, share: Lanes) -> Lanes:
    share = clamp(share, 0.0, 1.0)
    return arctan2_turn(fma(share, line[3], line[1]), fma(share, line[2], line[0]))


@equation
def _is_too_wide(fan: Block) -> bool:
    return bool(any_lane(fan.high_turn - fan.low_turn > _WIDEST_TURN))


@equation
def _cover_room(fan: Block, room: Block, body: Block, x_m: Lanes, y_m: Lanes) -> None:
    for side in range(len(_SIDES)):
        east, north = _SIDES[side]
        gap_m = abs(east) * room.wall_x_m + abs(north) * room.wall_y_m
        is_near = gap_m - (east * body.x_m + north * body.y_m) < fan.horizon_m
        if any_lane(is_near):
            start_x_m, start_y_m = (east + north) * room.wall_x_m, (north - east) * room.wall_y_m
            along_x_m, along_y_m = -2 * north * room.wall_x_m, 2 * east * room.wall_y_m
            _widen(fan, (start_x_m - x_m, start_y_m - y_m, along_x_m, along_y_m), is_near)


@equation
def _cover_all(world: Block, x_m: Lanes, y_m: Lanes) -> bool:
    """Return whether every agent has a fan that is narrow enough."""
    lidar, fan, room, body = world.lidar, world.lidar.fan, world.room, world.body
    fan.axle_x_m, fan.axle_y_m = body.x_m - x_m, body.y_m - y_m
    fan.low_turn, fan.high_turn = math.inf, -math.inf
    if is_on(world.walled):
        if any_lane((abs(x_m) >= room.wall_x_m) | (abs(y_m) >= room.wall_y_m)):
            return False  # Rays that lead away from the room then read -inf.
        _cover_room(fan, room, body, x_m, y_m)
    if is_on(world.lidar.near):
        for n in range(most(lidar.listed)):
            if _is_too_wide(fan):
                break
            line = lidar.near[n, 0], lidar.near[n, 1], lidar.near[n, 2], lidar.near[n, 3]
            _widen(fan, line, lidar.listed > n)
    return not _is_too_wide(fan)


@equation
def choose_rays(world: Block, x_m: Lanes, y_m: Lanes, needs_all: bool) -> bool:
    """Set the rays that the scan holds, for a lidar at that place. Return whether it is whole."""
    fan, scan = world.lidar.fan, world.scan
    if needs_all or any_lane(fan.horizon_m > scan.max_m) or not _cover_all(world, x_m, y_m):
        scan.left_out = scan.skipped = 0
        return True
    has_any = fan.low_turn < fan.high_turn
    first_turn = where(scan.step_turn > 0, fan.low_turn, fan.high_turn)
    first = (first_turn - scan.first_turn - world.body.heading_turn) / scan.step_turn
    count = rint(fma(fan.high_turn - fan.low_turn, scan.rays, 0.5))
    count, first = where(has_any, count, 0), where(has_any, rint(first + 0.5) % scan.rays, 0)
    scan.skip_at = larger(first + count - scan.rays, 0)  # The fan may pass the scan's seam.
    scan.skipped, scan.left_out = first - scan.skip_at, scan.rays - count
    return False
