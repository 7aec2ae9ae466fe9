"""The vectorised intervals agree with scipy.stats, which only a computed interval may load."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from bbd_controller.core.confidence import student_reach, wilson_bounds


@pytest.mark.parametrize("trials", [1, 7, 200])
def test_wilson_bounds_of_every_count_at_once_are_scipys(trials):
    counts = np.arange(trials + 1)
    expected = [stats.binomtest(int(k), trials).proportion_ci(method="wilson") for k in counts]
    assert np.transpose(wilson_bounds(counts / trials, trials)) == pytest.approx(np.array(expected))


def test_t_half_width_is_scipys_and_is_zero_without_variance():
    _, high = stats.t.interval(0.95, 7, scale=2)
    assert student_reach(np.array([4.0, 0.0]), 7) == pytest.approx([high, 0])


def test_importing_the_commands_the_sweep_and_the_statistics_does_not_load_scipy_stats():
    modules = "cli.main", "runtime.sweep", "reproduce.intervals", "reproduce.significance"
    imports = ", ".join(f"bbd_controller.{module}" for module in modules)
    program = f"import sys, {imports}; print('scipy.stats' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "False\n"
