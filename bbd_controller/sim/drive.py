"""Kinematics of a wheeled base, with wheel lag and unequal wheel gains.

A holonomic base has four mecanum wheels. Its `left_mps` and `right_mps` are each side's mean.
"""

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.robot import BodySettings
from bbd_controller.core.seeds import uniform
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, Mask, fma, sqrt, where
from bbd_controller.kernels.numerics import larger, sin_cos, wrap
from bbd_controller.kernels.population import Layout, Values, is_on, scalars, switch
from bbd_controller.sim.settings import WheelFaults

_STICTION_MPS = 1e-3  # A wheel comes to rest, which a first-order lag alone never would.


def wheel_places_m(body: BodySettings) -> dict[str, tuple[float, float]]:
    """Return how far each wheel is forward and to the left. Four are at a square's corners."""
    half_m = body.track_m / 2
    axles_m = {"": half_m, "rear_": -half_m} if body.is_holonomic else {"": 0.0}
    return {
        axle + side: (x_m, y_m)
        for axle, x_m in axles_m.items()
        for side, y_m in (("left", half_m), ("right", -half_m))
    }


def layout(
    body: BodySettings, disturbances: WheelFaults, delay_ticks: int = 0, is_weakened: bool = False
) -> Layout:
    """A walking body acts on a command `delay_ticks` late."""
    is_imperfect = disturbances.wheel_lag_s[1] > 0 or disturbances.wheel_gain != (1, 1)
    return {
        "pending": (delay_ticks, 2),
        "oldest": int,
        "max_mps": switch(is_weakened),
        "imperfect": switch(is_imperfect or is_weakened),
        "is_holonomic": switch(body.is_holonomic),
        **scalars("x_m y_m heading_turn left_mps right_mps sideways_mps"),
        "rear_gains": (2 * body.is_holonomic,),
        **scalars("left_gain right_gain follow half_track_m half_dt_s turn_per_mps"),
    }


def wheel_gains(disturbances: WheelFaults, seeds: ArrayLike) -> np.ndarray:
    return uniform(seeds, "wheel gain", disturbances.wheel_gain, count=2)


def constants(
    body: BodySettings, disturbances: WheelFaults, seeds: ArrayLike, dt_s: float
) -> Values:
    left_gain, right_gain = wheel_gains(disturbances, seeds)
    (lag_s,) = uniform(seeds, "wheel lag", disturbances.wheel_lag_s)
    rear_gains = uniform(seeds, "rear wheel gain", disturbances.wheel_gain, 2 * body.is_holonomic)
    return {
        "rear_gains": rear_gains,
        "left_gain": left_gain,
        "right_gain": right_gain,
        "follow": -np.expm1(-dt_s / np.maximum(lag_s, 1e-9)),
        "half_track_m": body.track_m / 2,
        "half_dt_s": dt_s / 2,
        "turn_per_mps": dt_s / body.track_m / (2 * np.pi),
    }


@equation
def drive(body: Block, command: Block) -> None:
    """Follow a command for one tick: turn, then go straight."""
    linear_mps, angular_radps = command.linear_mps, command.angular_radps
    sideways_mps = command.sideways_mps
    if is_on(body.pending):
        linear_mps, angular_radps = _delay_command(body, linear_mps, angular_radps)
    if is_on(body.max_mps):  # Like the gate's limit, it keeps the path.
        scale = body.max_mps[0] / larger(_length(body, linear_mps, sideways_mps), body.max_mps[0])
        linear_mps, angular_radps = linear_mps * scale, angular_radps * scale
        sideways_mps = sideways_mps * scale
    left_mps = fma(-angular_radps, body.half_track_m, linear_mps)
    right_mps = fma(angular_radps, body.half_track_m, linear_mps)
    if is_on(body.imperfect):
        if is_on(body.is_holonomic):
            left_mps, right_mps, sideways_mps = _four_wheels(
                body, left_mps, right_mps, sideways_mps
            )
            sideways_mps = _lag(body, body.sideways_mps, sideways_mps)
        else:
            left_mps, right_mps = left_mps * body.left_gain, right_mps * body.right_gain
        left_mps = _lag(body, body.left_mps, left_mps)
        right_mps = _lag(body, body.right_mps, right_mps)
    body.left_mps, body.right_mps = left_mps, right_mps
    body.heading_turn = wrap(fma(right_mps - left_mps, body.turn_per_mps, body.heading_turn))
    step_m = (right_mps + left_mps) * body.half_dt_s
    sin, cos = sin_cos(body.heading_turn)
    body.x_m = fma(step_m, cos, body.x_m)
    body.y_m = fma(step_m, sin, body.y_m)
    if is_on(body.is_holonomic):
        body.sideways_mps, step_m = sideways_mps, 2 * sideways_mps * body.half_dt_s
        body.x_m, body.y_m = fma(-step_m, sin, body.x_m), fma(step_m, cos, body.y_m)


@equation
def speed_mps(body: Block) -> Lanes:
    """Return the speed of its centre, in any direction."""
    return _length(body, (body.left_mps + body.right_mps) * 0.5, body.sideways_mps)


@equation
def is_at_rest(body: Block) -> Mask:
    at_rest = (body.left_mps == 0) & (body.right_mps == 0)
    return at_rest & (body.sideways_mps == 0) if is_on(body.is_holonomic) else at_rest


@equation
def _length(body: Block, forward: Lanes, sideways: Lanes) -> Lanes:
    if is_on(body.is_holonomic):
        return sqrt(fma(forward, forward, sideways * sideways))
    return abs(forward)


@equation
def _four_wheels(
    body: Block, left_mps: Lanes, right_mps: Lanes, sideways_mps: Lanes
) -> tuple[Lanes, Lanes, Lanes]:
    """Return those three speeds as mecanum wheels give them, each wheel with its own gain."""
    front_left = (left_mps - sideways_mps) * body.left_gain
    front_right = (right_mps + sideways_mps) * body.right_gain
    rear_left = (left_mps + sideways_mps) * body.rear_gains[0]
    rear_right = (right_mps - sideways_mps) * body.rear_gains[1]
    sideways_mps = ((rear_left - front_left) + (front_right - rear_right)) * 0.25
    return (front_left + rear_left) * 0.5, (front_right + rear_right) * 0.5, sideways_mps


@equation
def _delay_command(body: Block, linear_mps: Lanes, angular_radps: Lanes) -> tuple[Lanes, Lanes]:
    """Queue a command, and return the oldest one."""
    row = body.oldest
    due = body.pending[row, 0], body.pending[row, 1]
    body.pending[row, 0], body.pending[row, 1] = linear_mps, angular_radps
    body.oldest = row + 1 if row + 1 < len(body.pending) else 0
    return due


@equation
def _lag(body: Block, now_mps: Lanes, target_mps: Lanes) -> Lanes:
    gap_mps = target_mps - now_mps
    return where(abs(gap_mps) < _STICTION_MPS, target_mps, fma(body.follow, gap_mps, now_mps))
