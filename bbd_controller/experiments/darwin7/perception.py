"""Measures of an area's patterns of activity. Those of IT are (class, block, view, unit)."""

import numpy as np

from bbd_controller.experiments.darwin_common.probing import named_rightly, unit_length

SAMPLE_SIZES = (1, 2, 4, 8, 16, 32, 64)
_SAMPLES = 100


def gripped(patterns: np.ndarray) -> np.ndarray:
    """Return each class's mean pattern in the gripper."""
    return np.asarray(patterns[..., -1, :].mean(axis=-2))


def invariance(patterns: np.ndarray) -> float:
    """Return the share of the other views that are named by the patterns in the gripper."""
    return named_rightly(patterns[:, :, :-1], gripped(patterns))


def overlaps(patterns: np.ndarray) -> np.ndarray:
    """Return the cosine of each pair of patterns along the first axis."""
    units, (first, second) = unit_length(patterns), np.triu_indices(len(patterns), 1)
    return np.asarray((units[first] * units[second]).sum(axis=-1))


def within_subjects(subjects: np.ndarray) -> np.ndarray:
    """Return each subject's mean overlap of classes, given (subject, class, unit)."""
    return np.asarray(overlaps(subjects.swapaxes(0, 1)).mean(axis=0))


def permuted(subjects: np.ndarray) -> np.ndarray:
    """Return the patterns with the units of each in a random order."""
    return np.random.default_rng(0).permuted(subjects, axis=-1)


def decoding(patterns: np.ndarray, seed: int, is_mislabelled: bool = False) -> np.ndarray:
    """Return the accuracy from each of SAMPLE_SIZES random units, on held-out blocks.

    A mislabelled decoder is fitted to views whose classes have been shuffled.
    """
    random, half = np.random.default_rng(seed), patterns.shape[1] // 2
    fitted, held_out = patterns[:, :half].reshape(-1, patterns.shape[-1]), patterns[:, half:]

    def accuracy(size: int) -> float:
        units = random.choice(patterns.shape[-1], size, replace=False)
        examples = random.permutation(fitted[:, units]) if is_mislabelled else fitted[:, units]
        means = examples.reshape(len(patterns), -1, size).mean(axis=1)
        return named_rightly(held_out[..., units], means)

    return np.array([np.mean([accuracy(size) for _ in range(_SAMPLES)]) for size in SAMPLE_SIZES])
