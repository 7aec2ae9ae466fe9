"""Darwin VII's adapters. On a real robot, taste comes from a gripper or from a person."""

from functools import partial

from bbd_controller.adapters.retina import Retina
from bbd_controller.adapters.taste import Taste
from bbd_controller.core.adapter import Adapters, Merging, OptionalSensor
from bbd_controller.core.sensor_settings import BAD, GOOD, TASTELESS
from bbd_controller.core.signals import CONDUCTIVITY_TOPIC, CONTACT_TOPIC, TASTE_TOPIC
from bbd_controller.experiments.base import RunContext
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.reflexes import Reflexes
from bbd_controller.experiments.darwin_common.microphone import cochleae

# Foil reads 1, a bad block's 10 kilohms 0.5, and empty jaws 0: a missed grip must not taste bad.
_GRIPPED_ABOVE, _GOOD_ABOVE = 0.25, 0.75


class _RobotTaste(Taste):
    def __init__(self, reflexes: Reflexes) -> None:
        self._reflexes = reflexes
        tastes = {f"{TASTE_TOPIC}/good": GOOD, f"{TASTE_TOPIC}/bad": BAD}
        self.services = {name: partial(self.give, taste) for name, taste in tastes.items()}

    def give(self, taste: float) -> str:
        """Take a taste from the operator. Return why it is refused, or ""."""
        return "this robot tastes with its gripper; if it has none, set gripper.fitted=false"


class _GripperTaste(_RobotTaste, Merging):
    topic = CONDUCTIVITY_TOPIC

    def merge(self, part: float, now_ns: int) -> tuple[float, int]:
        gripped = self._reflexes.is_tasting and part > _GRIPPED_ABOVE
        taste = (GOOD if part > _GOOD_ABOVE else BAD) if gripped else TASTELESS
        self._reflexes.receive(CONTACT_TOPIC, gripped)
        self._reflexes.receive(TASTE_TOPIC, taste)
        return taste, now_ns


class _GivenTaste(_RobotTaste, OptionalSensor):
    subscribes, _given = False, TASTELESS

    def give(self, taste: float) -> str:
        if not self._reflexes.is_tasting:
            return "the robot is not waiting at a block"
        if self._given != TASTELESS:
            return "this block has been given its taste"
        self._given = taste
        return ""

    def substitute(self) -> float:
        if not self._reflexes.is_tasting:
            self._given = TASTELESS
        self._reflexes.receive(TASTE_TOPIC, self._given)
        return self._given


def adapters(config: Darwin7Config, context: RunContext) -> Adapters:
    reflexes, taste = Reflexes(config, context.seed, context.on_robot), Taste()
    if context.on_robot:
        taste = (_GripperTaste if config.gripper.fitted else _GivenTaste)(reflexes)
    ears = cochleae(config.microphone, context.on_robot)
    return Adapters([Retina(config.camera), ears, taste], reflexes)
