"""The settings of a NAO that is taught by showing."""

from pydantic import field_validator

from bbd_controller.adapters.ball import BALL, BALL_SIGNALS
from bbd_controller.adapters.joints import angles_channel, targets_channel
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.core import nao
from bbd_controller.core.brain import Channel
from bbd_controller.core.config import Settings, Span, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.learning.training_run import Training


class Vision(Settings):
    used: bool = setting("The brain sees where a coloured object is.")
    hue_deg: float = setting("The object's hue: 0 is red, 120 green and 240 blue.", 0, 360)


class DemonstrationConfig(RunConfig):
    taught_joints: tuple[str, ...] = setting("The joints that it learns, and then moves.")
    vision: Vision
    network: Design
    training: Training
    servo_lag_s: Span = setting("Of a simulated robot; each trial draws one.", 0, 1)

    @field_validator("taught_joints")
    @classmethod
    def _are_joints(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not names or len(set(names)) < len(names) or not set(names) <= set(nao.JOINTS):
            raise ValueError(f"should list some of {', '.join(nao.JOINTS)}, each once")
        return names

    @property
    def signals(self) -> list[str]:
        return [*BALL_SIGNALS * self.vision.used, *self.taught_joints]

    @property
    def channels(self) -> tuple[tuple[Channel, ...], tuple[Channel, ...]]:
        count = len(self.taught_joints)
        return (*[BALL] * self.vision.used, angles_channel(count)), (targets_channel(count),)
