"""How one trial of a user's brain is scored."""

from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.base import Score
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig


def judge(config: PhonotaxisConfig, outcome: Outcome) -> Score:
    success = outcome["arrived"] and not outcome["touched_wall"]
    return Score(success, outcome["f_d"] + outcome["f_p"] + success + outcome["efficiency"])
