"""Synchrony measures. A series is (samples, oscillators), evenly sampled, with NaN in gaps."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.analysis.samples import Unmeasurable, checked, require_enough, runs, wrapped

MIN_CYCLES = 3
_MIN_WINDOW_SAMPLES = 8


class Assembly(NamedTuple):
    """A group of oscillators that kept constant phase lags over an interval."""

    members: tuple[int, ...]  # Columns, from 0.
    start_s: float
    end_s: float
    lags_rad: np.ndarray  # Of each member, relative to the first.


def _analytic(detrended: np.ndarray) -> np.ndarray:
    """Same as scipy.signal.hilbert, whose import takes longer than analysing a short bag."""
    spectrum = np.fft.rfft(detrended, axis=0)
    spectrum[1 : (len(detrended) + 1) // 2] *= 2
    return np.fft.ifft(spectrum, len(detrended), axis=0)


def phases_of(series: ArrayLike) -> np.ndarray:
    """Return the Hilbert phase in radians of each column of a (samples, columns) series."""
    values = checked(series)
    known = np.flatnonzero(~np.isnan(values[:, 0]))
    if not np.ptp(values[known], axis=0).all():
        raise Unmeasurable("a column is constant")
    filled = np.array([np.interp(np.arange(len(values)), known, v[known]) for v in values.T]).T
    ramp = np.linspace(-1, 1, len(values))[:, None]
    detrended = filled - filled.mean(axis=0) - ramp * (ramp * filled).sum(axis=0) / (ramp**2).sum()
    phase_rad = np.angle(_analytic(detrended))
    cycles = wrapped(np.diff(phase_rad, axis=0)).sum(axis=0) / (2 * np.pi)
    if cycles.min() < MIN_CYCLES or (detrended.std(axis=0) < 1e-6 * filled.std(axis=0)).any():
        raise Unmeasurable(f"no phase: a column has fewer than {MIN_CYCLES} cycles")
    return np.where(np.isnan(values), np.nan, phase_rad)


def order_parameter(phase_rad: ArrayLike) -> np.ndarray:
    """Return r (Aguilera 2011, eq. 3.3) at each sample: 1 if in phase, 0 if evenly spread.

    Args:
        phase_rad: (samples, oscillators), evenly sampled, with NaN in gaps.
    """
    return np.asarray(np.abs(np.exp(1j * checked(phase_rad, columns=2)).mean(axis=1)))


def _mean_lags(phase_rad: np.ndarray) -> np.ndarray:
    """Return the mean of exp(i (theta_j - theta_i)) at [i, j]."""
    points = np.exp(1j * phase_rad[~np.isnan(phase_rad[:, 0])])
    return np.asarray(points.conj().T @ points / len(points))


def phase_locking(phase_rad: ArrayLike) -> np.ndarray:
    """Return a matrix of each pair's phase-locking value: 1 at any fixed lag, 0 under even drift.

    Args:
        phase_rad: (samples, oscillators).
    """
    return np.asarray(np.abs(_mean_lags(checked(phase_rad, columns=2))))


def dwell_times(
    relative_rad: ArrayLike,
    dt_s: float,
    about_rad: float | None = None,
    within_rad: float = np.pi / 4,
) -> np.ndarray:
    """Return the duration in seconds of each interval that a relative phase spends near an angle.

    A gap or the end of the series ends an interval.

    Args:
        relative_rad: (samples,) or (samples, pairs).
        dt_s: The time between samples.
        about_rad: The angle. By default, each column's circular mean.
        within_rad: How near counts.
    """
    if not (dt_s > 0 and 0 < within_rad < np.pi):
        raise Unmeasurable("dt_s should be above 0, and within_rad between 0 and pi")
    dwells = []
    for column in checked(relative_rad).T:
        centre_rad = np.angle(np.nansum(np.exp(1j * column))) if about_rad is None else about_rad
        starts, ends = runs(np.abs(wrapped(column - centre_rad)) <= within_rad)
        dwells.append((ends - starts) * dt_s)
    return np.concatenate(dwells)


@lru_cache(64)  # Most windows repeat an earlier one's pattern.
def _groups(is_locked: bytes, count: int) -> list[tuple[int, ...]]:
    """Return each set of two or more oscillators that a matrix of booleans connects.

    Importing scipy.sparse.csgraph for this would take longer than all the measures.
    """
    matrix = np.frombuffer(is_locked, bool).reshape(count, count)
    reaches = (matrix | matrix.T | np.eye(count, dtype=bool)).astype(float)
    for _ in range(count.bit_length()):  # Each squaring doubles the length of the paths.
        reaches = np.sign(reaches @ reaches)
    groups = dict.fromkeys(tuple(np.flatnonzero(row).tolist()) for row in reaches)
    return [members for members in groups if len(members) > 1]


def assemblies(
    phase_rad: ArrayLike,
    dt_s: float,
    window_s: float = 2.0,
    locking: float = 0.95,
    within_rad: float = np.pi / 8,
) -> list[Assembly]:
    """Return the groups of oscillators that are phase-locked in consecutive windows.

    Args:
        phase_rad: (samples, oscillators).
        dt_s: The time between samples.
        window_s: The length of a window.
        locking: The least phase-locking value that joins two oscillators.
        within_rad: An assembly ends when a lag moves this far from its first value, or its members
            change.

    Returns:
        In order of time, each one's `members` (columns, from 0), `start_s`, `end_s` and `lags_rad`.
    """
    if not (dt_s > 0 and np.isfinite(window_s) and window_s / dt_s > _MIN_WINDOW_SAMPLES - 0.5):
        raise Unmeasurable(f"too short: a window needs {_MIN_WINDOW_SAMPLES} samples")
    size = round(window_s / dt_s)
    phases = checked(phase_rad, 2 * size, columns=2)
    windows = phases[: len(phases) // size * size].reshape(-1, size, phases.shape[1])
    is_complete = np.isnan(windows[..., 0]).mean(axis=1) <= 0.25
    require_enough(np.repeat(is_complete, size), size)
    found: list[Assembly] = []
    latest: dict[tuple[int, ...], int] = {}  # The last window's assemblies, as indices in `found`.
    for number, window in enumerate(windows):
        before, latest = latest, {}
        if not is_complete[number]:
            continue
        lags, end_s = _mean_lags(window), (number + 1) * size * dt_s
        for members in _groups((np.abs(lags) >= locking).tobytes(), len(lags)):
            lags_rad, at = np.angle(lags[members[0], list(members)]), before.get(members)
            if at is not None and abs(wrapped(lags_rad - found[at].lags_rad)).max() <= within_rad:
                found[at], latest[members] = found[at]._replace(end_s=end_s), at
            else:
                latest[members] = len(found)
                found.append(Assembly(members, number * size * dt_s, end_s, lags_rad))
    return found
