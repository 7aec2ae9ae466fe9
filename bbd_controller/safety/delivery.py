"""Tracks whether a stop has reached the base. Only contact after the stop confirms it."""

import math

from bbd_controller.core.signals import Delivery

_TIMEOUT_S = 1.2


class StopDelivery:
    def __init__(self, now_s: float) -> None:
        self._commanded_s, self._reached_s = now_s, -math.inf  # An earlier gate may have driven it.

    def drive(self, now_s: float) -> None:
        """Record that the base was sent a command that may move it."""
        self._commanded_s = now_s

    def reach(self, at_s: float) -> None:
        """Record that the link to the base was working at `at_s`."""
        self._reached_s = max(self._reached_s, at_s)

    def status(self, now_s: float) -> Delivery:
        if self._reached_s > self._commanded_s:
            return "confirmed"
        return "pending" if now_s - self._commanded_s < _TIMEOUT_S else "unconfirmed"
