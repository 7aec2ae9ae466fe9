"""Hebbian couplings for a Kuramoto network (Aguilera 2011, eq. 3.4).

    d k_ij / dt = epsilon (alpha cos(theta_i - theta_j) - k_ij)

A coupling is kept as its value at birth and what has been learnt since. So a network that has
learnt nothing has the state, and gives the bytes, of one that cannot learn.
"""

import math
from collections.abc import Mapping

import numpy as np

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, fma
from bbd_controller.kernels.population import Layout, Values, scalars


def plastic_couplings(parameters: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return which learn: all but those into an oscillator that only follows its sensor."""
    couplings = parameters["coupling_radps"]
    follows = np.asarray(parameters["input_gain"].any(axis=1) & ~couplings.any(axis=1))
    return np.asarray(~follows[:, None] & ~np.eye(len(couplings), dtype=bool)[..., None])


def layout(targets: int, sources: int) -> Layout:
    """With no targets, the compiler drops all that is here."""
    return {
        **dict.fromkeys(("learnt_turn", "birth_turn", "scale"), (targets, sources)),
        **scalars("leak alpha_turn"),
    }


def constants(tuned: Mapping[str, np.ndarray], targets: int, dt_s: float) -> Values:
    rate_hz, per_tick = tuned["hebbian_rate_hz"], dt_s / math.tau
    return {
        "birth_turn": tuned["birth_coupling_radps"][:targets] * per_tick,
        "scale": tuned["learnt_scale"][:targets],
        "leak": rate_hz * dt_s / (1 + rate_hz * dt_s),  # Stable at any step.
        "alpha_turn": tuned["hebbian_strength_radps"] * per_tick,
    }


@equation
def coupling(brain: Block, i: int, j: int) -> Lanes:
    """Return k_ij as it is now."""
    hebb = brain.hebbian
    if len(hebb.learnt_turn) == 0:
        return brain.coupling_turn[i, j]
    return fma(hebb.scale[i, j], hebb.learnt_turn[i, j], brain.coupling_turn[i, j])


@equation
def learn(brain: Block) -> None:
    """Take one step from the sines and cosines of the relative phases."""
    hebb = brain.hebbian
    if len(hebb.learnt_turn) > 0 and any_lane(hebb.leak > 0):
        for i in range(len(hebb.learnt_turn)):
            for j in range(len(brain.cos)):
                if i == 0 or j == 0:  # Phases are relative to the first.
                    cos = brain.cos[i + j]
                else:
                    cos = fma(brain.cos[i], brain.cos[j], brain.sin[i] * brain.sin[j])
                learnt = hebb.learnt_turn[i, j]
                gap = fma(hebb.alpha_turn, cos, -hebb.birth_turn[i, j]) - learnt
                hebb.learnt_turn[i, j] = fma(hebb.leak, gap, learnt)
