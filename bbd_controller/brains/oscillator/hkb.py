"""The relative phase of two coupled oscillators, after Haken, Kelso and Bunz.

    d phi / dt = delta_omega - a sin(phi) - 2 b sin(2 phi) + sqrt(Q) xi

This is eq. 2.1 of Aguilera (2011). xi is white noise, and the integrator is Euler-Maruyama.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.seeds import generator_state
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma
from bbd_controller.kernels.numerics import normal, sin_cos, wrap
from bbd_controller.kernels.population import Population, Values, scalars

LAYOUT = scalars("phase_turn detuning_turn a_turn four_b_turn noise_turn generator")


def flow_radps(
    phase_rad: ArrayLike, detuning_radps: ArrayLike, a_radps: ArrayLike, b_radps: ArrayLike
) -> np.ndarray:
    """Return d phi / dt without noise, for closed forms and figures."""
    phi, b = np.asarray(phase_rad), np.asarray(b_radps)
    return np.asarray(detuning_radps - np.multiply(a_radps, np.sin(phi)) - 2 * b * np.sin(2 * phi))


@equation
def step(pair: Block) -> None:
    sin, cos = sin_cos(pair.phase_turn)
    noise, pair.generator = normal(pair.generator)
    advance = fma(-sin, fma(pair.four_b_turn, cos, pair.a_turn), pair.detuning_turn)
    pair.phase_turn = wrap(pair.phase_turn + fma(noise, pair.noise_turn, advance))


@equation
def _steps(pair: Block) -> None:
    for _ in range(pair.ticks):
        step(pair)


class Pairs:
    """Pairs of oscillators whose relative phase follows the Haken-Kelso-Bunz equation.

    d phi / dt = detuning - a sin(phi) - 2 b sin(2 phi) + sqrt(q) noise

    Args:
        phase_rad: The first relative phase, of all pairs or of each.
        seeds: One for each pair's noise.
        dt_s: The time step.
    """

    def __init__(self, phase_rad: ArrayLike, seeds: np.ndarray, dt_s: float) -> None:
        self._dt_s, self._state = dt_s, Population({**LAYOUT, "ticks": int}, len(seeds))
        phase_turn = np.divide(phase_rad, math.tau)
        self._state.fill({"phase_turn": phase_turn, "generator": generator_state(seeds, "hkb")})
        self._steps = self._state.bind(_steps)

    def run(
        self,
        duration_s: float,
        every_s: float,
        *,
        detuning_radps: ArrayLike = 0,
        a_radps: ArrayLike,
        b_radps: ArrayLike,
        q: ArrayLike = 0,
    ) -> np.ndarray:
        """Continue from the last run, and return the phases in radians as (samples, pairs).

        It samples once in `every_s`. Each coefficient is one number, or one for each pair. `q` is
        in rad^2/s.
        """
        per_tick = self._dt_s / math.tau
        constants: Values = {
            "detuning_turn": np.multiply(detuning_radps, per_tick),
            "a_turn": np.multiply(a_radps, per_tick),
            "four_b_turn": np.multiply(b_radps, 4 * per_tick),
            "noise_turn": np.sqrt(np.multiply(q, self._dt_s)) / math.tau,
            "ticks": max(1, round(every_s / self._dt_s)),
        }
        self._state.fill(constants)
        phase_rad = np.empty((round(duration_s / every_s), self._state.agents))
        for sample in phase_rad:
            self._steps()
            sample[:] = self._state["phase_turn"]
        return phase_rad * math.tau
