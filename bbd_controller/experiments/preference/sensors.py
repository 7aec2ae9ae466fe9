"""The readings of the two lights: [A left, A right, B left, B right], each from 0 to 1.

Batches of trials take the camera's four numbers from geometry; a live run renders an image.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.adapters.colours import HALF_NEAR_WIDTHS
from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.preference.config import PreferenceConfig
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, fma, where
from bbd_controller.kernels.numerics import sin_cos
from bbd_controller.kernels.population import Layout, Values, is_on, scalars, switch
from bbd_controller.sim import light_sensors

_BLINK_TICKS = 8


def layout(config: PreferenceConfig) -> Layout:
    oldest = round(config.disturbances.sensor_delay_s[1] / config.dt_s)
    return {
        "has_camera": switch(config.sensing.kind == "camera"),
        "past": (oldest, 3),  # Poses, the newest first.
        "dark_level": switch(config.sensing.dark_level > 0 and config.sensing.kind != "camera"),
        **dict.fromkeys(("ahead_m", "left_m"), (2,)),
        **scalars("delay_ticks half_m2 focal_widths half_near_m"),
    }


def focal_widths(config: PreferenceConfig) -> float:
    return 0.5 / math.tan(config.sensing.field_of_view_rad / 2)


def constants(config: PreferenceConfig, seeds: ArrayLike) -> Values:
    (delay_s,) = uniform(seeds, "sensor delay", config.disturbances.sensor_delay_s)
    return {
        "delay_ticks": np.rint(delay_s / config.dt_s),
        "dark_level": config.sensing.dark_level,
        "half_m2": config.sensing.half_distance_m**2,
        "focal_widths": focal_widths(config),
        "half_near_m": 2 * config.sensing.lamp_radius_m * focal_widths(config) / HALF_NEAR_WIDTHS,
    }


@equation
def _delayed(sensors: Block, axis: int, now: Lanes) -> Lanes:
    """Return one coordinate of the pose from `delay_ticks` ago, and store the current one."""
    seen = now
    for age in range(len(sensors.past)):
        now, sensors.past[age, axis] = sensors.past[age, axis], now
        seen = where(sensors.delay_ticks == age + 1, now, seen)
    return seen


@equation
def is_lit(duty: Any, tick: int) -> Any:
    return duty > (tick % _BLINK_TICKS) / _BLINK_TICKS


@equation
def sense(sensors: Block, body: Block, lights: Block, tick: int, readings: Block) -> None:
    x_m, y_m = _delayed(sensors, 0, body.x_m), _delayed(sensors, 1, body.y_m)
    sin, cos = sin_cos(_delayed(sensors, 2, body.heading_turn))
    for light in range(2):
        east_m, north_m = lights.x_m[light] - x_m, lights.y_m[light] - y_m
        ahead_m, left_m = fma(east_m, cos, north_m * sin), fma(north_m, cos, -east_m * sin)
        sensors.ahead_m[light], sensors.left_m[light] = ahead_m, left_m
        if is_on(sensors.has_camera):
            left, right = _camera_readings(sensors, ahead_m, left_m)
        else:
            left, right = light_sensors.pair(sensors.half_m2, ahead_m, left_m)
        lit = is_lit(lights.duty[light], tick)
        readings[2 * light] = where(lit, left, 0)
        readings[2 * light + 1] = where(lit, right, 0)
    light_sensors.add_dark_level(readings, sensors.dark_level)


@equation
def _camera_readings(sensors: Block, ahead_m: Lanes, left_m: Lanes) -> tuple[Lanes, Lanes]:
    """What adapters.colours finds of a ball that is wholly in the image, or wholly out."""
    leftward = sensors.focal_widths * left_m / ahead_m
    seen = (ahead_m > 0) & (abs(leftward) < 0.5)
    near = sensors.half_near_m / (sensors.half_near_m + ahead_m)
    return where(seen, near * (0.5 + leftward), 0), where(seen, near * (0.5 - leftward), 0)
