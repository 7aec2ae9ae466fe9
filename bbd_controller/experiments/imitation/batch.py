"""Whole trials without ROS, through the same runner and gate."""

import numpy as np

from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.demonstration_common.task import play
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.experiments.imitation.task import ImitationWorld


def evaluate(config: ImitationConfig, brain: BrainFile, seeds: np.ndarray, _: int) -> Outcome:
    """`success_rate` is the share of the partner's moves that were followed."""
    moves = followed = whole = ticks = 0
    for seed in seeds.tolist():
        play(config, brain, world := ImitationWorld(config, seed), seed)
        outcome, ticks = world.outcome(), ticks + world.tick
        moves, followed = moves + outcome["partner_moves"], followed + outcome["followed"]
        whole += outcome["followed"] == config.task.moves
    return {
        "steps_per_trial": round(ticks / len(seeds)),
        "success_rate": followed / max(moves, 1),
        "faultless_trials": whole / len(seeds),
    }


def judge(config: ImitationConfig, outcome: Outcome) -> Score:
    followed = outcome["followed"] / max(outcome["partner_moves"], 1)
    return Score(followed, followed)


def summarise(outcome: Outcome) -> str:
    if not outcome.get("partner_moves"):
        return ""
    return "Followed {followed} of {partner_moves} moves: {order} was answered by {answer}.".format(
        **outcome
    )
