"""The settings that say which signals a demonstration holds."""

from pydantic import field_validator

from bbd_controller.adapters.ball import BALL_SIGNALS
from bbd_controller.core import nao
from bbd_controller.core.config import Settings, setting
from bbd_controller.core.run_config import RunConfig


class Vision(Settings):
    used: bool = setting("The brain sees where a coloured object is.")
    hue_deg: float = setting("The object's hue: 0 is red, 120 green and 240 blue.", 0, 360)


class Demonstrations(Settings):
    prefix: str = setting("Prefix of the joints' names, where a file has two arms.", default="")
    slowed: bool = setting("Slow a demonstration where it is too fast for the gate.", default=False)


class SignalsConfig(RunConfig):
    taught_joints: tuple[str, ...] = setting(
        "The joints that it learns, and then moves; [] is all that the demonstrations name."
    )
    vision: Vision
    demonstrations: Demonstrations

    @field_validator("taught_joints")
    @classmethod
    def _are_distinct(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if len(set(names)) < len(names):
            raise ValueError("should list each joint once")
        return names

    @property
    def signals(self) -> list[str]:
        return [*BALL_SIGNALS * self.vision.used, *self.taught_joints]

    @property
    def teachable_joints(self) -> list[str]:
        """The joints that are taught unless others are chosen: all but the wheels."""
        model = self.joint_model
        return [n for n, joint in model.joints.items() if not joint.wraps or n in model.hand_joints]

    @property
    def gaze_joints(self) -> tuple[str, ...]:
        """The joints that aim the camera, beside the taught ones."""
        return (nao.HEAD_YAW, nao.HEAD_PITCH) if "head" in self.offers else ()
