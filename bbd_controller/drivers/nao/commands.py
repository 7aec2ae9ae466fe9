"""The gate's latest commands, and whether the NAO driver may execute them. Time is an argument."""

import math
from collections.abc import Mapping

from bbd_controller.core.signals import STILL, Twist

NO_COMMANDS = "the driver is getting no commands"
NO_ANSWER = "the NAO does not answer"


class CommandState:
    def __init__(self, timeout_s: float) -> None:
        self._timeout_s = timeout_s
        self._gate_s = self._twist_s = -math.inf
        self._is_armed = False
        self._has_backlog = False  # After a silence, a hold looks the same as a late command.
        self._twist = STILL
        self._angles: list[tuple[float, Mapping[str, float]]] = []  # One at most.
        self.alarm = ""  # Held until the gate has latched, so the gate cannot miss it.

    def raise_alarm(self, reason: str) -> None:
        self.alarm = self.alarm or reason

    def _is_silent(self, now_s: float) -> bool:
        return now_s - min(self._gate_s, self._twist_s) > self._timeout_s

    def update(self, fault: str, now_s: float) -> str:
        """Update the alarm from the robot's `fault`, and return the problem to report."""
        problem = fault or (NO_COMMANDS if self._is_silent(now_s) else "")
        if self._is_armed:
            self.raise_alarm(problem)
        self._has_backlog |= self._is_silent(now_s) or fault == NO_ANSWER
        return self.alarm or problem

    def set_armed(self, is_armed: bool, now_s: float) -> None:
        self.update("", now_s)  # The first messages after a silence may be a backlog.
        if is_armed != self._is_armed:
            self._angles = []  # A queued command must not be mistaken for the hold position.
            self._has_backlog &= not is_armed
        self._is_armed, self._gate_s = is_armed, now_s
        if not is_armed:
            self.alarm, self._twist = "", STILL

    def set_twist(self, twist: Twist, now_s: float) -> None:
        self.update("" if all(map(math.isfinite, twist)) else "a command is not finite", now_s)
        self._twist = twist if self.may_move(now_s) else STILL
        self._twist_s = now_s

    def set_angles(self, angles: Mapping[str, float], now_s: float) -> None:
        self._angles = [(now_s, angles)]

    def may_move(self, now_s: float) -> bool:
        return self._is_armed and not self.alarm and not self._is_silent(now_s)

    def twist(self, now_s: float) -> Twist | None:
        """Return the velocity to walk at, or None to stop walking as soon as possible."""
        return self._twist if self.may_move(now_s) else None

    def pop_angles(self, now_s: float) -> Mapping[str, float]:
        """Return each joint command once. While the gate is latched, it is the hold position."""
        if not (waiting := self._angles):
            return {}
        received_s, angles = waiting.pop()
        is_allowed = self.may_move(now_s) or not (self._is_armed or self._has_backlog)
        return angles if is_allowed and now_s - received_s <= self._timeout_s else {}
