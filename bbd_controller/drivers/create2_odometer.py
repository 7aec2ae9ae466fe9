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
        self._doubted: tuple[int, int] | None = None
        self._sent_s, self._periods = -math.inf, 0
        self._reversed, self._asked = [False, False], (0, 0)

    def ask(self, speeds: tuple[int, int]) -> None:
        """Record the commanded speeds, because the encoders do not sense direction."""
        self._asked = speeds
        self._reversed = [
            speed < 0 if speed else before
            for speed, before in zip(speeds, self._reversed, strict=True)
        ]

    def advance(self, frame: Frame, sent_s: float) -> Travel | None:
        """Return the travel since the last frame, or None until a jump in the counts is confirmed."""
        self._periods += frame.periods
        doubted, self._doubted = self._doubted, None
        gap_s = sent_s - self._sent_s
        elapsed_s = max(self._periods * PERIOD_S, gap_s if gap_s > _JITTER_S else 0.0)
        least_s = _least_time_s(self._counts, frame.counts)
        borne_out = _least_time_s(doubted, frame.counts) <= frame.periods * PERIOD_S
        if (self._counts is None or least_s > elapsed_s) and not borne_out:
            self._doubted = frame.counts
            return None
        if self._counts is None:
            travel = Travel(0.0, 0.0, 0.0)
        elif least_s > elapsed_s + _LATE_S:  # The counters have restarted.
            travel = Travel(0.0, 0.0, elapsed_s)
        else:
            # With a zero command, the robot counts up even while it coasts backwards.
            left, right = (
                (-abs(step) if back and not asked else step) / COUNTS_PER_TURN
                for step, back, asked in zip(
                    _steps(self._counts, frame.counts), self._reversed, self._asked, strict=True
                )
            )
            travel = Travel(left, right, max(elapsed_s, least_s))
        if frame.counts == self._counts:
            self._reversed = [speed < 0 for speed in self._asked]
        self._counts, self._sent_s, self._periods = frame.counts, sent_s, 0
        return travel


def _steps(before: tuple[int, int], after: tuple[int, int]) -> list[int]:
    return [wrapped(new - old, 16) for old, new in zip(before, after, strict=True)]


def _least_time_s(before: tuple[int, int] | None, after: tuple[int, int]) -> float:
    if before is None:
        return math.inf
    return max(map(abs, _steps(before, after))) / _TOP_COUNTS_PER_S
