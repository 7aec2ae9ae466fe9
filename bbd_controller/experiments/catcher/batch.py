"""Many trials without ROS: the fitness for evolution, and the scores of one brain."""

from typing import Any

import numpy as np

from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.brain import brain_file, checked_parameters
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.experiments.catcher import channels, genome, oscillator, task
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.kernels.pairing import batches
from bbd_controller.learning.evolution import Problem

_TRAINING_DROPS = 2  # The second meets a brain that is no longer at rest.
_CASES = 4  # Each training trial is run with both shapes under both instructions.
_FAR_RADII = 4  # A gap of so many body radii is as good an avoidance as any.
# Ignoring either the shape or the instruction scores one half, so a search has no slope to climb.
# A small cost for not being under the object midway through the drop gives it one.
_TRACKING, _TRACKED_AT = 0.2, 0.55


def _train(config: CatcherConfig, catchers: task.Catchers) -> np.ndarray:
    case, far_m = np.arange(len(catchers.seeds)) % _CASES, _FAR_RADII * config.body.radius_m
    total = np.zeros(len(case))
    for number in range(_TRAINING_DROPS):
        drop = task.draw_drop(config, catchers.seeds, number)
        drop = drop._replace(
            is_diamond=drop.is_diamond ^ (case % 2 == 1),
            wants_diamond=drop.wants_diamond ^ (case >= 2),
        )
        task.begin_drop(catchers.state, config, drop)
        midway = np.minimum(catchers.run(round(_TRACKED_AT * config.ticks_per_drop)) / far_m, 1)
        final = np.minimum(catchers.run(config.ticks_per_drop) / far_m, 1)
        total += np.where(drop.is_diamond == drop.wants_diamond, 1 - final, final)
        total -= _TRACKING * midway
    return total / _TRAINING_DROPS


def problem(config: CatcherConfig, workers: int) -> Problem:
    network.check_step("network.tau_s", config.network.tau_s[0], config.dt_s)

    def fitness(genes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        seeds = np.repeat(seeds, _CASES)
        scores = np.empty((len(genes), len(seeds)))
        for brains, trials in batches(*scores.shape):
            parameters = genome.decode(genes[brains], config)
            catchers = task.Catchers(config, parameters, seeds[trials], workers)
            scores[brains, trials] = _train(config, catchers).reshape(-1, len(seeds[trials]))
        return np.asarray(scores.mean(axis=1))

    return Problem(genome.gene_count(config), fitness)


def express(config: CatcherConfig, genes: np.ndarray, origin: dict[str, Any]) -> BrainFile:
    parameters = genome.decode(genes[None], config)
    if config.task.instruction == "oscillator":
        parameters = oscillator.attach(parameters)
    return brain_file(parameters, channels.inputs(config), channels.OUTPUTS, origin)


def play(
    config: CatcherConfig, catchers: task.Catchers, drop: task.Drop
) -> tuple[task.Drop, np.ndarray]:
    """Return the drop with the instruction that held, and whether each agent caught it."""
    task.begin_drop(catchers.state, config, drop)
    if config.task.instruction == "oscillator":
        catchers.run((config.pause_ticks + config.ticks_per_drop) // 2)
        own = catchers.state["brain.rate"][oscillator.INSTRUCTING]
        drop = drop._replace(wants_diamond=own > 0.5)
    return drop, task.is_caught(config, drop, catchers.run(config.ticks_per_drop))


def drops_in_a_trial(config: CatcherConfig) -> int:
    return max(1, config.ticks // config.ticks_per_drop)


def outcomes(
    config: CatcherConfig, parameters: network.Parameters, seeds: np.ndarray, workers: int
) -> tuple[task.Drop, np.ndarray]:
    """Return every drop that one brain met, and whether it was caught; each is (drops, seeds)."""
    columns = []
    for _, trials in batches(1, len(seeds)):
        catchers, rows = task.Catchers(config, parameters, seeds[trials], workers), []
        for number in range(drops_in_a_trial(config)):
            drop, caught = play(config, catchers, task.draw_drop(config, catchers.seeds, number))
            rows.append((*drop, caught))
        columns.append([np.array(field) for field in zip(*rows, strict=True)])
    *fields, caught = (np.hstack(field) for field in zip(*columns, strict=True))
    return task.Drop(*fields), caught


def obeyed(drop: task.Drop, caught: np.ndarray) -> np.ndarray:
    return np.asarray(caught == (drop.is_diamond == drop.wants_diamond))


def evaluate(
    config: CatcherConfig, brain: BrainFile, seeds: np.ndarray, workers: int
) -> dict[str, Any]:
    """A trial is as many whole drops as fit in `duration_s`, and at least one."""
    drops, caught = outcomes(config, checked_parameters(brain, config.dt_s), seeds, workers)
    right = obeyed(drops, caught)
    cases = {
        "success_told_circles": right[~drops.wants_diamond],
        "success_told_diamonds": right[drops.wants_diamond],
        "circles_caught_rate": caught[~drops.is_diamond],
        "diamonds_caught_rate": caught[drops.is_diamond],
    }
    return {
        "steps_per_trial": len(caught) * config.ticks_per_drop,
        "drops_per_trial": len(caught),
        "success_rate": right.mean().item(),
        **{name: each.mean().item() for name, each in cases.items() if each.size},
    }
