"""What `bbd train imitation` learns from."""

import itertools
import math
from collections.abc import Sequence

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import training_seeds
from bbd_controller.experiments.imitation import world
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.experiments.taught.course import TaughtCourse
from bbd_controller.experiments.taught.running import tutored
from bbd_controller.experiments.taught.samples import HEAD, Take

_MOST_MOVES = 8


def simulated_takes(config: ImitationConfig, seed: int) -> list[Take]:
    """Return a take of every order, and as many repeats as will be held out."""
    if config.task.moves > _MOST_MOVES:
        raise UserError(f"the tutor shows every order, so task.moves is {_MOST_MOVES} at most")
    orders = ["".join(each) for each in itertools.product(world.SIDES, repeat=config.task.moves)]
    share = config.training.held_out
    orders += orders[::-1][: math.ceil(len(orders) * share / (1 - share) - 1e-9)]
    takes = []
    for order, own in zip(orders, training_seeds(seed, "takes", len(orders)).tolist(), strict=True):
        stage = world.ImitationWorld(config, own, order)
        values = tutored(config, stage, world.posture_rad(stage.plan.side))
        takes.append(Take(order, values, {joint: stage.robot.angles_rad[joint] for joint in HEAD}))
    return takes


def make_course(config: ImitationConfig, takes: Sequence[Take], seed: int) -> TaughtCourse:
    return TaughtCourse(config, takes or simulated_takes(config, seed), seed)
