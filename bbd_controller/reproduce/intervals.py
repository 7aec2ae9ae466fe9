"""95% confidence intervals as text, each with its method and its number of independent units.

Units (runs, trials, agents) are on the first axis. A mapping of samples gives an interval for each.
`p_value_of_lower` is the significance test that goes with them, for two groups of training runs.
"""

import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import scipy  # Loads scipy.stats, which takes a second, only when it is first used.

from bbd_controller.core.confidence import student_half_width, wilson_bounds

SIGNIFICANT = 0.05
_RESAMPLES = 2000


def _by_name(values: Any) -> dict[str, Any]:
    return dict(values) if isinstance(values, Mapping) else {"": values}


def _format(bounds: Mapping[str, Any], spec: str, method: str, count: int, units: str) -> str:
    if count < (1 if method == "Wilson" else 2):
        return f"none: too few {units} ({count})"
    spans = {
        name: "undefined" if np.isnan([low, high]).any() else f"{low:{spec}} to {high:{spec}}"
        for name, (low, high) in bounds.items()
    }
    text = ", ".join(f"{name} {span}".strip() for name, span in spans.items())
    return f"{text} ({method}, {count:,} {units})"


def _t_bounds(sample: Any, baseline: Any = None) -> Any:
    """Return the interval of the sample's mean, or Welch's of its difference from a baseline's."""
    sample = np.asarray(sample, float)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # For samples that are tiny or constant.
        if baseline is None:
            return scipy.stats.ttest_1samp(sample, 0).confidence_interval()
        baseline = np.asarray(baseline, float)
        return scipy.stats.ttest_ind(sample, baseline, equal_var=False).confidence_interval()


def wilson(successes: Any, units: str) -> str:
    """Return the interval of the fraction of units that succeed."""
    named = {name: np.ravel(each) for name, each in _by_name(successes).items()}
    count = min(map(len, named.values()))
    bounds = {
        name: scipy.stats.binomtest(np.count_nonzero(each), len(each)).proportion_ci(0.95, "wilson")
        for name, each in named.items()
        if len(each)
    }
    return _format(bounds, ".1%" if count > 100 else ".0%", "Wilson", count, units)


def student(values: Any, units: str, spec: str, within: Any = (-np.inf, np.inf)) -> str:
    """Return the interval of the mean over units, clipped to `within`."""
    named = _by_name(values)
    bounds = {name: np.clip(_t_bounds(each), *within) for name, each in named.items()}
    return _format(bounds, spec, "t", min(map(len, named.values())), units)


def shares(values: Any, trials_each: int, units: str) -> str:
    """Return the t interval of per-unit rates, widened to Wilson's in case all units agree."""
    named, bounds = _by_name(values), {}
    for name, each in named.items():
        both = _t_bounds(each), wilson_bounds(np.mean(each), len(each) * trials_each)
        bounds[name] = np.clip([np.min(both), np.max(both)], 0, 1)
    count = min(map(len, named.values()))
    return _format(bounds, ".1%", "t and Wilson", count, f"{units} with {trials_each:,} cases each")


def welch(pairs: Mapping[str, tuple[Any, Any]], units: str, spec: str) -> str:
    """Return the interval of the first group's mean minus the second's, for groups of one size."""
    bounds = {name: _t_bounds(*pair) for name, pair in pairs.items()}
    count = min(len(first) for first, _ in pairs.values())
    return _format(bounds, spec, "Welch's t", count, f"{units} each")


def bootstrap(statistic: Callable[[Any], Any], values: Any, units: str, spec: str) -> str:
    """Return the expanded percentile interval: widened for small samples, like Student's t.

    scipy's bootstrap gives no interval if the statistic is NaN in even one resample.
    """
    values, bounds = np.asarray(values), {}
    if (count := len(values)) > 1:
        random = np.random.default_rng(0)
        resamples = (values[random.integers(count, size=count)] for _ in range(_RESAMPLES))
        with np.errstate(all="ignore"):
            estimates = [_by_name(statistic(each)) for each in resamples]
        tail = int(
            _RESAMPLES * scipy.special.ndtr(-student_half_width(count / (count - 1), count - 1))
        )
        for name in estimates[0]:
            each = np.array([estimate[name] for estimate in estimates], float)
            # Both sorts put NaN at the end that is read, so a NaN widens the interval.
            bounds[name] = -np.sort(-each)[-1 - tail], np.sort(each)[-1 - tail]
    return _format(bounds, spec, "bootstrap", count, units)


def jackknife(statistic: Callable[[Any], Any], values: np.ndarray, units: str, spec: str) -> str:
    """Return the interval of a pairwise statistic; a bootstrap would pair a unit with itself."""
    count, whole = len(values), _by_name(statistic(values))
    rests = [_by_name(statistic(np.delete(values, left, axis=0))) for left in range(count)]
    bounds = {
        name: _t_bounds([count * value - (count - 1) * rest[name] for rest in rests])
        for name, value in whole.items()
    }
    return _format(bounds, spec, "jackknife", count, units)


def mean_and_range(values: np.ndarray, spec: str) -> str:
    """Return the mean over training runs, with the lowest and the highest."""
    return f"{values.mean():{spec}} (runs {values.min():{spec}} to {values.max():{spec}})"


def p_value_of_lower(lower: np.ndarray, higher: np.ndarray) -> float:
    """Return the p-value of the one-sided Mann-Whitney U test, or 1 if it is undefined."""
    p_value = scipy.stats.mannwhitneyu(lower, higher, alternative="less").pvalue
    return float(np.nan_to_num(p_value, nan=1.0))
