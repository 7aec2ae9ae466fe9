"""Controllers that read the fitness f, and choose to adjust or to deploy (section 4.7.2)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.ctrnn import network
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma, where
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.learning.evolution import Problem, evolve
from bbd_controller.learning.settings import Evolution

Neurons = Mapping[str, np.ndarray]  # Each has one number for each neuron.
_SPANS = {"weight": (-16, 16), "bias": (-4, 4), "gain": (1, 10), "input_weight": (-16, 16)}
_LOG_TAU_S = -1.5, 0.5
_TRAINING_S = 20


def decode(genes: np.ndarray) -> Neurons:
    *linear, log_tau_s = (
        low + (high - low) * gene
        for (low, high), gene in zip([*_SPANS.values(), _LOG_TAU_S], genes.T, strict=True)
    )
    return {**dict(zip(_SPANS, linear, strict=True)), "tau_s": 10**log_tau_s}


@equation
def _steps(loop: Block) -> None:
    """Eqs. 4.2, 4.9 and 4.10. A switch deploys whenever it has done so for less than a share f."""
    network.observe(loop.neuron)
    for _ in range(loop.ticks):
        fitness = loop.neuron.inputs[0] = loop.fitness
        network.step(loop.neuron)
        deploys = where(where(loop.is_switch > 0, loop.credit, loop.neuron.state[0]) > 0, 1, 0)
        loop.credit += fitness - deploys
        change = where(deploys > 0, -loop.loss * fitness, loop.gain * (1 - fitness))
        loop.fitness = fitness + change
        loop.sums[0] += fitness
        loop.sums[1] += deploys
        loop.sums[2] = fma(deploys, fitness, loop.sums[2])


def run(
    neurons: Neurons,
    tau_s: np.ndarray,
    epsilon_s: np.ndarray,
    every_s: float,
    dt_s: float,
    start: ArrayLike = 0,
    is_switch: ArrayLike = False,
) -> np.ndarray:
    """Return the mean fitness, deploying share and performance, each (intervals, neurons).

    `tau_s` and `epsilon_s` have a row for each interval.
    """
    count, ticks = len(neurons["bias"]), round(every_s / dt_s)
    shapes = network.parameter_shapes(1, inputs=1, outputs=1, plastic=False)
    parameters = {
        name: neurons.get(name, np.zeros(count)).reshape(*shape, count)
        for name, shape in shapes.items()
    }
    layout = network.layout(parameters)
    fields = scalars("fitness credit is_switch gain loss")
    # Never a block of one, which would be another kernel to compile.
    loops = Population({"neuron": layout, **fields, "sums": (3,), "ticks": int}, max(count, 2))
    loops.fill({"neuron": network.constants(parameters, layout, dt_s), "ticks": ticks})
    loops.fill({"fitness": start, "is_switch": is_switch})
    steps, sums = loops.bind(_steps), []
    for tau, epsilon in zip(tau_s, epsilon_s, strict=True):
        loops.fill({"gain": dt_s / tau, "loss": dt_s / epsilon, "sums": 0})
        steps()
        sums.append(loops["sums"][:, :count])
    return np.asarray(np.stack(sums, axis=1) / ticks)


def evolved(
    tau_s: float, epsilon_s: float, settings: Evolution, dt_s: float, seed: int
) -> np.ndarray:
    """Return the genes of a neuron that was selected for its performance in one steady world."""

    def performance(genes: np.ndarray, _: np.ndarray) -> np.ndarray:
        world = np.array([tau_s]), np.array([epsilon_s])
        return np.asarray(run(decode(genes), *world, _TRAINING_S, dt_s)[2, 0], float)

    *_, last = evolve(Problem(len(_SPANS) + 1, performance), settings, seed)
    return last.champion
