"""A subject on a real robot, where taste comes from a gripper or from a person."""

from functools import partial
from typing import Any

from bbd_controller.brains.started import started
from bbd_controller.core.brain import Brain
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.sensor_settings import BAD, GOOD, TASTELESS
from bbd_controller.core.signals import (
    AUDIO_TOPIC,
    BUMPER_TOPIC,
    CONDUCTIVITY_TOPIC,
    CONTACT_TOPIC,
    IMAGE_TOPIC,
    SCAN_TOPIC,
    TASTE_TOPIC,
    Request,
)
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.live import ForagingRunner
from bbd_controller.experiments.darwin_common.ears import MaybeDeaf

# Foil reads 1, a bad block's 10 kilohms 0.5, and empty jaws 0: a missed grip must not taste bad.
_GRIPPED_ABOVE, _GOOD_ABOVE = 0.25, 0.75


class RobotRunner(MaybeDeaf, ForagingRunner):
    def __init__(self, config: Darwin7Config, brain: Brain, seed: int) -> None:
        super().__init__(config, brain, seed)
        self._has_gripper, self._given = config.gripper.fitted, TASTELESS
        self.optional_topics = SCAN_TOPIC, BUMPER_TOPIC, AUDIO_TOPIC
        self.services = {
            f"{TASTE_TOPIC}/{name}": partial(self._give, taste)
            for name, taste in (("good", GOOD), ("bad", BAD))
        }

    @property
    def topics(self) -> list[str]:
        return [IMAGE_TOPIC, *[CONDUCTIVITY_TOPIC] * self._has_gripper]

    def receive(self, topic: str, reading: Any, now_ns: int) -> None:
        if topic == CONDUCTIVITY_TOPIC:
            gripped = self.reflexes.is_tasting and reading > _GRIPPED_ABOVE
            taste = GOOD if reading > _GOOD_ABOVE else BAD
            super().receive(CONTACT_TOPIC, gripped, now_ns)
            super().receive(TASTE_TOPIC, taste if gripped else TASTELESS, now_ns)
            return
        super().receive(topic, reading, now_ns)

    def _give(self, taste: float) -> str:
        if self._has_gripper:
            return "this robot tastes with its gripper; if it has none, set gripper.fitted=false"
        if not self.reflexes.is_tasting:
            return "the robot is not waiting at a block"
        if self._given != TASTELESS:
            return "this block has been given its taste"
        self._given = taste
        return ""

    def _supply(self, now_ns: int) -> None:
        if not self.reflexes.is_tasting:
            self._given = TASTELESS
        if not self._has_gripper:
            super().receive(TASTE_TOPIC, self._given, now_ns)

    def tick(self, now_ns: int, token_ns: int, armed: bool) -> Request:
        self._supply(now_ns)
        return super().tick(now_ns, token_ns, armed)

    def repeat(self, now_ns: int, token_ns: int) -> Request:
        self._supply(now_ns)
        return super().repeat(now_ns, token_ns)


def make_runner(config: Darwin7Config, file: BrainFile, seed: int) -> RobotRunner:
    brain = started(file, config.dt_s, seed, config.tuning)
    return RobotRunner(config, brain, seed)
