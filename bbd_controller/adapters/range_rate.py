"""Converts `beacon/range` to its rate of change, so that the range's offset does not matter."""

import math

from bbd_controller.adapters.compiled import CompiledInput
from bbd_controller.core.brain import Channel
from bbd_controller.core.signals import RANGE_TOPIC
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, where
from bbd_controller.messages.sensors import RANGE

RANGE_RATE = Channel("range_rate", (1,), "m/s")


@equation
def _differentiate(adapter: Block, range_m: Block, index: int) -> Lanes:
    """An impossible jump, or a previous range of NaN, is a new offset and not a motion."""
    change_m, adapter.previous_m = range_m[0] - adapter.previous_m, range_m[0]
    return where(abs(change_m) <= adapter.max_jump_m, change_m * adapter.tick_rate_hz, 0)


class RangeRate(CompiledInput):
    """The channel `range_rate`, from `beacon/range`: how fast the range grows, in m/s.

    Args:
        max_jump_m: A larger change in one tick counts as a new offset, and gives 0.
        dt_s: The length of a tick.
    """

    message = RANGE
    convert = _differentiate

    def __init__(self, max_jump_m: float, dt_s: float) -> None:
        values = {"previous_m": math.nan, "max_jump_m": max_jump_m, "tick_rate_hz": 1 / dt_s}
        super().__init__(RANGE_TOPIC, RANGE_RATE, dict.fromkeys(values, ()), values)

    def is_valid(self, reading: float) -> bool:
        return math.isfinite(reading)
