"""The settings of a NAO that learns from demonstrations."""

from bbd_controller.adapters.ball import BALL
from bbd_controller.adapters.joints import angles_channel, targets_channel
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.core.brain import Channel
from bbd_controller.core.config import Span, setting
from bbd_controller.learning.training_run import Training
from bbd_controller.recording.demonstrations.settings import SignalsConfig


class DemonstrationConfig(SignalsConfig):
    network: Design
    training: Training
    servo_lag_s: Span = setting("Of a simulated robot; each trial draws one.", 0, 1)

    @property
    def channels(self) -> tuple[tuple[Channel, ...], tuple[Channel, ...]]:
        count = len(self.taught_joints)
        return (*[BALL] * self.vision.used, angles_channel(count)), (targets_channel(count),)
