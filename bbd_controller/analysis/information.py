"""Local active information storage and transfer entropy, in bits (Aguilera 2011, eqs. 3.6, 3.7).

A series is (samples,), or (samples, repeats) to pool several runs of one process. Both measures
use the estimator of Kraskov, Stögbauer and Grassberger: in series scaled to a deviation of 1, it
counts the samples that are nearer than the fourth nearest, in the maximum norm.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from bbd_controller.analysis.neighbours import counts_within, neighbour_distances
from bbd_controller.analysis.samples import Unmeasurable, checked, require_enough

MIN_SAMPLES = 100
MAX_HISTORY = 16
_NEIGHBOURS = 4
_JITTER = 1e-8  # Separates equal values, whose distance would be zero.


def active_storage(series: ArrayLike, history: int = 2, every: int = 1) -> np.ndarray:
    """Return the information, in bits, that a series' recent past holds about each sample.

    Args:
        series: (samples,), or (samples, repeats) to pool several runs.
        history: How many past samples count, up to 16.
        every: To save time, estimate only one sample in this many.

    Returns:
        An array of that shape, whose mean is the active information storage. It is NaN at the
            start, around gaps, and at skipped samples.
    """
    windows = _windows(_scaled(series, history, 0), history)
    local = _local(windows[..., -1:], windows[..., :-1], windows[..., :0], every)
    return local.reshape(np.shape(series))


def transfer_entropy(
    source: ArrayLike, target: ArrayLike, history: int = 2, every: int = 1
) -> np.ndarray:
    """Return the information, in bits, in the source's previous sample about each of the target's.

    It is conditioned on the target's last `history` samples, and its mean is the transfer entropy.
    Shapes, `every` and NaN are as for `active_storage`.
    """
    cause, effect = _scaled(source, history, 1), _scaled(target, history, 0)
    if cause.shape != effect.shape:
        raise Unmeasurable(f"the source has shape {cause.shape}, and the target {effect.shape}")
    windows = _windows(effect, history)
    local = _local(windows[..., -1:], _windows(cause, 1)[..., :1], windows[..., :-1], every)
    return local.reshape(np.shape(target))


def _scaled(series: ArrayLike, history: int, seed: int) -> np.ndarray:
    if history not in range(1, MAX_HISTORY + 1):
        raise Unmeasurable(f"history should be a whole number from 1 to {MAX_HISTORY}")
    repeats = max(1, math.prod(np.shape(series)[1:]))
    values = checked(series, -(-MIN_SAMPLES // repeats) + history)
    values -= np.nanmean(values)
    values /= np.nanmax(np.abs(values))  # Otherwise the squares of tiny values underflow.
    jitter = _JITTER * np.random.default_rng(seed).standard_normal(values.shape)
    return np.asarray(values / np.nanstd(values) + jitter)


def _windows(values: np.ndarray, history: int) -> np.ndarray:
    """Return (samples, repeats, history + 1): each sample, last, with those before it."""
    padded = np.pad(values, ((int(history), 0), (0, 0)), constant_values=np.nan)
    return sliding_window_view(padded, int(history) + 1, axis=0)


def _local(x: np.ndarray, y: np.ndarray, given: np.ndarray, every: int) -> np.ndarray:
    """Return log2 p(x | y, given) / p(x | given) at each sample."""
    if every < 1:
        raise Unmeasurable("every should be 1 or more")
    used = ~np.isnan(np.concatenate([x, y, given], axis=-1)).any(axis=-1)
    require_enough(used[given.shape[-1] or y.shape[-1] :], MIN_SAMPLES)
    used[np.arange(len(used)) % every > 0] = False
    if used.sum() < MIN_SAMPLES:
        raise Unmeasurable(f"too short: every={every} leaves {used.sum()} samples")
    x, y, given = x[used], y[used], given[used]
    radius = np.nextafter(neighbour_distances(np.hstack([x, y, given]), _NEIGHBOURS), 0)
    # Entry n is the digamma function of n + 1, but for a constant that cancels.
    harmonic = np.cumsum(np.r_[0, 1 / np.arange(1, len(x))])

    def digamma_of_count(*parts: np.ndarray) -> np.ndarray:
        """Count the points within each point's radius, including itself."""
        points = np.hstack(parts)
        counts = counts_within(points, radius) if points.shape[1] else len(points)
        return np.asarray(harmonic[counts - 1])

    nats = harmonic[_NEIGHBOURS - 1] + digamma_of_count(given)
    nats = nats - digamma_of_count(x, given) - digamma_of_count(y, given)
    local = np.full(used.shape, np.nan)
    local[used] = nats / np.log(2)
    return local
