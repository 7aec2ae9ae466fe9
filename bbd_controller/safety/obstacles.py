"""Which way a laser scan forbids."""

import math

from bbd_controller.core.kernels import Block, equation
from bbd_controller.core.lanes import fma, where
from bbd_controller.core.numerics import sin_cos, wrap
from bbd_controller.core.population import Layout, Values, scalars
from bbd_controller.core.robot import Wheeled
from bbd_controller.core.signals import Scan


def layout(rays: int) -> Layout:
    return {
        "ranges_m": (rays,),
        "rays": int,
        **scalars("first_turn step_turn min_m max_m forward_m reach_m sighted"),
    }


def geometry(scan: Scan, robot: Wheeled) -> Values:
    """Return all of a scan but its ranges, with angles counted from the robot's front."""
    return {
        "rays": len(scan.ranges_m),
        "first_turn": (scan.first_rad + robot.lidar.yaw_rad) / math.tau,
        "step_turn": scan.step_rad / math.tau,
        "min_m": scan.min_m,
        "max_m": scan.max_m,
        "forward_m": robot.lidar.forward_m,
        "reach_m": robot.body.radius_m + robot.limits.clearance_m,
    }


@equation
def find_obstacles(scan: Block, limiter: Block) -> None:
    """Block each direction that leads nearer to a point within reach. Turning is always free.

    `sighted` becomes 1 if any ray is a reading; a covered or broken lidar has none.
    """
    scan.sighted = limiter.blocked_ahead = limiter.blocked_behind = 0
    for ray in range(scan.rays):
        range_m = scan.ranges_m[ray]
        too_near = range_m == -math.inf
        measured = (range_m > 0) & (range_m >= scan.min_m) & (range_m <= scan.max_m)
        scan.sighted = where(measured | too_near | (range_m > scan.max_m), 1, scan.sighted)
        range_m = where(too_near, scan.min_m, range_m)
        sin, cos = sin_cos(wrap(fma(scan.step_turn, ray, scan.first_turn)))
        x_m, y_m = fma(range_m, cos, scan.forward_m), range_m * sin
        near = measured & (fma(x_m, x_m, y_m * y_m) < scan.reach_m * scan.reach_m)
        # A point that is too near to measure is known only by its direction.
        side = where(too_near, cos, where(near, x_m, 0))
        limiter.blocked_ahead = where(side > 0, 1, limiter.blocked_ahead)
        limiter.blocked_behind = where(side < 0, 1, limiter.blocked_behind)
