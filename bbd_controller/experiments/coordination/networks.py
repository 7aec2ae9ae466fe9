"""Many Kuramoto networks at once, with no sensors and no body."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from bbd_controller.brains.oscillator import kuramoto
from bbd_controller.brains.oscillator.tuning import Tuning, tuned
from bbd_controller.core.seeds import uniform
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma, sqrt
from bbd_controller.kernels.numerics import sin_cos, wrap
from bbd_controller.kernels.population import Population, scalars

_DEFAULT_TUNING = Tuning()
OSCILLATORS = 10  # In the small networks, as in figure 3.2.


class History(NamedTuple):
    """Networks are the last axis."""

    phase_rad: np.ndarray  # (samples, oscillators)
    rate_radps: np.ndarray
    coupling_radps: np.ndarray  # (target, source), at the end.


def gaussian(seeds: np.ndarray, oscillators: int) -> np.ndarray:
    """Return (oscillators, seeds) frequencies of mean 0, drawn with a deviation of 1."""
    drawn = ndtri(uniform(seeds, "frequencies", (1e-9, 1), oscillators))
    return np.asarray(drawn - drawn.mean(axis=0))


def stratified_gaussian(seeds: np.ndarray, oscillators: int) -> np.ndarray:
    """Return the same with one draw from each quantile, so that the density varies less."""
    within = uniform(seeds, "frequencies", (1e-6, 1 - 1e-6), oscillators)
    return np.asarray(ndtri((np.arange(oscillators)[:, None] + within) / oscillators))


@equation
def _steps(network: Block) -> None:
    kuramoto.observe(network)
    for _ in range(network.ticks):
        kuramoto.step(network)


def run(
    frequency_radps: np.ndarray,
    coupling_radps: np.ndarray,
    seeds: np.ndarray,
    times_s: tuple[float, float, float],
    tuning: Tuning = _DEFAULT_TUNING,
) -> History:
    """Run from random phases. `times_s` is the duration, the time between samples and the step."""
    (duration_s, every_s, dt_s), n = times_s, len(frequency_radps)
    shapes = kuramoto.parameter_shapes(n, inputs=1, outputs=1, halting_units=0)
    parameters = {name: np.zeros((*shape, 1)) for name, shape in shapes.items()}
    parameters["frequency_radps"] = frequency_radps
    parameters["coupling_radps"] = coupling_radps * (1 - np.eye(n))[..., None]
    layout = kuramoto.layout(parameters, plastic=tuning.hebbian_rate_hz > 0)
    state = Population({**layout, "ticks": int}, len(seeds))
    state.fill(kuramoto.constants(tuned(parameters, tuning), layout, dt_s))
    state.fill({**kuramoto.initial_state(seeds, n), "ticks": max(1, round(every_s / dt_s))})
    steps = state.bind(_steps)
    phase_turn, advance_turn = np.empty((2, round(duration_s / every_s), n, len(seeds)))
    for phases, advances in zip(phase_turn, advance_turn, strict=True):
        steps()
        phases[:], advances[:] = state["phase_turn"], state["advance_turn"]
    phase_turn[:, 1:] += phase_turn[:, :1]
    couplings = state["coupling_turn"]
    if tuning.hebbian_rate_hz:
        couplings += state["hebbian.scale"] * state["hebbian.learnt_turn"]
    per_s = math.tau / dt_s
    return History(phase_turn * math.tau, advance_turn * per_s, couplings * per_s)


@equation
def _mean_field_steps(net: Block) -> None:
    """Eq. 3.2 with every coupling K / N. The sum is then the same for all, and is taken once."""
    n = len(net.phase_turn)
    for _ in range(net.ticks):
        sines = cosines = 0 * net.coupling_turn
        for i in range(n):
            net.sin[i], net.cos[i] = sin_cos(net.phase_turn[i])
            sines, cosines = sines + net.sin[i], cosines + net.cos[i]
        net.order_sum += sqrt(fma(sines, sines, cosines * cosines)) / n
        sines, cosines = sines * net.coupling_turn, cosines * net.coupling_turn
        for i in range(n):
            advance = fma(-cosines, net.sin[i], fma(sines, net.cos[i], net.frequency_turn[i]))
            net.phase_turn[i] = wrap(net.phase_turn[i] + advance)


def mean_field_order(
    frequency_radps: np.ndarray,
    total_radps: np.ndarray,
    seeds: np.ndarray,
    duration_s: float,
    dt_s: float,
) -> np.ndarray:
    """Return each network's mean r in the second half of a run with couplings of K / N."""
    n, ticks = len(frequency_radps), round(duration_s / 2 / dt_s)
    arrays = dict.fromkeys(("phase_turn", "frequency_turn", "sin", "cos"), (n,))
    network = Population({**arrays, **scalars("coupling_turn order_sum"), "ticks": int}, len(seeds))
    phase_turn = np.array(kuramoto.initial_state(seeds, n)["phase_turn"])
    phase_turn[0] = 0
    network.fill({"phase_turn": phase_turn, "frequency_turn": frequency_radps * dt_s / math.tau})
    network.fill({"coupling_turn": total_radps / n * dt_s / math.tau, "ticks": ticks})
    for _ in range(2):
        network.fill({"order_sum": 0})
        network.bind(_mean_field_steps)()
    return np.asarray(network["order_sum"] / ticks)
