"""Making subjects, and comparing groups of them."""

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.brains.darwin.subject import naive_file


def naive(anatomy: Anatomy, seed: int) -> DarwinBrain:
    brain = DarwinBrain(naive_file(anatomy), 0.0)
    brain.reset(seed)
    return brain


def rank_sum_p(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Two-sided, along the first axis."""
    from scipy.stats import mannwhitneyu  # It loads slowly.

    return np.asarray(mannwhitneyu(first, second).pvalue)
