"""Gives a movement's demonstrations one start, and one end at which an arm's brain can stop."""

from collections.abc import Sequence

import numpy as np

from bbd_controller.recording.demonstrations.limits import speeds
from bbd_controller.recording.demonstrations.samples import MIN_TICKS, Demonstration

_MOVED_RAD, _LEAD_IN_S = 0.03, 0.7
_AT_REST_RADPS = 0.1
SLOWEST, _HELD_S = 1.25, 2.0  # A lagging arm gets this much longer than the longest demonstration.


def without_wait(demo: Demonstration, per_rad: np.ndarray, dt_s: float) -> Demonstration:
    """Cut the wait before a demonstration's first move, whose length nothing could predict."""
    has_moved = (abs(demo.values - demo.values[0]) > _MOVED_RAD * per_rad).any(axis=1)
    first = min(int(has_moved.argmax()) - round(_LEAD_IN_S / dt_s), len(has_moved) - MIN_TICKS)
    return demo._replace(values=demo.values[max(first, 0) :])


def end_tick(demos: Sequence[np.ndarray], per_rad: np.ndarray, dt_s: float) -> int:
    """Return when a movement is surely over, or 0 for a rhythm, which mostly ends in motion."""
    ends_radps = [(speeds(demo, dt_s)[-1] / per_rad).max() for demo in demos]
    is_rhythm = np.median(ends_radps) > _AT_REST_RADPS
    return 0 if is_rhythm else round(SLOWEST * max(map(len, demos)) + _HELD_S / dt_s)


def held_until(values: np.ndarray, tick: int) -> np.ndarray:
    return np.pad(values, ((0, max(tick - len(values), 0)), (0, 0)), "edge")
