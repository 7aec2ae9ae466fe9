"""The settings of the primitives."""

from typing import Literal

from pydantic import model_validator

from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig


class TaskSettings(Settings):
    kind: Literal["movements", "objects"] = setting(
        "movements: reaches and rhythms. objects: a ball is grasped and moved."
    )
    takes: Count = setting("Simulated demonstrations of each movement.", 1, 200)
    place: Span = setting(
        "The ball's position, from -1 at the right to 1; each trial draws one.", -2, 2
    )
    repeats: Count = setting("Repetitions of each primitive with the ball.", 1, 100, 3)
    primitive_s: float = setting("Duration of one repetition.", 0.8, 10, 2.0)


class PrimitivesConfig(DemonstrationConfig):
    task: TaskSettings

    @model_validator(mode="after")
    def _sees_its_objects(self) -> "PrimitivesConfig":
        if self.vision.used != (self.task.kind == "objects"):
            raise ValueError("vision.used should be true for task.kind=objects, and only then")
        return self
