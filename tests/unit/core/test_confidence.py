"""The vectorised intervals agree with scipy.stats."""

import numpy as np
import pytest
from scipy import stats

from bbd_controller.core.confidence import student_half_width, wilson_bounds


@pytest.mark.parametrize("trials", [1, 7, 200])
def test_wilson_bounds_of_every_count_at_once_are_scipys(trials):
    counts = np.arange(trials + 1)
    expected = [stats.binomtest(int(k), trials).proportion_ci(method="wilson") for k in counts]
    assert np.transpose(wilson_bounds(counts / trials, trials)) == pytest.approx(np.array(expected))


def test_t_half_width_is_scipys_and_is_zero_without_variance():
    _, high = stats.t.interval(0.95, 7, scale=2)
    assert student_half_width(np.array([4.0, 0.0]), 7) == pytest.approx([high, 0])
