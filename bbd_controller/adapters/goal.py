"""Converts odometry to a goal's bearing and distance, and stops a real robot at that goal."""

import cmath
import math
from typing import Any

import numpy as np

from bbd_controller.adapters.compiled import CompiledInput
from bbd_controller.adapters.wheels import Wheels
from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.robot import BodySettings
from bbd_controller.core.scene import is_near
from bbd_controller.core.signals import ODOMETRY_TOPIC, STILL, Odometry, Twist
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, fma, sqrt
from bbd_controller.kernels.numerics import larger, sin_cos
from bbd_controller.messages.sensors import ODOMETRY

GOAL = Channel("goal", (3,), "cos, sin, farness")
GOAL_TOPIC = "task/goal"  # In a simulation: its x and y in the odometry frame.
_HALF_FAR_M = 1.0


@equation
def _bearing_and_distance(adapter: Block, to_goal: Block, index: int) -> Lanes:
    """`to_goal` holds x and y of the way to the goal, and the robot's heading in turns."""
    x_m, y_m, (sin, cos) = to_goal[0], to_goal[1], sin_cos(to_goal[2])
    distance_m = larger(sqrt(fma(x_m, x_m, y_m * y_m)), 1e-6)
    if index == 2:
        return distance_m / (distance_m + _HALF_FAR_M)
    return (fma(x_m, cos, y_m * sin) if index == 0 else fma(y_m, cos, -x_m * sin)) / distance_m


class GoalSensor(CompiledInput):
    """The channel `goal`: the cosine and sine of its bearing, and d / (d + 1 m) for its distance d.

    It reads odometry.

    Args:
        from_start_m: The goal, as ahead + left * 1j of the robot at the brain's first step.
    """

    message, convert, world_field = ODOMETRY, _bearing_and_distance, "to_goal"

    def __init__(self, from_start_m: complex = 0j) -> None:
        super().__init__(ODOMETRY_TOPIC, GOAL)
        self._from_start_m = from_start_m
        self.goal_m: complex | None = None  # In the odometry frame.
        self.distance_m = math.inf

    def is_valid(self, pose: Odometry) -> bool:
        return is_near(*pose[:3])

    def adapt(self, pose: Odometry) -> np.ndarray:
        place_m = complex(pose.x_m, pose.y_m)
        if self.goal_m is None:
            self.goal_m = place_m + self._from_start_m * cmath.rect(1, pose.heading_rad)
        way_m = self.goal_m - place_m
        self.distance_m = abs(way_m)
        return super().adapt((way_m.real, way_m.imag, pose.heading_rad / math.tau))


class WheelsToldGoal(Wheels):
    """For a simulation, whose task publishes the goal and ends the trial there."""

    topics = (GOAL_TOPIC,)

    def __init__(self, body: BodySettings, sensor: GoalSensor) -> None:
        super().__init__(body)
        self._sensor = sensor

    def receive(self, topic: str, reading: Any) -> None:
        self._sensor.goal_m = complex(*reading)


class WheelsUntilGoal(Wheels):
    """For a real robot: it halts within `arrival_m` of the goal, whatever the brain asks."""

    def __init__(self, body: BodySettings, sensor: GoalSensor, arrival_m: float) -> None:
        super().__init__(body)
        self._sensor, self._arrival_m = sensor, arrival_m
        self.events: list[dict[str, Any]] = []  # One for its start, and one for its arrival.

    def adapt(self, outputs: Signals) -> tuple[Twist, bool]:
        goal_m = self._sensor.goal_m or 0j
        event = {"goal_m": [goal_m.real, goal_m.imag], "arrived": False}
        self.events = self.events or [event]
        if len(self.events) == 1 and self._sensor.distance_m < self._arrival_m:
            self.events.append(event | {"arrived": True})
        return (STILL, True) if self.events[-1]["arrived"] else super().adapt(outputs)
