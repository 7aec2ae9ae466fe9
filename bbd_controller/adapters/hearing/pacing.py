"""Releases long audio buffers gradually, at the rate at which they were recorded.

Otherwise ranges would come in bursts, and the robot would seem to jump and stop.
"""

import math

import numpy as np

_SLACK_S = 0.1  # With a longer backlog when a buffer arrives, play faster.
_CATCH_UP = 1.05
_MAX_BACKLOG_S = 0.3  # A longer backlog is dropped.
_FULL_SCALE = np.float32(2**15)


class Pacer:
    def __init__(self, rate_hz: int) -> None:
        self.rate_hz = rate_hz
        self.received_s = -math.inf  # When the last buffer came.
        self._backlog = np.zeros(0, np.float32)
        self._expected_s = self._read_s = math.nan
        self._speed, self._has_gap = 1.0, False

    def take(self, samples: np.ndarray, began_s: float, now_s: float) -> None:
        """Queue int16 `samples`. `began_s` is the time of the first, on the sender's clock."""
        length_s, backlog_s = len(samples) / self.rate_hz, len(self._backlog) / self.rate_hz
        if not abs(began_s - self._expected_s) < length_s / 2 or backlog_s > _MAX_BACKLOG_S:
            self._backlog, self._has_gap = self._backlog[:0], True
        self._speed = _CATCH_UP if _SLACK_S < backlog_s <= _MAX_BACKLOG_S else 1.0
        self._backlog = np.concatenate([self._backlog, samples / _FULL_SCALE])
        self._expected_s, self.received_s = began_s + length_s, now_s

    def read(self, now_s: float) -> tuple[np.ndarray, bool]:
        """Return the samples that are due, and whether any were lost before them.

        Time spent waiting for a late buffer is not caught up, which leaves margin for the next.
        """
        elapsed_s, self._read_s = now_s - self._read_s, now_s
        due = round(elapsed_s * self._speed * self.rate_hz) if elapsed_s > 0 else 0
        samples, self._backlog = self._backlog[:due], self._backlog[due:]
        had_gap, self._has_gap = self._has_gap, False
        return samples, had_gap
