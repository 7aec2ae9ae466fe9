"""Imitation: its parts, and what a run reports."""

from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Experiment
from bbd_controller.experiments.demonstration_common.adapters import adapters
from bbd_controller.experiments.demonstration_common.demonstration_task import for_robot
from bbd_controller.experiments.demonstration_common.fitting import completed
from bbd_controller.experiments.demonstration_common.reporting import reporting
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.experiments.imitation.task import ImitationTask


def _summary(outcome: Outcome) -> str:
    if not outcome.get("partner_moves"):
        return ""
    text = "Followed {followed} of {partner_moves} moves: {order} was answered by {answer}."
    return text.format(**outcome)


EXPERIMENT = Experiment(
    description="The robot watches a ball that its partner swings, and should move along by "
    "predicting it.",
    config_type=ImitationConfig,
    published_config="imitation_wide",
    task=ImitationTask,
    for_robot=for_robot,
    complete=completed,
    adapters=adapters,
    score=ImitationTask.score,
    reporting=reporting(_summary),
)
