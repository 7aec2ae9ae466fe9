"""How one trial of a user's brain is scored."""

from statistics import fmean

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.preference.config import PreferenceConfig


def judge(config: PreferenceConfig, outcome: Outcome) -> Score:
    """Either light will do."""
    if not (shown := outcome["presentations"]):
        raise UserError("duration_s should be at least task.presentation_s")
    success = fmean(each["chose"] is not None for each in shown)
    return Score(success, fmean(1 / (1 + min(each["final_distances_m"])) for each in shown))
