"""Differential-drive kinematics, with wheel lag and unequal wheel gains."""

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.robot import BodySettings
from bbd_controller.core.seeds import uniform
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, fma, where
from bbd_controller.kernels.numerics import larger, sin_cos, wrap
from bbd_controller.kernels.population import Layout, Values, is_on, scalars, switch
from bbd_controller.sim.settings import WheelFaults

_STICTION_MPS = 1e-3  # A wheel comes to rest, which a first-order lag alone never would.


def layout(disturbances: WheelFaults, delay_ticks: int = 0, is_weakened: bool = False) -> Layout:
    """A walking body acts on a command `delay_ticks` late."""
    is_imperfect = disturbances.wheel_lag_s[1] > 0 or disturbances.wheel_gain != (1, 1)
    return {
        "pending": (delay_ticks, 2),
        "oldest": int,
        "max_mps": switch(is_weakened),
        "imperfect": switch(is_imperfect or is_weakened),
        **scalars("x_m y_m heading_turn left_mps right_mps"),
        **scalars("left_gain right_gain follow half_track_m half_dt_s turn_per_mps"),
    }


def wheel_gains(disturbances: WheelFaults, seeds: ArrayLike) -> np.ndarray:
    return uniform(seeds, "wheel gain", disturbances.wheel_gain, count=2)


def constants(
    body: BodySettings, disturbances: WheelFaults, seeds: ArrayLike, dt_s: float
) -> Values:
    left_gain, right_gain = wheel_gains(disturbances, seeds)
    (lag_s,) = uniform(seeds, "wheel lag", disturbances.wheel_lag_s)
    return {
        "left_gain": left_gain,
        "right_gain": right_gain,
        "follow": -np.expm1(-dt_s / np.maximum(lag_s, 1e-9)),
        "half_track_m": body.track_m / 2,
        "half_dt_s": dt_s / 2,
        "turn_per_mps": dt_s / body.track_m / (2 * np.pi),
    }


@equation
def drive(body: Block, linear_mps: Lanes, angular_radps: Lanes) -> None:
    """Follow a command for one tick: turn, then go straight."""
    if is_on(body.pending):
        linear_mps, angular_radps = _delay_command(body, linear_mps, angular_radps)
    if is_on(body.max_mps):  # Like the gate's limit, it keeps the path's curvature.
        scale = body.max_mps[0] / larger(abs(linear_mps), body.max_mps[0])
        linear_mps, angular_radps = linear_mps * scale, angular_radps * scale
    left_mps = fma(-angular_radps, body.half_track_m, linear_mps)
    right_mps = fma(angular_radps, body.half_track_m, linear_mps)
    if is_on(body.imperfect):
        left_mps = _lag(body, body.left_mps, left_mps * body.left_gain)
        right_mps = _lag(body, body.right_mps, right_mps * body.right_gain)
    body.left_mps, body.right_mps = left_mps, right_mps
    body.heading_turn = wrap(fma(right_mps - left_mps, body.turn_per_mps, body.heading_turn))
    step_m = (right_mps + left_mps) * body.half_dt_s
    sin, cos = sin_cos(body.heading_turn)
    body.x_m = fma(step_m, cos, body.x_m)
    body.y_m = fma(step_m, sin, body.y_m)


@equation
def _delay_command(body: Block, linear_mps: Lanes, angular_radps: Lanes) -> tuple[Lanes, Lanes]:
    """Queue a command, and return the oldest one."""
    row = body.oldest
    due = body.pending[row, 0], body.pending[row, 1]
    body.pending[row, 0], body.pending[row, 1] = linear_mps, angular_radps
    body.oldest = row + 1 if row + 1 < len(body.pending) else 0
    return due


@equation
def _lag(body: Block, speed_mps: Lanes, target_mps: Lanes) -> Lanes:
    gap_mps = target_mps - speed_mps
    return where(abs(gap_mps) < _STICTION_MPS, target_mps, fma(body.follow, gap_mps, speed_mps))
