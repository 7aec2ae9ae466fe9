"""Simulated light sensors."""

import math

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, fma, sqrt
from bbd_controller.kernels.numerics import larger
from bbd_controller.kernels.population import is_on

_SENSOR_SIN, _SENSOR_COS = math.sin(math.pi / 3), math.cos(math.pi / 3)


@equation
def pair(half_m2: Lanes, ahead_m: Lanes, left_m: Lanes) -> tuple[Lanes, Lanes]:
    """Each faces 60 degrees aside and sees half the plane. Far off, light falls as 1 / d^2."""
    square_m2 = fma(ahead_m, ahead_m, fma(left_m, left_m, 1e-6))
    scale = half_m2 / ((half_m2 + square_m2) * sqrt(square_m2))
    ahead, aside = ahead_m * _SENSOR_COS, left_m * _SENSOR_SIN
    return larger(ahead + aside, 0) * scale, larger(ahead - aside, 0) * scale


@equation
def add_dark_level(readings: Block, dark_level: Block) -> None:
    """Real sensors read above zero in the dark. `dark_level` has no entry if the level is zero."""
    if is_on(dark_level):
        for sensor in range(len(readings)):
            readings[sensor] = dark_level[0] + (1 - dark_level[0]) * readings[sensor]
