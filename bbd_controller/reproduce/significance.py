"""Whether one group of training runs really scored below another."""

import numpy as np

SIGNIFICANT = 0.05


def chance_of_lower(lower: np.ndarray, higher: np.ndarray) -> float:
    """Return the one-sided p of Mann and Whitney's test."""
    from scipy.stats import mannwhitneyu  # It loads slowly.

    return float(np.nan_to_num(mannwhitneyu(lower, higher, alternative="less").pvalue, nan=1.0))
