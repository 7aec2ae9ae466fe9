"""The results of chapters 2 and 3 of the thesis, rerun and judged."""

from pathlib import Path

from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.coordination.config import CoordinationConfig
from bbd_controller.experiments.two_steps import run_studies

_STUDIES = ("bifurcation", "detuning", "circuits", "transition", "learning", "information")
FILES = tuple(f"{name}.png" for name in _STUDIES)


def reproduce(
    config: CoordinationConfig, folder: Path, seed: int, workers: int, on_progress: OnProgress
) -> list[Claim]:
    steps_s = dict.fromkeys(_STUDIES, config.steps_s)
    return run_studies(__package__, steps_s, config, folder, seed, on_progress)
