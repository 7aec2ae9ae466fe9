"""The primitives: their parts, their score, and what a run reports."""

import numpy as np

from bbd_controller.brains.predictive.storage import FAMILY
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.brains.predictive.tuning import chosen_intention, random_intention
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Experiment, RunContext
from bbd_controller.experiments.demonstration_common.adapters import adapters
from bbd_controller.experiments.demonstration_common.demonstration_task import for_robot
from bbd_controller.experiments.demonstration_common.fitting import completed
from bbd_controller.experiments.demonstration_common.reporting import reporting
from bbd_controller.experiments.primitives import movements, objects
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.experiments.primitives.task import PrimitivesTask
from bbd_controller.runtime.setup import Setup


def _evaluate(config: PrimitivesConfig, brain: BrainFile, seeds: np.ndarray) -> Outcome:
    """A trial succeeds if the arm does what the simulated tutor would for the brain's intention.

    A brain of another family has no intention, so any of the tutor's movements counts.
    """
    known = objects.PROGRAMS if config.vision.used else movements.MOVEMENTS
    names, index = [], None
    if brain.header.family == FAMILY:
        names = TrainedNetwork(brain).metadata.intentions
        if (index := chosen_intention(config.tuning, names)) == -1 or set(names) - set(known):
            listed = ", ".join(known)
            raise UserError(f"only an intention of the simulated tutor is scored: {listed}")
    setup, successes = Setup.of("primitives", config), 0
    for seed in seeds.tolist():
        episode = setup.episode(RunContext(brain, seed))
        episode.run(config.ticks)
        performed = episode.task.outcome()["performed"]
        if names:
            intended = random_intention(seed, len(names)) if index is None else index
            successes += performed == names[intended]
        else:
            successes += performed is not None
    return {"success_rate": successes / len(seeds)}


def _summary(outcome: Outcome) -> str:
    if "performed" not in outcome:
        return ""
    return f"The arm performed {outcome['performed'] or 'no movement of the simulated tutor'}."


EXPERIMENT = Experiment(
    description="The robot performs one of the arm movements that it was taught, chosen by its "
    "intention.",
    config_type=PrimitivesConfig,
    published_config="primitives",
    task=PrimitivesTask,
    for_robot=for_robot,
    complete=completed,
    adapters=adapters,
    evaluate=_evaluate,
    reporting=reporting(_summary),
)
