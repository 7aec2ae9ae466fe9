"""The results of chapter 4 of the thesis, rerun and judged."""

from pathlib import Path

from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.experiments.two_steps import run_studies

_THEORY = ("dilemma", "switching", "neuron")
FILES = tuple(f"{name}.png" for name in (*_THEORY, "chase"))


def reproduce(
    config: IntermittencyConfig, folder: Path, seed: int, workers: int, on_progress: OnProgress
) -> list[Claim]:
    steps_s = dict.fromkeys(_THEORY, config.theory.steps_s)
    steps_s["chase"] = config.dt_s, config.dt_s / 2
    return run_studies(__package__, steps_s, config, folder, seed, on_progress)
