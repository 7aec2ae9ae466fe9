"""CTRNNs that read the fitness f, and choose to adjust or to deploy (section 4.7.2)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.ctrnn import network
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import fma, where
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.learning.evolution import Problem, evolve
from bbd_controller.learning.settings import Evolution

Networks: TypeAlias = Mapping[str, np.ndarray]  # Networks are last. The first neuron is the output.
_SPANS = {
    "weight": (-16, 16),
    "bias": (-4, 4),
    "gain": (1, 10),
    "input_weight": (-16, 16),
    "tau_s": (-1.5, 0.5),  # Its logarithm.
}


class World(NamedTuple):
    """Tau and epsilon, which are constant within each interval."""

    tau_s: np.ndarray
    epsilon_s: np.ndarray
    interval_s: float

    @classmethod
    def with_optimum(cls, optimum: np.ndarray, interval_s: float) -> "World":
        """Return the world that has this optimum, and in which tau times epsilon is 1."""
        return cls((1 - optimum) / optimum, optimum / (1 - optimum), interval_s)


class Means(NamedTuple):
    """Each is (intervals, networks)."""

    fitness: np.ndarray
    deploying: np.ndarray
    performance: np.ndarray
    output_state: np.ndarray


def gene_count(neurons: int) -> int:
    return neurons * (neurons + len(_SPANS) - 1)


def decode(genes: np.ndarray, neurons: int) -> Networks:
    """Decode (networks, genes)."""
    shapes = network.parameter_shapes(neurons, inputs=1, outputs=1, plastic=False)
    parts = np.split(genes.T, np.cumsum([np.prod(shapes[name]) for name in _SPANS])[:-1])
    found = {name: np.zeros((*shape, len(genes))) for name, shape in shapes.items()}
    for (name, (low, high)), part in zip(_SPANS.items(), parts, strict=True):
        found[name] = (low + (high - low) * part).reshape(found[name].shape)
    return {**found, "tau_s": 10 ** found["tau_s"]}


@equation
def _steps(loop: Block) -> None:
    """Eqs. 4.2, 4.9 and 4.10. A switch deploys whenever it has done so for less than a share f."""
    network.observe(loop.network)
    for _ in range(loop.ticks):
        fitness = loop.network.inputs[0] = loop.fitness
        network.step(loop.network)
        state = where(loop.is_switch > 0, loop.credit, loop.network.state[0])
        deploys = where(state > 0, 1, 0)
        loop.credit += fitness - deploys
        change = where(deploys > 0, -loop.loss * fitness, loop.gain * (1 - fitness))
        loop.fitness = fitness + change
        loop.sums[0] += fitness
        loop.sums[1] += deploys
        loop.sums[2] = fma(deploys, fitness, loop.sums[2])
        loop.sums[3] += state


def run(
    networks: Networks, world: World, dt_s: float, start: ArrayLike = 0, is_switch: bool = False
) -> Means:
    count, ticks = networks["bias"].shape[-1], round(world.interval_s / dt_s)
    layout = network.layout({name: np.ones_like(values) for name, values in networks.items()})
    fields = {**scalars("fitness credit is_switch gain loss"), "sums": (len(Means._fields),)}
    # Never a block of one, which would be another kernel to compile.
    loops = Population({"network": layout, **fields, "ticks": int}, max(count, 2))
    loops.fill({"network": network.constants(networks, layout, dt_s), "ticks": ticks})
    loops.fill({"fitness": start, "is_switch": is_switch})
    steps, sums = loops.bind(_steps), []
    for tau_s, epsilon_s in zip(world.tau_s, world.epsilon_s, strict=True):
        loops.fill({"gain": dt_s / tau_s, "loss": dt_s / epsilon_s, "sums": 0})
        steps()
        sums.append(loops["sums"][:, :count])
    return Means(*np.stack(sums, axis=1) / ticks)


def evolved(
    neurons: int, world: World, settings: Evolution, dt_s: float, seeds: Sequence[int]
) -> Networks:
    """Return a network for each seed, selected for its performance in one world."""

    def performance(genes: np.ndarray, _: np.ndarray) -> np.ndarray:
        return np.asarray(run(decode(genes, neurons), world, dt_s).performance.mean(axis=0), float)

    problem = Problem(gene_count(neurons), performance)
    return decode(np.array([[*evolve(problem, settings, s)][-1].champion for s in seeds]), neurons)
