"""Makes Darwin subjects and their episodes, and compares groups of them."""

from typing import Any

import numpy as np
import scipy

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.brains.darwin.subject import FAMILY, naive_file
from bbd_controller.brains.family import Family
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed, flatten
from bbd_controller.core.runner import TickRunner
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.episode import Episode, Simulation
from bbd_controller.runtime.setup import Setup


def episode_with(name: str, config: Any, brain: Family, seed: int) -> Episode:
    """Return a new episode for a brain as it is now, under the config's tuning."""
    setup = Setup.of(name, config)
    brain.tune(flatten(config.tuning))
    runner = TickRunner(brain, setup.experiment.adapters(config, RunContext(seed=seed)))
    return Episode(config, runner, Simulation(config, setup.make_task(seed)))


def frozen_episode(name: str, config: Any, file: BrainFile, seed: int) -> Episode:
    """Return an episode in which a Darwin brain does not learn. Other brains are as usual."""
    if file.header.family == FAMILY:
        config = changed(config, {"tuning.learning": False}, "evaluate")
    return Setup.of(name, config).episode(RunContext(file, seed))


def naive_brain(anatomy: Anatomy, seed: int) -> DarwinBrain:
    brain = DarwinBrain(naive_file(anatomy), 0.0)
    brain.reset(seed)
    return brain


def rank_sum_p(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return the two-sided p-value of the rank-sum test, along the first axis."""
    return np.asarray(scipy.stats.mannwhitneyu(first, second).pvalue)
