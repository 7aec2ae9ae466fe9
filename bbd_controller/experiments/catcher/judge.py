"""How one trial of a user's brain is scored."""

from statistics import fmean

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.catcher.config import CatcherConfig


def judge(config: CatcherConfig, outcome: Outcome) -> Score:
    if config.task.instruction == "oscillator":
        raise UserError("your own brain is scored only where it is told what to catch")
    if not (drops := outcome["drops"]):
        raise UserError("duration_s should be at least as long as a drop")
    obeyed = fmean(drop["caught"] == (drop["told"] == f"{drop['shape']}s") for drop in drops)
    return Score(obeyed, obeyed)
