"""Kheperax's standard maze and its 5-8-2 network, written through the public interface alone.

The rules are those of Kheperax 0.2.0 (Grillotti and Cully 2023). Its robot moves on arcs, and its
walls do not push: a robot that overlaps one stays there. So the task moves the robot itself.
"""

import math
from typing import Any, ClassVar

import numpy as np

from bbd_controller import equations as eq

RADIUS_M, STEP_M, RATE_HZ, STEPS, HIDDEN = 0.015, 0.025, 10, 1000, 8
START = 0.15, 0.15, math.pi / 2
WALLS_M = (
    [(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)],
    [(0.25, 0.25), (0.25, 0.75), (0, 0.8), (0, 1)],
    [(0.14, 0.45), (0, 0.65)],
    [(0.25, 0.75), (0.66, 0.875)],
    [(0.525, 0.185), (0.355, 0), (1, 0)],
    [(0.25, 0.5), (0.75, 0.215)],
    [(1, 0.25), (0.435, 0.55)],
)


class Maze(eq.CompiledFloor):
    defaults: ClassVar = {
        "rate_hz": RATE_HZ,
        "duration_s": STEPS / RATE_HZ,
        "body.radius_m": RADIUS_M,
        "body.track_m": 2 * RADIUS_M,
        "body.top_speed_mps": STEP_M * RATE_HZ,
        "limits.linear_mps": 1,
        "limits.angular_radps": 20,
        "limits.linear_mps2": 1000,
        "limits.angular_radps2": 1000,
    }

    @staticmethod
    def parts(config: Any, draw: Any) -> dict[str, Any]:
        return {
            "maze": eq.Walls(*WALLS_M, solid=False),
            "start": eq.Start(*START),
            "lasers": eq.Rangefinders([-math.pi / 4, 0, math.pi / 4], reach_m=0.2),
            "bumpers": eq.Sensor(2),
            "pose": list(START),
            "before_m": [0, 0],  # Kheperax reports the place before the last step.
            "effort_m2": 0,
        }

    @staticmethod
    @eq.equation
    def begin(world: Any) -> None:
        world.bumpers.value[0] = world.bumpers.value[1] = -1

    @staticmethod
    @eq.equation
    def step(world: Any) -> None:
        x_m, y_m, heading_rad = world.pose[0], world.pose[1], world.pose[2]
        world.before_m[0], world.before_m[1] = x_m, y_m
        sin, cos, bumpers = eq.sin(heading_rad), eq.cos(heading_rad), world.bumpers.value
        bumpers[0] = bumpers[1] = -1
        is_stuck = x_m < -1
        for wall in range(world.walls.count):
            east_m, north_m = eq.from_wall(world.walls, wall, x_m, y_m)
            overlaps = east_m**2 + north_m**2 <= RADIUS_M**2
            if eq.any_lane(overlaps):
                is_stuck = is_stuck | overlaps
                is_ahead = overlaps & (east_m * cos + north_m * sin < 0)
                left_m = east_m * sin - north_m * cos
                bumpers[0] = eq.where(is_ahead & (left_m <= 0), 1, bumpers[0])
                bumpers[1] = eq.where(is_ahead & (left_m >= 0), 1, bumpers[1])
        left_m, right_m = world.left_mps * world.dt_s, world.right_mps * world.dt_s
        world.effort_m2 += left_m**2 + right_m**2
        half_rad = eq.where(is_stuck, 0, (right_m - left_m) * (0.25 / RADIUS_M))
        square = half_rad**2
        sinc = 1 - square * (1 / 6 - square * (1 / 120 - square * (1 / 5040)))
        chord_m = eq.where(is_stuck, 0, (left_m + right_m) * 0.5 * sinc)
        world.x_m = world.pose[0] = x_m + chord_m * eq.cos(heading_rad + half_rad)
        world.y_m = world.pose[1] = y_m + chord_m * eq.sin(heading_rad + half_rad)
        heading_rad += 2 * half_rad
        heading_rad -= math.tau * eq.rint(heading_rad * (1 / math.tau))
        world.heading_rad = world.pose[2] = heading_rad

    @staticmethod
    def score(config: Any, world: Any) -> eq.Score:
        x_m, y_m = world.before_m
        return eq.Score(0, -world.effort_m2, {"x_m": x_m, "y_m": y_m})


class Network:
    inputs, outputs = ("lasers", "bumpers"), ("motors",)
    hidden_weight = eq.Parameter(np.zeros((5, HIDDEN)), -2, 2)
    hidden_bias = eq.Parameter(np.zeros(HIDDEN), -2, 2)
    motor_weight = eq.Parameter(np.zeros((HIDDEN, 2)), -2, 2)
    motor_bias = eq.Parameter(np.zeros(2), -2, 2)

    @eq.equation
    def step(self: Any) -> None:
        left, right = self.motor_bias[0], self.motor_bias[1]
        for unit in range(HIDDEN):
            total = self.hidden_bias[unit]
            for laser in range(3):
                total += self.hidden_weight[laser, unit] * self.lasers[laser]
            for bumper in range(2):
                total += self.hidden_weight[3 + bumper, unit] * self.bumpers[bumper]
            rate = eq.larger(total, 0)
            left += self.motor_weight[unit, 0] * rate
            right += self.motor_weight[unit, 1] * rate
        self.motors[0], self.motors[1] = eq.tanh(left), eq.tanh(right)
