"""Validation and resampling of series before they are measured."""

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.errors import UserError

MIN_SAMPLES = 32
LARGEST = 1e30  # Larger values are corrupt or sentinels, and would overflow a plot's axis.


class Unmeasurable(UserError):
    """The measure is undefined for this series, for the reason in the message."""


def checked(series: ArrayLike, min_samples: int = MIN_SAMPLES, columns: int = 1) -> np.ndarray:
    """Return (samples, columns) floats. A gap is a row that is not finite; it becomes NaN."""
    try:
        values = np.array(series, float, ndmin=1)
    except (TypeError, ValueError):
        raise Unmeasurable("not an array of numbers") from None
    if len(values) < min_samples:
        raise Unmeasurable(f"too short: {len(values)} samples, where {min_samples} are needed")
    values = values.reshape(len(values), -1)
    if values.shape[1] < columns:
        raise Unmeasurable(f"needs {columns} or more columns")
    known = (np.abs(values) < LARGEST).all(axis=1)
    require_enough(known, min_samples)
    if not np.ptp(values[known], axis=0).any():
        raise Unmeasurable("constant")
    values[~known] = np.nan
    return values


def require_enough(known: np.ndarray, min_samples: int) -> None:
    if known.sum() < max(min_samples, known.size / 2):
        raise Unmeasurable(f"full of gaps: {known.sum():,} of {known.size:,} samples can be used")


def evenly(time_s: ArrayLike, series: ArrayLike) -> tuple[np.ndarray, float]:
    """Return a series with a row of NaN for each missing sample, and its time step in seconds."""
    values, time_s = checked(series), np.asarray(time_s, float)
    if time_s.shape != (len(values),) or not np.isfinite(time_s).all():
        raise Unmeasurable("each sample needs one finite time")
    intervals_s = np.diff(time_s)
    dt_s = float(np.median(intervals_s))
    if dt_s <= 0 or intervals_s.min() < 0:
        raise Unmeasurable("its times do not rise")
    steps = np.maximum(np.rint(intervals_s / dt_s), 1)  # Jitter is no gap.
    if (span := steps.sum() + 1) > 2 * len(values):
        raise Unmeasurable(f"full of gaps: {len(values):,} of {span:,.0f} samples can be used")
    even = np.full((int(span), values.shape[1]), np.nan)
    even[np.cumsum([0, *steps]).astype(int)] = values
    return even, dt_s


def wrapped(angle_rad: np.ndarray) -> np.ndarray:
    return np.asarray((angle_rad + np.pi) % (2 * np.pi) - np.pi)


def runs(mask: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the start and the exclusive end of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]
