"""The rate of a topic and the gaps in it, computed in bounded memory."""

import math

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.signals import NS_PER_S

GAP_FACTOR = 3  # An interval is a gap if it is this many times the usual one.
_MAX_GAPS = 1000
_MIN_INTERVALS = 5
_BIN_EDGES_NS = np.geomspace(1, 1e19, 1901)  # Each about 2% wider than the last.
_BATCH = 4096
# Pauses are not gaps if they recur and fill most of the time: the topic is sent in bursts.
_MIN_PAUSES, _MIN_PAUSE_FRACTION, _MAX_BURST_FRACTION = 5, 0.02, 0.25


class Rate:
    """Uses header stamps as well as recording times, since messages may be recorded in bursts."""

    def __init__(self) -> None:
        self.count = 0
        self.first_s = self.last_s = 0.0
        self._last_stamp_s = math.nan
        self._pairs = np.empty((0, 2))  # Recording times and header stamps that are yet to count.
        self._histogram = np.zeros(len(_BIN_EDGES_NS) + 1, int)
        self._longest = np.empty((0, 2))  # Rows of start and length, in seconds.

    def add(self, times_s: ArrayLike, stamps_s: ArrayLike = math.nan) -> None:
        pairs = np.vstack([self._pairs, np.column_stack(np.broadcast_arrays(times_s, stamps_s))])
        while len(pairs) >= _BATCH:
            self._count(pairs[:_BATCH])
            pairs = pairs[_BATCH:]
        self._pairs = pairs

    def flush(self) -> None:
        if len(self._pairs):
            self._count(self._pairs)
        self._pairs = self._pairs[:0]

    def _count(self, pairs: np.ndarray) -> None:
        pairs = pairs[np.argsort(pairs[:, 0], kind="stable")]
        self.first_s = min(self.first_s, pairs[0, 0]) if self.count else pairs[0, 0]
        joined = np.vstack([[self.last_s, self._last_stamp_s], pairs]) if self.count else pairs
        self.count += len(pairs)
        self.last_s, self._last_stamp_s = joined[:, 0].max(), joined[-1, 1]
        recorded_s, stamped_s = np.diff(joined, axis=0).T
        # Stamps may be unset, come from several clocks, or be simulated time at another speed.
        is_same_pace = recorded_s.sum() / 2 < stamped_s.sum() < 2 * recorded_s.sum()
        are_usable = is_same_pace and (stamped_s >= 0).all()
        sent_s = np.where(are_usable & (stamped_s > 0), stamped_s, recorded_s)
        bins = np.searchsorted(_BIN_EDGES_NS, sent_s * NS_PER_S)
        self._histogram += np.bincount(bins, minlength=len(self._histogram))
        intervals = np.column_stack([joined[:-1, 0], np.minimum(recorded_s, sent_s)])
        longest = np.vstack([self._longest, intervals])
        self._longest = longest[np.argsort(-longest[:, 1], kind="stable")[:_MAX_GAPS]]

    @property
    def mean_hz(self) -> float | None:
        span_s = self.last_s - self.first_s
        return float((self.count - 1) / span_s) if span_s > 0 else None

    def gaps(self) -> list[tuple[float, float]]:
        """Return the start and length of each gap, longest first, and at most a thousand."""
        counts = self._histogram[1:-1]  # Zero intervals say nothing about the rate.
        if counts.sum() < _MIN_INTERVALS:
            return []
        found = self._longest[self._longest[:, 1] > GAP_FACTOR * _usual_interval_s(counts)]
        return [(start_s, length_s) for start_s, length_s in found.tolist()]


def _usual_interval_s(counts: np.ndarray) -> float:
    """Return the median of a histogram's intervals, or the pause between bursts if it has them."""
    lengths_s, ranks = _BIN_EDGES_NS[1:] / NS_PER_S, counts.cumsum()
    median_s = lengths_s[np.searchsorted(ranks, ranks[-1] / 2)]
    pauses = max(_MIN_PAUSES, _MIN_PAUSE_FRACTION * ranks[-1])
    recurring_s = lengths_s[np.searchsorted(ranks, ranks[-1] - pauses, side="right")]
    spent_s = (counts * np.minimum(lengths_s, recurring_s)).cumsum()
    pause_s = lengths_s[np.searchsorted(spent_s, _MAX_BURST_FRACTION * spent_s[-1])]
    return float(max(median_s, min(pause_s, recurring_s)))
