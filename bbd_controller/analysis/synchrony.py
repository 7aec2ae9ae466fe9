"""Measures of phases. A series is (samples, oscillators), evenly spaced, with NaN in its gaps."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.analysis.samples import Unmeasurable, checked, require_enough, runs, wrapped

FEWEST_CYCLES = 3
_FEWEST_IN_WINDOW = 8


class Assembly(NamedTuple):
    """Oscillators that kept the same lags for a while."""

    members: tuple[int, ...]  # Columns, from 0.
    start_s: float
    end_s: float
    lags_rad: np.ndarray  # Of each member from the first.


def _analytic(swings: np.ndarray) -> np.ndarray:
    """As scipy.signal.hilbert, whose import takes longer than a short bag's whole analysis."""
    spectrum = np.fft.rfft(swings, axis=0)
    spectrum[1 : (len(swings) + 1) // 2] *= 2
    return np.fft.ifft(spectrum, len(swings), axis=0)


def phases_of(series: ArrayLike) -> np.ndarray:
    """Return the phase of each column's analytic signal, for series that are not phases."""
    values = checked(series)
    known = np.flatnonzero(~np.isnan(values[:, 0]))
    if not np.ptp(values[known], axis=0).all():
        raise Unmeasurable("a column is constant")
    bridged = np.array([np.interp(np.arange(len(values)), known, v[known]) for v in values.T]).T
    ramp = np.linspace(-1, 1, len(values))[:, None]
    swings = bridged - bridged.mean(axis=0) - ramp * (ramp * bridged).sum(axis=0) / (ramp**2).sum()
    phase_rad = np.angle(_analytic(swings))
    cycles = wrapped(np.diff(phase_rad, axis=0)).sum(axis=0) / (2 * np.pi)
    if cycles.min() < FEWEST_CYCLES or (swings.std(axis=0) < 1e-6 * bridged.std(axis=0)).any():
        raise Unmeasurable(f"no phase: a column has fewer than {FEWEST_CYCLES} cycles")
    return np.where(np.isnan(values), np.nan, phase_rad)


def order_parameter(phase_rad: ArrayLike) -> np.ndarray:
    """Return r of eq. 3.3 at each sample: 1 if all are in phase, and 0 if evenly spread."""
    return np.asarray(np.abs(np.exp(1j * checked(phase_rad, columns=2)).mean(axis=1)))


def _mean_lags(phase_rad: np.ndarray) -> np.ndarray:
    """Return the mean of exp(i (theta_j - theta_i)) at [i, j]."""
    points = np.exp(1j * phase_rad[~np.isnan(phase_rad[:, 0])])
    return np.asarray(points.conj().T @ points / len(points))


def phase_locking(phase_rad: ArrayLike) -> np.ndarray:
    """Return each pair's phase-locking value: 1 at any fixed lag, and 0 under even drift."""
    return np.asarray(np.abs(_mean_lags(checked(phase_rad, columns=2))))


def dwell_times(
    relative_rad: ArrayLike,
    dt_s: float,
    about_rad: float | None = None,
    within_rad: float = np.pi / 4,
) -> np.ndarray:
    """Return the seconds of each stay of a relative phase near `about_rad`, column by column.

    That is by default each column's circular mean. A gap or an end of the series cuts a stay short.
    """
    if not (dt_s > 0 and 0 < within_rad < np.pi):
        raise Unmeasurable("dt_s should be above 0, and within_rad between 0 and pi")
    stays = []
    for column in checked(relative_rad).T:
        centre_rad = np.angle(np.nansum(np.exp(1j * column))) if about_rad is None else about_rad
        starts, ends = runs(np.abs(wrapped(column - centre_rad)) <= within_rad)
        stays.append((ends - starts) * dt_s)
    return np.concatenate(stays)


def assemblies(
    phase_rad: ArrayLike,
    dt_s: float,
    window_s: float = 2.0,
    locking: float = 0.95,
    within_rad: float = np.pi / 8,
) -> list[Assembly]:
    """Return, in order of time, the groups that phase locking links in consecutive windows.

    An assembly ends when its members change, or a lag moves `within_rad` from where it began.
    """
    from scipy.sparse.csgraph import connected_components

    if not (dt_s > 0 and np.isfinite(window_s) and window_s / dt_s > _FEWEST_IN_WINDOW - 0.5):
        raise Unmeasurable(f"too short: a window needs {_FEWEST_IN_WINDOW} samples")
    size = round(window_s / dt_s)
    phases = checked(phase_rad, 2 * size, columns=2)
    windows = phases[: len(phases) // size * size].reshape(-1, size, phases.shape[1])
    whole = np.isnan(windows[..., 0]).mean(axis=1) <= 0.25
    require_enough(np.repeat(whole, size), size)
    found: list[Assembly] = []
    latest: dict[tuple[int, ...], int] = {}  # Where those of the last window are in `found`.
    for number, window in enumerate(windows):
        before, latest = latest, {}
        if not whole[number]:
            continue
        lags, end_s = _mean_lags(window), (number + 1) * size * dt_s
        count, group = connected_components(np.abs(lags) >= locking, directed=False)
        for members in (tuple(np.flatnonzero(group == g).tolist()) for g in range(count)):
            if len(members) < 2:
                continue
            lags_rad, at = np.angle(lags[members[0], list(members)]), before.get(members)
            if at is not None and abs(wrapped(lags_rad - found[at].lags_rad)).max() <= within_rad:
                found[at], latest[members] = found[at]._replace(end_s=end_s), at
            else:
                latest[members] = len(found)
                found.append(Assembly(members, number * size * dt_s, end_s, lags_rad))
    return found
