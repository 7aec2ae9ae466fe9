"""Trials against the partner, through the camera, the gate and the servos."""

from typing import NamedTuple

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.imitation import task
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.runtime.setup import Setup


class Trial(NamedTuple):
    plan: task.Plan
    followed: float
    side: np.ndarray  # These have a row for each tick.
    error: np.ndarray
    slow: np.ndarray


class Interaction(NamedTuple):
    """Means over trials. The errors are those of each trial's most surprising move."""

    followed: float
    peak_error: float
    later_error: float  # At the full swing of that move.


def trial(config: ImitationConfig, file: BrainFile, seed: int, is_told: bool = False) -> Trial:
    """A brain that `is_told` starts from the initial state of the partner's order."""
    if is_told:
        config = changed(config, {"tuning.intention": task.plan(config, seed).order}, "reproduce")
    episode = Setup.of("imitation", config).episode(RunContext(file, seed))
    own, probe = episode.task, episode.runner.brain.probes  # type: ignore[attr-defined]
    rows = [probe() for _ in episode.follow(config.ticks)]
    error, slow = (np.array([row[key] for row in rows]) for key in ("error", "intention"))
    return Trial(own.plan, own.score().success, own.side, error[:, 0], slow)


def summarise(trials: list[Trial]) -> Interaction:
    rows = []
    for own in trials:
        worst = max((own.error[span] for span in own.plan.spans), key=np.max)
        rows.append((own.followed, worst.max(), worst[len(worst) // 2]))
    return Interaction(*np.mean(rows, axis=0).tolist())
