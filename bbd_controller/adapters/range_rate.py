"""From `beacon/range` to the rate at which the range changes, so its offset does not matter."""

import math

import numpy as np

from bbd_controller.core.brain import Channel
from bbd_controller.core.signals import RANGE_TOPIC
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, where
from bbd_controller.kernels.population import Population, Values, scalars

RANGE_RATE = Channel("range_rate", (1,), "m/s")
LAYOUT = scalars("previous_m max_jump_m tick_rate_hz")


def constants(max_jump_m: float, dt_s: float) -> Values:
    return {"previous_m": math.nan, "max_jump_m": max_jump_m, "tick_rate_hz": 1 / dt_s}


@equation
def differentiate(adapter: Block, range_m: Lanes) -> Lanes:
    """An impossible jump, or a previous range of NaN, is a new offset and not a motion."""
    change_m, adapter.previous_m = range_m - adapter.previous_m, range_m
    return where(abs(change_m) <= adapter.max_jump_m, change_m * adapter.tick_rate_hz, 0)


@equation
def _adapt(live: Block) -> None:
    live.rate_mps = differentiate(live, live.range_m)


class RangeRate:
    topic = RANGE_TOPIC
    channel = RANGE_RATE

    def __init__(self, max_jump_m: float, dt_s: float) -> None:
        state = Population({**LAYOUT, **scalars("range_m rate_mps")})
        state.fill(constants(max_jump_m, dt_s))
        self._range_m, self._previous_m = state.view("range_m"), state.view("previous_m")
        self._rate_mps = state.view("rate_mps")
        self._differentiate = state.bind(_adapt)

    def is_valid(self, reading: float) -> bool:
        return math.isfinite(reading)

    def rebase(self) -> None:
        self._previous_m[0] = math.nan

    def adapt(self, reading: float) -> np.ndarray:
        self._range_m[0] = reading
        self._differentiate()
        return self._rate_mps.copy()
