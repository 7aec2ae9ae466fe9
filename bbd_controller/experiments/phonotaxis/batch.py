"""Many trials without ROS: the fitness for evolution, and the scores of one brain."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bbd_controller.adapters import wheels
from bbd_controller.adapters.range_rate import RANGE_RATE
from bbd_controller.brains.oscillator.brain import checked_parameters
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.experiments.phonotaxis import genome, scores, task
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.kernels.pairing import batches
from bbd_controller.kernels.population import Population
from bbd_controller.learning.evolution import Problem

_FAILURES_LISTED = 10


def _run_pairs(
    config: PhonotaxisConfig, parameters: Mapping[str, np.ndarray], seeds: np.ndarray, workers: int
) -> Iterator[Population]:
    """Run each brain (the last axis of `parameters`) on each seed, brain by brain."""
    for brains, trials in batches(parameters["frequency_radps"].shape[-1], len(seeds)):
        some = seeds[trials]
        own = {name: v[..., brains].repeat(len(some), axis=-1) for name, v in parameters.items()}
        yield task.run_trials(config, own, np.resize(some, own["readout"].shape[-1]), workers)


def score_brains(
    config: PhonotaxisConfig, parameters: Mapping[str, np.ndarray], seeds: np.ndarray, workers: int
) -> scores.Scores:
    runs = _run_pairs(config, parameters, seeds, workers)
    parts = [scores.score(trials, config) for trials in runs]
    return scores.Scores(*map(np.concatenate, zip(*parts, strict=True)))


def problem(config: PhonotaxisConfig, workers: int) -> Problem:
    def fitness(genes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        runs = _run_pairs(config, genome.decode(genes, config.network), seeds, workers)
        each = np.concatenate([scores.fitness(trials, config) for trials in runs])
        return np.asarray(each.reshape(len(genes), -1).mean(axis=1))

    return Problem(genome.gene_count(config.network), fitness)


def express(config: PhonotaxisConfig, genes: np.ndarray, origin: dict[str, Any]) -> BrainFile:
    parameters = genome.decode(genes[None], config.network)
    header = Header(family="kuramoto", inputs=(RANGE_RATE,), outputs=wheels.CHANNELS, origin=origin)
    return BrainFile(header, {name: value[..., 0] for name, value in parameters.items()})


def summary(result: scores.Scores) -> dict[str, np.ndarray]:
    """Trials are the last axis."""
    return {
        "success_rate": result.success.mean(axis=-1),
        "efficiency": result.efficiency.mean(axis=-1),
        "stopped_at_beacon_rate": (result.stopped & result.success).mean(axis=-1),
        "stopped_elsewhere_rate": (result.stopped & ~result.arrived).mean(axis=-1),
        "touched_wall_rate": result.touched_wall.mean(axis=-1),
        "median_arrival_s": np.median(result.arrival_s, axis=-1),
        "median_stop_s": np.median(result.stop_s, axis=-1),
        "median_final_distance_m": np.median(result.final_m, axis=-1),
        "f_d": result.f_d.mean(axis=-1),
        "f_p": result.f_p.mean(axis=-1),
    }


def evaluate(
    config: PhonotaxisConfig, brain: BrainFile, seeds: np.ndarray, workers: int
) -> dict[str, Any]:
    result = score_brains(config, checked_parameters(brain), seeds, workers)
    return {
        **{name: scores.finite_or_none(value) for name, value in summary(result).items()},
        "first_failed_seeds": seeds[~result.success][:_FAILURES_LISTED].tolist(),
    }
