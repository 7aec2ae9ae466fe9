"""Stands the NAO up and rests it."""

from collections.abc import Callable, Iterator
from typing import Any

from bbd_controller.core import nao
from bbd_controller.drivers.nao import memory_keys
from bbd_controller.drivers.nao.link import Link, Refused

ARMS = [*nao.LEFT_ARM, *nao.RIGHT_ARM]
_POSTURE, _POSTURE_SPEED = "StandInit", 0.5  # The posture that walking starts from.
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
    """Stand up, and return whether that finished. Abort as soon as `may_move` is false."""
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
    """Crouch and turn the motors off. A robot that is lying down only goes slack."""
    resting = ("ALMotion.setStiffnesses", "Body", 0.0) if is_lying else ("ALMotion.rest",)
    future = link.begin(*resting)  # First, so the robot rests even if this process is killed.
    link.call("ALMemory.insertData", memory_keys.HAS_WOKEN, 0)
    link.wait(future, resting[0])
