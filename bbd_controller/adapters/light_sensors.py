"""Converts four light sensors to brightnesses from 0 to 1."""

from bbd_controller.adapters.compiled import CompiledInput
from bbd_controller.core.brain import Channel
from bbd_controller.core.signals import LIGHTS_TOPIC
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes
from bbd_controller.kernels.numerics import clamp
from bbd_controller.kernels.population import is_on, switch

LIGHTS = Channel("lights", (4,), "brightness")  # A left, A right, B left, B right.


@equation
def _above_dark(adapter: Block, reading: Block, index: int) -> Lanes:
    level = reading[index]
    if is_on(adapter.dark_level):
        level = (level - adapter.dark_level[0]) / (1 - adapter.dark_level[0])
    return clamp(level, 0.0, 1.0)


class LightSensors(CompiledInput):
    """The channel `lights`, from `light_sensors`: four brightnesses from 0 to 1.

    They are the left and the right sensor for light A, and then for light B. On the Arduino base,
    the front pair is filtered for A, and the rear pair, turned forward, for B.

    Args:
        dark_level: What a sensor reads with the lamp off, from 0 to under 1.
    """

    convert = _above_dark

    def __init__(self, dark_level: float) -> None:
        layout = {"dark_level": switch(dark_level > 0)}
        super().__init__(LIGHTS_TOPIC, LIGHTS, layout, {"dark_level": dark_level})
