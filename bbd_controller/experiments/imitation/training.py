"""The training data of `bbd train imitation`."""

import itertools
import math
from collections.abc import Sequence

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import training_seeds
from bbd_controller.experiments.demonstration_common.task import demonstrate
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining
from bbd_controller.experiments.imitation import task
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.recording.demonstrations.samples import Demonstration

_MOST_MOVES = 8


def simulated_demonstrations(config: ImitationConfig, seed: int) -> list[Demonstration]:
    """Return a demonstration of every order, and as many repeats as will be held out."""
    if config.task.moves > _MOST_MOVES:
        raise UserError(f"the tutor shows every order, so task.moves is {_MOST_MOVES} at most")
    orders = ["".join(each) for each in itertools.product(task.SIDES, repeat=config.task.moves)]
    share = config.training.held_out
    orders += orders[::-1][: math.ceil(len(orders) * share / (1 - share) - 1e-9)]
    demos = []
    for order, own in zip(orders, training_seeds(seed, "takes", len(orders)).tolist(), strict=True):
        trial = task.ImitationTask(config, own, order)
        values = demonstrate(config, trial, task.posture_rad(trial.plan.side))
        head_rad = {joint: trial.robot.angles_rad[joint] for joint in config.gaze_joints}
        demos.append(Demonstration(order, values, head_rad))
    return demos


def make_training_run(
    config: ImitationConfig, demos: Sequence[Demonstration], seed: int
) -> DemonstrationTraining:
    return DemonstrationTraining(config, demos or simulated_demonstrations(config, seed), seed)
