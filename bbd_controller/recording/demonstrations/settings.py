"""The settings that say which signals a demonstration holds."""

from pydantic import field_validator

from bbd_controller.adapters.ball import BALL_SIGNALS
from bbd_controller.core import nao
from bbd_controller.core.config import Settings, setting
from bbd_controller.core.run_config import RunConfig


class Vision(Settings):
    used: bool = setting("The brain sees where a coloured object is.")
    hue_deg: float = setting("The object's hue: 0 is red, 120 green and 240 blue.", 0, 360)


class SignalsConfig(RunConfig):
    taught_joints: tuple[str, ...] = setting("The joints that it learns, and then moves.")
    vision: Vision

    @field_validator("taught_joints")
    @classmethod
    def _are_joints(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not names or len(set(names)) < len(names) or not set(names) <= set(nao.JOINTS):
            raise ValueError(f"should list some of {', '.join(nao.JOINTS)}, each once")
        return names

    @property
    def signals(self) -> list[str]:
        return [*BALL_SIGNALS * self.vision.used, *self.taught_joints]
