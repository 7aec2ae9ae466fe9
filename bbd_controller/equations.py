"""All that a task, an adapter or a brain needs to run at kernel speed. See docs/equations.md."""

from bbd_controller.adapters.compiled import CompiledInput
from bbd_controller.brains.own.parameters import Parameter, State
from bbd_controller.core.brain import Channel
from bbd_controller.core.config import setting
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.compiled_floor import CompiledFloor
from bbd_controller.experiments.floor import FloorConfig
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import any_lane, fma, rint, sqrt, where
from bbd_controller.kernels.numerics import (
    arctan2,
    clamp,
    cos,
    exp,
    hypot,
    larger,
    logistic,
    random_normal,
    random_uniform,
    sin,
    smaller,
    tanh,
)
from bbd_controller.parts.base import Part
from bbd_controller.parts.places import Start, Walls, WheelFaults, Zone, from_wall
from bbd_controller.parts.sensors import Beacon, Bumper, Lamp, Lidar, Rangefinders, Sensor, TimedCue

__all__ = [
    "Beacon",
    "Bumper",
    "Channel",
    "CompiledFloor",
    "CompiledInput",
    "FloorConfig",
    "Lamp",
    "Lidar",
    "Parameter",
    "Part",
    "Rangefinders",
    "Score",
    "Sensor",
    "Start",
    "State",
    "TimedCue",
    "Walls",
    "WheelFaults",
    "Zone",
    "any_lane",
    "arctan2",
    "clamp",
    "cos",
    "equation",
    "exp",
    "fma",
    "from_wall",
    "hypot",
    "larger",
    "logistic",
    "random_normal",
    "random_uniform",
    "rint",
    "setting",
    "sin",
    "smaller",
    "sqrt",
    "tanh",
    "where",
]
