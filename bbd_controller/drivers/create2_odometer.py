"""Wheel travel from a Create 2's encoder counts, which wrap and have only a weak checksum."""

import math
from typing import NamedTuple

from bbd_controller.drivers.create2_wire import PERIOD_S, Frame
from bbd_controller.drivers.dialect import wrapped

COUNTS_PER_TURN = 508.8
_TOP_COUNTS_PER_S = 1500  # A third above the wheels' top speed of 500 mm/s.
_JITTER_S = 0.06  # USB and polling can space two frames this far apart with none lost.
_LATE_S = 0.25  # The most by which the last valid frame's age may be underestimated.


class Travel(NamedTuple):
    left_turns: float
    right_turns: float
    elapsed_s: float


class Odometer:
    def __init__(self) -> None:
        self._counts: tuple[int, int] | None = None
        self._unconfirmed: tuple[int, int] | None = None
        self._sent_s, self._periods = -math.inf, 0
        self._reversed, self._commanded = [False, False], (0, 0)

    def set_command(self, speeds: tuple[int, int]) -> None:
        """Record the commanded speeds, because the encoders do not sense direction."""
        self._commanded = speeds
        self._reversed = [
            speed < 0 if speed else before
            for speed, before in zip(speeds, self._reversed, strict=True)
        ]

    def advance(self, frame: Frame, sent_s: float) -> Travel | None:
        """Return the travel since the last frame, or None while a jump in counts is unconfirmed."""
        self._periods += frame.periods
        unconfirmed, self._unconfirmed = self._unconfirmed, None
        gap_s = sent_s - self._sent_s
        elapsed_s = max(self._periods * PERIOD_S, gap_s if gap_s > _JITTER_S else 0.0)
        min_s = _min_time_s(self._counts, frame.counts)
        is_confirmed = _min_time_s(unconfirmed, frame.counts) <= frame.periods * PERIOD_S
        if (self._counts is None or min_s > elapsed_s) and not is_confirmed:
            self._unconfirmed = frame.counts
            return None
        if self._counts is None:
            travel = Travel(0.0, 0.0, 0.0)
        elif min_s > elapsed_s + _LATE_S:  # The counters have restarted.
            travel = Travel(0.0, 0.0, elapsed_s)
        else:
            # With a zero command, the robot counts up even while it coasts backwards.
            left, right = (
                (-abs(step) if back and not commanded else step) / COUNTS_PER_TURN
                for step, back, commanded in zip(
                    _steps(self._counts, frame.counts), self._reversed, self._commanded, strict=True
                )
            )
            travel = Travel(left, right, max(elapsed_s, min_s))
        if frame.counts == self._counts:
            self._reversed = [speed < 0 for speed in self._commanded]
        self._counts, self._sent_s, self._periods = frame.counts, sent_s, 0
        return travel


def _steps(before: tuple[int, int], after: tuple[int, int]) -> list[int]:
    return [wrapped(new - old, 16) for old, new in zip(before, after, strict=True)]


def _min_time_s(before: tuple[int, int] | None, after: tuple[int, int]) -> float:
    if before is None:
        return math.inf
    return max(map(abs, _steps(before, after))) / _TOP_COUNTS_PER_S
