"""Records when each kind of robot was driven, on its own side. Times are time.monotonic()."""

import math
import threading
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

from nav_msgs.msg import Odometry

from bbd_controller.messages.conversions import read_pose
from bbd_controller.ros import topics

_POLL_S = 0.004


class SpeedLog:
    """A speed holds until the next one. `history` returns each time, and whether it was to move."""

    def __init__(self, history: Callable[[], Iterable[tuple[float, bool]]]) -> None:
        self._history = history

    def is_driven(self) -> bool:
        return self.driven_until_s() == math.inf

    def was_driven(self, time_s: float) -> bool:
        return [False, *(moves for at_s, moves in self._history() if at_s <= time_s)][-1]

    def driven_until_s(self) -> float:
        """Return when the stop came that followed its last motion; infinity if none has."""
        until_s = 0.0
        for time_s, moves in self._history():
            until_s = math.inf if moves else min(until_s, time_s)
        return until_s


class PositionLog:
    """A position holds until the next one. `history` returns each time, and the position."""

    def __init__(self, history: Callable[[], Iterable[tuple[float, Any]]], period_s: float) -> None:
        self._history, self._period_s = history, period_s

    def is_driven(self) -> bool:
        return time.monotonic() - self.driven_until_s() < self._period_s

    def was_driven(self, time_s: float) -> bool:
        return self.driven_until_s() > time_s - 2 * self._period_s

    def driven_until_s(self) -> float:
        steps = pairwise(self._history())
        return max((at_s for (_, was), (at_s, now) in steps if now != was), default=0.0)


def of_commands(robot: Any) -> SpeedLog:
    return SpeedLog(lambda: [(at_s, any(twist)) for at_s, *twist in list(robot.commands)])


def of_polling(exits: ExitStack, is_driven: Callable[[], bool]) -> SpeedLog:
    changes, over = [(0.0, False)], threading.Event()

    def poll() -> None:
        while not over.wait(_POLL_S):
            if (moves := is_driven()) != changes[-1][1]:
                changes.append((time.monotonic(), moves))

    (thread := threading.Thread(target=poll)).start()
    exits.callback(thread.join)
    exits.callback(over.set)
    return SpeedLog(changes.copy)


def of_nao(robot: Any, walks: bool, period_s: float) -> SpeedLog | PositionLog:
    """By the calls that ALMotion has taken. Crouching to rest at a run's end is none of these."""
    calls: list[Any] = []

    def taken(*names: str) -> list[tuple[float, Any]]:
        calls.extend(robot.calls(math.nextafter(calls[-1][0], math.inf) if calls else 0.0))
        return [(at_s, arguments) for at_s, name, arguments in calls if name in names]

    if walks:
        names = "ALMotion.move", "ALMotion.stopMove"
        return SpeedLog(lambda: [(at_s, any(speeds)) for at_s, speeds in taken(*names)])
    return PositionLog(lambda: taken("ALMotion.setAngles"), period_s)


def of_simulation(node: Any, period_s: float) -> PositionLog:
    poses: list[tuple[float, Any]] = []

    def on_odometry(message: Odometry) -> None:
        poses.append((time.monotonic(), read_pose(message.pose.pose)))

    node.create_subscription(Odometry, "/sim/odom", on_odometry, topics.BEST_EFFORT)
    return PositionLog(poses.copy, period_s)
