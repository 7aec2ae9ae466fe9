"""The settings of a robot that learns from demonstrations."""

import math

from pydantic import model_validator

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
    leader: bool = setting(
        "Follow a leader arm's joints. Unless given, `tuning.intention` is then none, "
        "`tuning.feedback` 0, and all units are regressed 30 times over 3 ticks. A simulated "
        "leader performs a demonstration at 0.8 to 1.1 times its pace.",
        default=False,
    )
    servo_lag_s: Span = setting("Lag of the simulated servos; each trial draws one.", 0, 1)

    @model_validator(mode="after")
    def _has_a_leader(self) -> "DemonstrationConfig":
        if self.leader and self.has_tutor:
            raise ValueError("leader is for an arm with joints.urdf; a NAO watches an object")
        return self

    @property
    def has_tutor(self) -> bool:
        """Whether the simulated tutor, its movements and its ball are there for this robot."""
        return self.joints.model == "nao"

    @property
    def longest_approach_s(self) -> float:
        """The time that the gate's approach takes over half a turn."""
        return math.pi / min(self.limits.approach_radps, self.limits.joint_radps)

    @property
    def channels(self) -> tuple[tuple[Channel, ...], tuple[Channel, ...]]:
        joints = self.taught_joints, self.joint_model
        return (*[BALL] * self.vision.used, angles_channel(*joints)), (targets_channel(*joints),)
