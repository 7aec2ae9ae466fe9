"""Whole runs without ROS, through the same runner and gate."""

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.signals import JOINTS_TOPIC, Outcome
from bbd_controller.experiments.bimanual import task
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.experiments.bimanual.cycles import Cycles, find_cycles
from bbd_controller.runtime.episode import Loop


def swing(config: BimanualConfig, brain: BrainFile, seed: int) -> np.ndarray:
    """Return the times, and the left and right arms' measured angles."""
    runner, world = task.make_runner(config, brain, seed), task.BimanualWorld(config, seed)
    ticks = enumerate(Loop(config, runner, world).follow(config.ticks))
    return np.transpose(
        [(tick * config.dt_s, *map(read[JOINTS_TOPIC].get, task.SWUNG)) for tick, read in ticks]
    )


def has_switched_for_good(run: Cycles) -> bool:
    return run.switch is not None and bool(run.is_in_phase[run.is_in_phase.argmax() :].all())


def evaluate(config: BimanualConfig, brain: BrainFile, seeds: np.ndarray, _: int) -> Outcome:
    runs = [find_cycles(*swing(config, brain, seed)) for seed in seeds.tolist()]
    tempos_hz = [run.tempo_hz[run.switch] for run in runs if run.switch is not None]
    return {
        "success_rate": float(np.mean([has_switched_for_good(run) for run in runs])),
        "median_switch_hz": float(np.median(tempos_hz)) if tempos_hz else None,
    }
