"""The settings of imitation."""

from pydantic import model_validator

from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig


class TaskSettings(Settings):
    moves: Count = setting("How often the partner moves the object in a trial.", 1, 1000)
    move_s: Span = setting("Time to move it to one side and back; each move draws one.", 0.8, 10)
    pause_s: Span = setting("Rest before each move; each draws one.", 0.3, 30)
    scatter_m: float = setting("How much nearer, farther, higher or lower it may be held.", 0, 0.15)


class ImitationConfig(DemonstrationConfig):
    task: TaskSettings

    @model_validator(mode="after")
    def _sees(self) -> "ImitationConfig":
        if self.has_tutor and not self.vision.used:
            raise ValueError("vision.used should be true: a NAO knows its partner only by sight")
        return self
