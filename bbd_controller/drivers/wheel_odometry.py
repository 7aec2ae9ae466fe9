"""Differential-drive kinematics: wheel travel to odometry, and a twist to wheel speeds."""

import math
from collections import deque

from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import STILL, Odometry, Twist

_SPEED_STEPS = 5  # One step holds too few encoder counts to give a speed.


class Odometer:
    def __init__(self, track_m: float) -> None:
        self._track_m = track_m
        self._steps: deque[tuple[float, float, float]] = deque(maxlen=_SPEED_STEPS)
        self.odometry = Odometry(0.0, 0.0, 0.0, STILL)

    def roll(self, left_m: float, right_m: float, elapsed_s: float) -> None:
        arc_m, turn_rad = (left_m + right_m) / 2, (right_m - left_m) / self._track_m
        half_rad = turn_rad / 2
        chord_m = arc_m * (math.sin(half_rad) / half_rad if half_rad else 1)
        self._steps.append((arc_m, turn_rad, elapsed_s))
        recent_m, recent_rad, recent_s = map(sum, zip(*self._steps, strict=True))
        twist = Twist(recent_m / recent_s, recent_rad / recent_s) if recent_s else STILL
        self.odometry = self.odometry.moved(half_rad, chord_m).moved(half_rad)._replace(twist=twist)


def wheel_speeds_mps(twist: Twist, robot: RobotSettings) -> tuple[float, float]:
    """Return the left and right speeds, limited again because any node can publish `cmd_vel`."""
    if not all(map(math.isfinite, twist)):
        return 0.0, 0.0
    linear, angular, limits = twist.linear_mps, twist.angular_radps, robot.limits
    excess = max(1, abs(linear) / limits.linear_mps, abs(angular) / limits.angular_radps)
    ahead_mps, aside_mps = linear / excess, angular / excess * robot.body.track_m / 2
    return ahead_mps - aside_mps, ahead_mps + aside_mps
