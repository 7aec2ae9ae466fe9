"""From rest to standing, and back."""

from collections.abc import Callable, Iterator
from typing import Any

from bbd_controller.core import nao
from bbd_controller.drivers.nao import memory_keys
from bbd_controller.drivers.nao.link import Link, Refused

ARMS = [*nao.LEFT_ARM, *nao.RIGHT_ARM]
_POSTURE, _POSTURE_SPEED = "StandInit", 0.5  # The posture from which it walks.
_FAILURES = {
    "ALMotion.wakeUp": "the NAO would not wake: see its notifications, by the chest button",
    "ALRobotPosture.goToPosture": "the NAO could not stand up: put it on a level floor, crouching",
}


def _steps(link: Link, slack_arms: bool) -> Iterator[tuple[Any, ...]]:
    if link.attempt("ALAutonomousLife.getState") not in (None, "disabled"):
        yield "ALAutonomousLife.setState", "disabled"
    yield ("ALMotion.wakeUp",)
    # wakeUp does nothing to a robot that is awake, and a killed run may have left the arms slack.
    yield "ALMotion.setStiffnesses", list(nao.JOINTS), 1.0
    for idling in filter(link.has, ("ALMotion.setBreathEnabled", "ALMotion.setIdlePostureEnabled")):
        yield idling, "Body", False
    yield "ALRobotPosture.goToPosture", _POSTURE, _POSTURE_SPEED
    if link.has("ALMotion.moveInit"):
        yield ("ALMotion.moveInit",)
    if slack_arms:
        yield "ALMotion.setStiffnesses", ARMS, 0.0


def stand_up(link: Link, slack_arms: bool, may_move: Callable[[], bool]) -> bool:
    """Return whether it stands ready. It goes no further once it may not move."""
    link.call("ALMemory.insertData", memory_keys.HAS_WOKEN, 1)
    for name, *arguments in _steps(link, slack_arms):
        if not may_move():
            return False
        step, was_stopped = link.begin(name, *arguments), False
        while not link.is_done(step):
            if not was_stopped and not may_move():
                was_stopped = True
                link.attempt("ALRobotPosture.stopMove")
        if was_stopped:
            return False
        if link.wait(step, name) is False and name in _FAILURES:
            raise Refused(_FAILURES[name])
    return True


def rest(link: Link, is_lying: bool) -> None:
    """A robot that lies is not made to crouch."""
    resting = ("ALMotion.setStiffnesses", "Body", 0.0) if is_lying else ("ALMotion.rest",)
    future = link.begin(*resting)  # First: once it has this, it rests even if we are killed.
    link.call("ALMemory.insertData", memory_keys.HAS_WOKEN, 0)
    link.wait(future, resting[0])
