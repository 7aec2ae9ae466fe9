"""A sensor of the range to a beacon, with delay, its own sample rate, and noise."""

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.seeds import generator_state, uniform
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, fma, sqrt, where
from bbd_controller.kernels.numerics import normal
from bbd_controller.kernels.population import Capacity, Layout, Values, is_on, scalars, switch
from bbd_controller.sim.settings import Disturbances

_LONG_QUEUE = 16  # From this length on, it pays to skip a queue that no agent of a block uses.


def layout(disturbances: Disturbances, dt_s: float) -> Layout:
    longest_ticks = round(disturbances.sensor_delay_s[1] / dt_s)
    # A power of two, so that nearby delays share one compiled kernel.
    depth = max(16, 1 << longest_ticks.bit_length()) if longest_ticks else 0
    return {
        "history_m": Capacity([depth]),
        "noisy": switch(disturbances.range_noise_m[1] > 0),
        "height_m": switch(disturbances.beacon_height_m[1] > 0),
        "slower_than_ticks": switch(disturbances.sensor_rate_hz[0] * dt_s < 1),
        **scalars("x_m y_m distance_m held_m delay_ticks readings_per_tick due noise_m generator"),
    }


def constants(disturbances: Disturbances, seeds: ArrayLike, dt_s: float) -> Values:
    (delay_s,) = uniform(seeds, "sensor delay", disturbances.sensor_delay_s)
    (rate_hz,) = uniform(seeds, "sensor rate", disturbances.sensor_rate_hz)
    return {
        "delay_ticks": np.rint(delay_s / dt_s),
        "readings_per_tick": np.minimum(rate_hz * dt_s, 1),
        "due": 1,
        "noise_m": uniform(seeds, "noise level", disturbances.range_noise_m)[0],
        "height_m": uniform(seeds, "beacon height", disturbances.beacon_height_m)[0],
        "generator": generator_state(seeds, "range noise"),
    }


@equation
def measure_distance(beacon: Block, body: Block) -> None:
    """Set the true distance, which only the score and the sensor may see."""
    x_m, y_m = beacon.x_m - body.x_m, beacon.y_m - body.y_m
    beacon.distance_m = sqrt(fma(x_m, x_m, y_m * y_m))


@equation
def begin_history(beacon: Block) -> None:
    """Fill the delay buffer as if the robot had stood still before the trial."""
    for row in range(len(beacon.history_m)):
        beacon.history_m[row] = beacon.distance_m


@equation
def read_range(beacon: Block, tick: int) -> Lanes:
    """Return the latest reading, which holds until the next one is due."""
    range_m = _delayed(beacon, tick)
    if is_on(beacon.height_m):
        range_m = sqrt(fma(range_m, range_m, beacon.height_m[0] * beacon.height_m[0]))
    if is_on(beacon.noisy):
        noise, beacon.generator = normal(beacon.generator)
        range_m = fma(noise, beacon.noise_m, range_m)
    if is_on(beacon.slower_than_ticks):
        is_due = beacon.due >= 1
        range_m = beacon.held_m = where(is_due, range_m, beacon.held_m)
        beacon.due = where(is_due, beacon.due - 1, beacon.due) + beacon.readings_per_tick
    return range_m


@equation
def _delayed(beacon: Block, tick: int) -> Lanes:
    """Pass the distance through a queue for each binary digit of its delay that is 1.

    The queue of length n has rows n to 2n - 1. Each agent's own row of one long queue would take
    a load for each lane.
    """
    range_m, left_ticks, length = beacon.distance_m, beacon.delay_ticks, len(beacon.history_m) // 2
    while length:
        row, waits = length + (tick & (length - 1)), left_ticks >= length
        if length < _LONG_QUEUE or any_lane(waits):
            oldest_m, beacon.history_m[row] = beacon.history_m[row], range_m
            range_m = where(waits, oldest_m, range_m)
            left_ticks = where(waits, left_ticks - length, left_ticks)
        length //= 2
    return range_m
