"""95% confidence intervals from summary statistics, for whole arrays at once.

scipy's `binomtest` takes one whole count at a time, and its `t.interval` is NaN at zero variance.
"""

from typing import Any

import numpy as np
import scipy  # Loads a submodule only when it is first used.

_UPPER_QUANTILE = 0.975


def wilson_bounds(rate: Any, trials: float) -> tuple[Any, Any]:
    z2 = scipy.special.ndtri(_UPPER_QUANTILE) ** 2 / trials
    centre, half = rate + z2 / 2, np.sqrt(z2 * rate * (1 - rate) + z2**2 / 4)
    return np.clip((centre - half) / (1 + z2), 0, 1), np.clip((centre + half) / (1 + z2), 0, 1)


def student_half_width(variance: Any, degrees_of_freedom: float) -> Any:
    """Return the half-width of Student's t interval, given the variance of the mean."""
    return scipy.special.stdtrit(degrees_of_freedom, _UPPER_QUANTILE) * np.sqrt(variance)
