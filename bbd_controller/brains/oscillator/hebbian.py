"""Hebbian couplings for a Kuramoto network (Aguilera 2011, eq. 3.4).

    d k_ij / dt = epsilon (alpha cos(theta_i - theta_j) - k_ij)

A coupling is stored as its initial value plus a learnt change. So a network that has learnt nothing
has exactly the state and the outputs of one that cannot learn.
"""

import math
from collections.abc import Mapping

import numpy as np

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, fma
from bbd_controller.kernels.population import Layout, Values, is_on, scalars


def plastic_couplings(parameters: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return which couplings learn: all but those into an oscillator driven only by its sensor."""
    couplings = parameters["coupling_radps"]
    follows = np.asarray(parameters["input_gain"].any(axis=1) & ~couplings.any(axis=1))
    return np.asarray(~follows[:, None] & ~np.eye(len(couplings), dtype=bool)[..., None])


def layout(targets: int, sources: int) -> Layout:
    """With no targets, the compiler removes the learning code."""
    return {
        **dict.fromkeys(("learnt_turn", "initial_turn", "scale"), (targets, sources)),
        **scalars("leak alpha_turn"),
    }


def constants(tuned: Mapping[str, np.ndarray], targets: int, dt_s: float) -> Values:
    rate_hz, per_tick = tuned["hebbian_rate_hz"], dt_s / math.tau
    return {
        "initial_turn": tuned["birth_coupling_radps"][:targets] * per_tick,
        "scale": tuned["learnt_scale"][:targets],
        "leak": rate_hz * dt_s / (1 + rate_hz * dt_s),  # Stable at any step.
        "alpha_turn": tuned["hebbian_strength_radps"] * per_tick,
    }


@equation
def coupling(brain: Block, i: int, j: int) -> Lanes:
    """Return the current k_ij."""
    hebb = brain.hebbian
    if is_on(hebb.learnt_turn):
        return fma(hebb.scale[i, j], hebb.learnt_turn[i, j], brain.coupling_turn[i, j])
    return brain.coupling_turn[i, j]


@equation
def learn(brain: Block) -> None:
    """Take one step from the sines and cosines of the relative phases."""
    hebb = brain.hebbian
    if is_on(hebb.learnt_turn) and any_lane(hebb.leak > 0):
        for i in range(len(hebb.learnt_turn)):
            for j in range(len(brain.cos)):
                if i == 0 or j == 0:  # Phases are relative to the first.
                    cos = brain.cos[i + j]
                else:
                    cos = fma(brain.cos[i], brain.cos[j], brain.sin[i] * brain.sin[j])
                learnt = hebb.learnt_turn[i, j]
                gap = fma(hebb.alpha_turn, cos, -hebb.initial_turn[i, j]) - learnt
                hebb.learnt_turn[i, j] = fma(hebb.leak, gap, learnt)
