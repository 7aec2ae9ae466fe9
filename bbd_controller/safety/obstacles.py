"""Finds the directions that a scan's returns block, for both evolution and the gate."""

import math

from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import Scan
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, fma, where
from bbd_controller.kernels.lists import most
from bbd_controller.kernels.numerics import sin_cos, wrap
from bbd_controller.kernels.population import Layout, Values, is_on, scalars

_SLACK = 1.001  # For rounding.


def layout(rays: int) -> Layout:
    """A fused simulation leaves out rays that can return nothing near enough to matter.

    The others are the first entries of `ranges_m`, in order, with `skipped` missing at `skip_at`.
    """
    return {
        "ranges_m": (rays,),
        "rays": int,
        **scalars("left_out skip_at skipped"),
        "is_new": (),  # In a simulation: whether the scan is of this tick.
        **scalars("first_turn step_turn min_m max_m too_near_m forward_m left_m radius_m reach_m"),
    }


def geometry(scan: Scan, robot: RobotSettings) -> Values:
    """Return a scan's layout values other than its ranges, with angles from the robot's front."""
    mount = scan.mount or robot.lidar.mount
    return {
        "rays": len(scan.ranges_m),
        "first_turn": mount.bearing_rad(scan.first_rad) / math.tau,
        "step_turn": (-scan.step_rad if mount.upside_down else scan.step_rad) / math.tau,
        "min_m": scan.min_m,
        "max_m": scan.max_m,
        # The farthest that a return of -inf can be. With no range_min it may be outside the body.
        "too_near_m": scan.min_m or 2 * robot.body.radius_m,
        "forward_m": mount.forward_m,
        "left_m": mount.left_m,
        "radius_m": robot.body.radius_m,
        "reach_m": robot.body.radius_m + robot.limits.clearance_m,
    }


@equation
def entries(scan: Block) -> int:
    """Return how many entries the longest of the agents' scans has."""
    return int(most(scan.rays - scan.left_out))


@equation
def ray_of(scan: Block, entry: int) -> Lanes:
    return where(scan.skip_at > entry, entry, scan.skipped + entry)


@equation
def direction_turn(scan: Block, entry: int) -> Lanes:
    """Return the direction of an entry's ray, from the robot's front."""
    return wrap(fma(scan.step_turn, ray_of(scan, entry), scan.first_turn))


@equation
def _range_m(scan: Block, entry: int) -> Lanes:
    return where(scan.left_out < scan.rays - entry, scan.ranges_m[entry], math.inf)


@equation
def may_block(scan: Block, entry: int) -> bool:
    """A quick test, which is false only if `locate` would find no obstacle for any agent."""
    farthest_m = _SLACK * scan.reach_m + abs(scan.forward_m) + abs(scan.left_m)
    return bool(any_lane(scan.ranges_m[entry] <= farthest_m))


@equation
def hit(scan: Block, entry: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return a ray's end as x and y from the axle, whether it is a return, and a self-hit."""
    range_m = _range_m(scan, entry)
    too_near = range_m == -math.inf
    is_return = too_near | ((range_m > 0) & (range_m >= scan.min_m) & (range_m <= scan.max_m))
    range_m = where(too_near, scan.too_near_m, range_m)
    sin, cos = sin_cos(direction_turn(scan, entry))
    x_m, y_m = fma(range_m, cos, scan.forward_m), fma(range_m, sin, scan.left_m)
    return (
        x_m,
        y_m,
        is_return,
        is_return & (fma(x_m, x_m, y_m * y_m) < scan.radius_m * scan.radius_m),
    )


@equation
def locate(scan: Block, entry: int) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """Return a hit's x and y from the axle, whether it is an obstacle, and whether a self-hit."""
    x_m, y_m, is_return, is_own = hit(scan, entry)
    is_near = is_return & (fma(x_m, x_m, y_m * y_m) < scan.reach_m * scan.reach_m)
    return x_m, y_m, (is_near | (_range_m(scan, entry) == -math.inf)) & ~is_own, is_own


@equation
def _along_axis(limiter: Block, x_m: Lanes, y_m: Lanes) -> tuple[Lanes, Lanes]:
    """Return a point of the robot's frame as how far it is along the axis, and to its left."""
    if is_on(limiter.axis):
        cos, sin = limiter.axis[0], limiter.axis[1]
        return fma(x_m, cos, y_m * sin), fma(y_m, cos, -x_m * sin)
    return x_m, y_m


@equation
def find_obstacles(scan: Block, limiter: Block) -> None:
    """Block each way along the limiter's axis that approaches a point within reach.

    Turning is never blocked.
    """
    limiter.blocked_ahead = limiter.blocked_behind = 0
    forward_m, left_m = _along_axis(limiter, scan.forward_m, scan.left_m)
    for entry in range(entries(scan)):
        if not may_block(scan, entry):
            continue
        x_m, y_m, is_obstacle, _ = locate(scan, entry)
        x_m, y_m = _along_axis(limiter, x_m, y_m)
        ahead, behind = is_obstacle & (x_m > 0), is_obstacle & (x_m < 0)
        unmeasured = is_obstacle & (scan.ranges_m[entry] == -math.inf)
        if any_lane(unmeasured):
            # The hit may be anywhere on its ray, which may pass abeam of the body, outside it.
            across_m = (left_m * x_m - forward_m * y_m) / (x_m - forward_m)
            either = unmeasured & (x_m * forward_m < 0) & (abs(across_m) > scan.radius_m)
            ahead, behind = ahead | either, behind | either
        limiter.blocked_ahead = where(ahead, 1, limiter.blocked_ahead)
        limiter.blocked_behind = where(behind, 1, limiter.blocked_behind)
