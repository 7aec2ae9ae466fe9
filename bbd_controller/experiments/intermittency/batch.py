"""Many trials without ROS: the fitness for evolution, and the scores of one brain."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.adapters import wheels
from bbd_controller.adapters.light_sensors import LIGHTS
from bbd_controller.brains.intermittent.brain import checked_parameters
from bbd_controller.brains.intermittent.toad import PARAMETERS
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.intermittency import task
from bbd_controller.experiments.intermittency.config import IntermittencyConfig, Network
from bbd_controller.kernels.pairing import batches
from bbd_controller.learning.evolution import Problem


def score_brains(
    config: IntermittencyConfig,
    parameters: Mapping[str, np.ndarray],
    seeds: np.ndarray,
    workers: int,
) -> dict[str, np.ndarray]:
    """Return each score as (brains, trials)."""
    shape, found = (len(parameters["bout_s"]), len(seeds)), dict[str, np.ndarray]()
    for brains, trials in batches(*shape):
        own = {name: value[brains].repeat(len(seeds[trials])) for name, value in parameters.items()}
        population = task.run_trials(
            config, own, np.resize(seeds[trials], len(own["bout_s"])), workers
        )
        for name, score in task.scores(population, config.dt_s).items():
            whole = found.setdefault(name, np.empty(shape))
            whole[brains, trials] = score.reshape(-1, len(seeds[trials]))
    return found


def _decode(genes: np.ndarray, network: Network) -> dict[str, np.ndarray]:
    """Genes run evenly over the logarithm of each span."""
    spans = {name: getattr(network, name) for name in PARAMETERS}
    return {
        name: np.round(low * (high / low) ** gene, 6)
        for (name, (low, high)), gene in zip(spans.items(), genes.T, strict=True)
    }


def problem(config: IntermittencyConfig, workers: int) -> Problem:
    def fitness(genes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        scores = score_brains(config, _decode(genes, config.network), seeds, workers)
        return np.asarray(scores["performance"].mean(axis=1))

    return Problem(len(PARAMETERS), fitness)


def express(config: IntermittencyConfig, genes: np.ndarray, origin: dict[str, Any]) -> BrainFile:
    header = Header(family="intermittent", inputs=(LIGHTS,), outputs=wheels.CHANNELS, origin=origin)
    parameters = _decode(genes[None], config.network)
    return BrainFile(header, {name: value.reshape(()) for name, value in parameters.items()})


def judge(config: IntermittencyConfig, outcome: Outcome) -> Score:
    """Score one trial of a user's brain as `evaluate` and `problem` score ours."""
    return Score(outcome["catches"] > 0, outcome["performance"])


def evaluate(
    config: IntermittencyConfig, brain: BrainFile, seeds: np.ndarray, workers: int
) -> dict[str, Any]:
    """A trial succeeds if any prey is caught."""
    scores = score_brains(config, checked_parameters(brain), seeds, workers)
    means = {name: score.mean().item() for name, score in scores.items()}
    return {"success_rate": (scores["catches_per_minute"] > 0).mean().item(), **means}
