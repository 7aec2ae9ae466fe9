"""A significance test for comparing two groups of training runs."""

import numpy as np
import scipy

SIGNIFICANT = 0.05


def chance_of_lower(lower: np.ndarray, higher: np.ndarray) -> float:
    """Return the p-value of the one-sided Mann-Whitney U test, or 1 if it is undefined."""
    p_value = scipy.stats.mannwhitneyu(lower, higher, alternative="less").pvalue
    return float(np.nan_to_num(p_value, nan=1.0))
