"""How often something happened, and when it did not, in bounded memory."""

from array import array

import numpy as np

from bbd_controller.core.signals import NS_PER_S

GAP_FACTOR = 3  # An interval is a gap if it is this many times the usual one.
_LONGEST_KEPT = 1000
_FEWEST_FOR_GAPS = 5
_BIN_EDGES_NS = np.geomspace(1, 1e19, 1901)  # Each about 2% wider than the last.
_BATCH = 4096


class Rate:
    def __init__(self) -> None:
        self.count = 0
        self.first_s = self.last_s = 0.0
        self._times_s = array("d")
        self._histogram = np.zeros(len(_BIN_EDGES_NS) + 1, int)
        self._longest = np.empty((0, 2))  # Rows of start and length, in seconds.

    def add(self, time_s: float) -> None:
        self._times_s.append(time_s)
        if len(self._times_s) >= _BATCH:
            self.flush()

    def flush(self) -> None:
        times_s, self._times_s = np.sort(self._times_s), array("d")
        if not len(times_s):
            return
        self.first_s = min(self.first_s, times_s[0]) if self.count else times_s[0]
        joined_s = np.concatenate([[self.last_s], times_s]) if self.count else times_s
        self.count, self.last_s = self.count + len(times_s), joined_s.max()
        lengths_s = np.diff(joined_s)
        np.add.at(self._histogram, np.searchsorted(_BIN_EDGES_NS, lengths_s * NS_PER_S), 1)
        longest = np.vstack([self._longest, np.column_stack([joined_s[:-1], lengths_s])])
        self._longest = longest[np.argsort(-longest[:, 1], kind="stable")[:_LONGEST_KEPT]]

    @property
    def mean_hz(self) -> float | None:
        span_s = self.last_s - self.first_s
        return float((self.count - 1) / span_s) if span_s > 0 else None

    def gaps(self) -> list[tuple[float, float]]:
        """Return the start and length of each gap, longest first, and at most a thousand."""
        counts = self._histogram[1:-1]  # Messages that share a time say nothing of the rate.
        if counts.sum() < _FEWEST_FOR_GAPS:
            return []
        median_ns = _BIN_EDGES_NS[1 + np.searchsorted(counts.cumsum(), counts.sum() / 2)]
        found = self._longest[self._longest[:, 1] > GAP_FACTOR * median_ns / NS_PER_S]
        return [(start_s, length_s) for start_s, length_s in found.tolist()]
