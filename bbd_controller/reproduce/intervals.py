"""95% intervals in words, each with its method and its number of independent units.

Where values are given by name, each gets its own interval. Units are the first axis.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

EXACT = "none: the result is deterministic"
_UPPER, _RESAMPLES = 0.975, 2000


def wilson_bounds(share: Any, count: int) -> tuple[Any, Any]:
    z2 = ndtri(_UPPER) ** 2 / count
    centre, reach = share + z2 / 2, np.sqrt(z2 * share * (1 - share) + z2**2 / 4)
    return np.clip((centre - reach) / (1 + z2), 0, 1), np.clip((centre + reach) / (1 + z2), 0, 1)


def student_reach(variance: Any, freedom: float) -> Any:
    """Return half of the interval's width, given the variance of the mean."""
    return stdtrit(freedom, _UPPER) * np.sqrt(variance)


def _by_name(values: Any) -> dict[str, Any]:
    return dict(values) if isinstance(values, Mapping) else {"": values}


def _told(bounds: Mapping[str, Any], form: str, method: str, count: int, units: str) -> str:
    if count < (1 if method == "Wilson" else 2):
        return f"none: too few {units} ({count})"
    spans = {
        name: "undefined" if np.isnan([low, high]).any() else f"{low:{form}} to {high:{form}}"
        for name, (low, high) in bounds.items()
    }
    text = ", ".join(f"{name} {span}".strip() for name, span in spans.items())
    return f"{text} ({method}, {count:,} {units})"


def wilson(successes: Any, units: str) -> str:
    """For the share of units that succeed."""
    named = {name: np.ravel(each) for name, each in _by_name(successes).items()}
    count = min(map(len, named.values()))
    bounds = {name: wilson_bounds(np.mean(v), len(v)) for name, v in named.items() if len(v)}
    return _told(bounds, ".1%" if count > 100 else ".0%", "Wilson", count, units)


def _student_bounds(values: Any) -> tuple[float, float]:
    if len(values) < 2:
        return math.nan, math.nan
    reach = student_reach(np.var(values, ddof=1) / len(values), len(values) - 1)
    return np.mean(values) - reach, np.mean(values) + reach


def student(values: Any, units: str, form: str, within: Any = (-math.inf, math.inf)) -> str:
    """For the mean over units, of values that cannot leave `within`."""
    named = _by_name(values)
    bounds = {name: np.clip(_student_bounds(each), *within) for name, each in named.items()}
    return _told(bounds, form, "t", min(map(len, named.values())), units)


def shares(values: Any, trials_each: int, units: str) -> str:
    """For a rate whose trials come in units. It holds Wilson's, since units may all agree."""
    named, bounds = _by_name(values), {}
    for name, each in named.items():
        both = _student_bounds(each), wilson_bounds(np.mean(each), len(each) * trials_each)
        bounds[name] = np.clip([np.min(both), np.max(both)], 0, 1)
    count = min(map(len, named.values()))
    return _told(bounds, ".1%", "t and Wilson", count, f"{units} with {trials_each:,} cases each")


def welch(pairs: Mapping[str, tuple[Any, Any]], units: str, form: str) -> str:
    """For the first group's mean less the second's. The groups are of one size."""
    bounds, count = {}, 0
    for name, (first, second) in pairs.items():
        if (count := len(first)) > 1:
            parts = np.var([first, second], axis=1, ddof=1) / count
            freedom = (count - 1) * parts.sum() ** 2 / (parts**2).sum() if parts.any() else 1
            gap, reach = np.mean(first) - np.mean(second), student_reach(parts.sum(), freedom)
            bounds[name] = gap - reach, gap + reach
    return _told(bounds, form, "Welch's t", count, f"{units} each")


def bootstrap(statistic: Callable[[Any], Any], values: Any, units: str, form: str) -> str:
    """By percentiles, moved outward for small samples as Student's t is from the normal."""
    values, bounds = np.asarray(values), {}
    if (count := len(values)) > 1:
        random = np.random.default_rng(0)
        drawn = (values[random.integers(count, size=count)] for _ in range(_RESAMPLES))
        with np.errstate(all="ignore"):
            found = [_by_name(statistic(each)) for each in drawn]
        tail = int(_RESAMPLES * ndtr(-student_reach(count / (count - 1), count - 1)))
        for name in found[0]:
            each = np.array([one[name] for one in found], float)
            # Both sorts put NaN at the end that is read, so it counts against the interval.
            bounds[name] = -np.sort(-each)[-1 - tail], np.sort(each)[-1 - tail]
    return _told(bounds, form, "bootstrap", count, units)


def jackknife(statistic: Callable[[Any], Any], values: np.ndarray, units: str, form: str) -> str:
    """For a statistic of pairs of units, where a bootstrap would pair a unit with itself."""
    count, whole = len(values), _by_name(statistic(values))
    rests = [_by_name(statistic(np.delete(values, left, axis=0))) for left in range(count)]
    bounds = {
        name: _student_bounds([count * value - (count - 1) * rest[name] for rest in rests])
        for name, value in whole.items()
    }
    return _told(bounds, form, "jackknife", count, units)
