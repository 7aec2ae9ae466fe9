"""Figure 2 of Tani and White: a plain network is taught each of four kinds of attractor."""

import math

import numpy as np

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.objective import NetworkObjective, buffer_of
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.brains.predictive.storage import Scale
from bbd_controller.learning.descent import Descent, trained

# With a time constant of one step, this is the paper's equation 1.
PLAIN_RNN = Design(
    **dict.fromkeys(("middle", "slow", "biases"), 0),
    **dict.fromkeys(("fast_tau", "middle_tau", "slow_tau", "prior_variance"), 1),
    fast=32,
    intention="none",
    coupling="mutual",
    variance_floor=0,
    feedback=0.8,
    noise=0.005,
)
DESCENT = Descent(epochs=600, batch=4, rate=0.01)
# Predictions must diverge from a chaotic sequence, so feedback would teach it to damp the chaos.
_CHAOTIC_RNN = PLAIN_RNN.model_copy(update={"feedback": 0.0, "noise": 0.04})
_FOR_CHAOS = _CHAOTIC_RNN, Descent(epochs=1200, batch=4, rate=0.01)
_SEQUENCES, _STEPS = 16, 150
_TURN_RAD, _GOLDEN = math.tau / 23.7, (1 + math.sqrt(5)) / 2
_LORENZ_STEP, _SUBSTEPS = 0.05, 5


def _lorenz(random: np.random.Generator) -> np.ndarray:
    """Return (sequences, steps, 3) on the Lorenz attractor, by the midpoint rule."""

    def flow(state: np.ndarray) -> np.ndarray:
        x, y, z = state
        return np.array([10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z])

    state, step, states = random.normal(size=(3, _SEQUENCES)) * 8, _LORENZ_STEP / _SUBSTEPS, []
    for _ in range(2 * _STEPS * _SUBSTEPS):
        states.append(state := state + step * flow(state + step / 2 * flow(state)))
    return np.transpose(states[_STEPS * _SUBSTEPS :: _SUBSTEPS], (2, 0, 1))


def examples(kind: str, seed: int) -> np.ndarray:
    """Return (sequences, steps, signals) of a system with that attractor."""
    random, steps = np.random.default_rng(seed), np.arange(_STEPS)
    if kind == dynamics.CHAOS:
        return _lorenz(random)
    first, second = random.uniform(0, math.tau, (2, _SEQUENCES, 1))
    first, second = first + _TURN_RAD * steps, second + _TURN_RAD * _GOLDEN**2 * steps
    if kind == dynamics.TORUS:
        radius = 1 + 0.4 * np.cos(second)
        return np.dstack([radius * np.cos(first), radius * np.sin(first), np.sin(second)])
    radius = np.exp(-steps / 30) if kind == dynamics.FIXED_POINT else 1
    return np.dstack([radius * np.cos(first), radius * np.sin(first)])


def learn(kind: str, seed: int) -> dynamics.Attractor:
    raw = list(examples(kind, seed))
    sequences = [Scale.of(raw).normalise(sequence) for sequence in raw]
    design, descent = _FOR_CHAOS if kind == dynamics.CHAOS else (PLAIN_RNN, DESCENT)
    objective = NetworkObjective(design, sequences, [0] * len(sequences), seed)
    state, _ = objective.load(trained(objective, descent, seed))
    primed = objective.network.run(state, buffer_of([sequences[0][:20]])[0])[-1].copy()
    return dynamics.attractor(objective.network, primed)
