"""The confidence intervals of claims."""

import re

import numpy as np
import pytest
from scipy import stats

from bbd_controller.reproduce import intervals

RANDOM = np.random.default_rng(0)
FIRST, SECOND = RANDOM.normal([[0], [1]], [[1], [3]], (2, 7))


def bounds(text):
    return [float(each) for each in re.search(r"(\S+?)%? to (\S+?)%? ", text).groups()]


def test_intervals_are_those_of_scipy_and_name_their_units():
    wilson = intervals.wilson(np.arange(200) < 190, "runs")
    expected = stats.binomtest(190, 200).proportion_ci(method="wilson")
    assert bounds(wilson) == pytest.approx(100 * np.array(expected), abs=0.05)
    assert wilson.endswith("(Wilson, 200 runs)")
    student = pytest.approx(stats.ttest_1samp(FIRST, 0).confidence_interval(), abs=1e-5)
    assert bounds(intervals.student(FIRST, "runs", ".5f")) == student
    assert bounds(intervals.jackknife(np.mean, FIRST, "runs", ".5f")) == student
    welch = stats.ttest_ind(FIRST, SECOND, equal_var=False).confidence_interval()
    found = intervals.welch({"gap": (FIRST, SECOND)}, "runs", ".5f")
    assert bounds(found) == pytest.approx(welch, abs=1e-5)


def test_bootstrap_of_ten_values_covers_the_true_value_about_95_times_in_100(monkeypatch):
    monkeypatch.setattr(intervals, "_RESAMPLES", 200)
    samples = np.random.default_rng(1).normal(size=(300, 10))
    low, high = np.transpose([bounds(intervals.bootstrap(sum, s, "runs", "f")) for s in samples])
    assert np.mean((low < 0) & (high > 0)) == pytest.approx(0.95, abs=0.03)


def test_bootstrap_tolerates_a_statistic_that_is_undefined_in_a_few_resamples():
    def mean_if_varied(sample):
        return sample.mean() if np.ptp(sample) else np.nan

    assert bounds(intervals.bootstrap(mean_if_varied, [0] * 5 + [1] * 5, "runs", ".1f"))[1] < 1


def test_intervals_of_identical_or_too_few_units():
    assert bounds(intervals.shares(np.ones(4), 8, "runs")) == [89.3, 100]
    assert bounds(intervals.student(np.ones(4), "runs", "f")) == [1, 1]
    assert bounds(intervals.welch({"gap": (np.ones(4), np.zeros(4))}, "runs", "f")) == [1, 1]
    assert intervals.student([1.0], "runs", "f") == "none: too few runs (1)"
    assert intervals.wilson([], "agents") == "none: too few agents (0)"
    assert "undefined" in intervals.bootstrap(np.mean, [1, np.nan, 2], "runs", "f")
