"""Runs a setup's own brain in this process: as an episode, or on many seeds in a fused kernel."""

import numpy as np

from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import RunContext
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.fusion import Fusion


def scores(setup, trials, seed=1):
    """Return what `bbd evaluate` would print."""
    return evaluate(setup, setup.load(0)[0], fresh_seeds(seed, trials))


def brain_batch(setup):
    file = setup.brain_file
    return Fusion.of(setup, file.header).family.batch_of(file, setup.config.dt_s)


def run_batch(setup, seeds, workers=1):
    """Return the task after one trial for each seed."""
    fusion = Fusion.of(setup, setup.brain_file.header)
    batch = fusion.start(brain_batch(setup), np.array(seeds, np.uint64), workers)
    batch.finish()
    return batch.task


def run_episode(setup, seed, ticks=None):
    episode = setup.episode(RunContext(seed=seed))
    episode.run(ticks or setup.config.ticks)
    return episode
