"""The primitives: their parts, their score, and what a run reports."""

import numpy as np

from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.brains.predictive.tuning import chosen, drawn
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import (
    Outcome,
)
from bbd_controller.experiments.base import Experiment, RunContext
from bbd_controller.experiments.demonstration_common.parts import adapters, reporting
from bbd_controller.experiments.primitives import movements, objects
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.experiments.primitives.task import PrimitivesTask
from bbd_controller.runtime.setup import Setup


def _evaluate(config: PrimitivesConfig, brain: BrainFile, seeds: np.ndarray) -> Outcome:
    """A trial succeeds if the arm does as the simulated tutor would, for the brain's intention."""
    brain.require_family("predictive")
    names, right = TrainedNetwork(brain).card.intentions, 0
    known = objects.BASIC | objects.COMBINED if config.vision.used else movements.MOVEMENTS
    if (index := chosen(config.tuning, names)) == -1 or not set(names) <= set(known):
        raise UserError(f"only an intention of the simulated tutor is scored: {', '.join(known)}")
    for seed in seeds.tolist():
        (episode := Setup.of("primitives", config).episode(RunContext(brain, seed))).run(
            config.ticks
        )
        meant = names[drawn(seed, len(names)) if index is None else index]
        right += episode.task.outcome()["performed"] == meant
    return {"success_rate": right / len(seeds)}


def _summary(outcome: Outcome) -> str:
    if "performed" not in outcome:
        return ""
    return f"The arm performed {outcome['performed'] or 'no movement of the simulated tutor'}."


EXPERIMENT = Experiment(
    config_type=PrimitivesConfig,
    published_config="primitives",
    task=PrimitivesTask,
    adapters=adapters,
    evaluate=_evaluate,
    reporting=reporting(_summary),
)
