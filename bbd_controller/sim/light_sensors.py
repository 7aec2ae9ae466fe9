"""The offset of simulated light sensors, which read above zero in the dark as real ones do."""

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import is_on


@equation
def add_dark_level(readings: Block, dark_level: Block) -> None:
    """`dark_level` is a switch: it has one entry, or none if the level is zero."""
    if is_on(dark_level):
        for sensor in range(len(readings)):
            readings[sensor] = dark_level[0] + (1 - dark_level[0]) * readings[sensor]
