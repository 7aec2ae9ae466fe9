"""The experiments on IT's categories, and measures of its patterns: (class, clip, view, unit)."""

import itertools
from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.experiments.darwin7.recorded_views import CLASSES, Clips, responses, show
from bbd_controller.experiments.darwin_common.subjects import naive_brain

PRESENTATIONS = 8  # Of each class, as in the paper.
COMMON, RARE = 16, 4
HISTORIES = {
    "control": CLASSES,
    "stripes only": ("horizontal", "vertical"),
    "horizontal and blob": ("horizontal", "blob"),
    "vertical and blob": ("vertical", "blob"),
}
SAMPLE_SIZES = (1, 2, 4, 8, 16, 32, 64)
_SAMPLES = 100
_REST_CYCLES = 5  # Of darkness between two clips.
_RESPONDING = 0.25  # A unit's mean rate.
_ALIKE = 0.5  # The overlap at which a pattern counts as that of a class.


def _frames(clips: Clips, counts: Sequence[int], random: np.random.Generator) -> list[np.ndarray]:
    """Return the frames of that many clips of each class, in random order, dark after each."""
    names = random.permutation(np.repeat(CLASSES, counts))
    chosen = (clips[name][random.integers(len(clips[name]))] for name in names)
    return [frame for clip in chosen for frame in (*clip, *[0 * clip[0]] * _REST_CYCLES)]


def _responding(brain: DarwinBrain, tests: Clips) -> np.ndarray:
    """Return how many IT units respond to each class in the gripper."""
    return np.asarray((responses(brain, tests, (-1,)).mean(axis=(1, 2)) > _RESPONDING).sum(axis=1))


def frequency(anatomy: Anatomy, seed: int, clips: Clips, tests: Clips) -> np.ndarray:
    """Return the responding units as (class that was common, class tested)."""
    brain, random, counts = naive_brain(anatomy, seed), np.random.default_rng(seed), []
    for common in CLASSES:
        brain.reset(seed)
        show(brain, _frames(clips, [COMMON if c == common else RARE for c in CLASSES], random))
        counts.append(_responding(brain, tests))
    return np.array(counts)


def history(
    anatomy: Anatomy, seed: int, group: str, run: int, clips: Clips, tests: Clips
) -> np.ndarray:
    """Return the units that respond to each class after one run of the paper's Table 1."""
    brain = naive_brain(anatomy, seed)
    random = np.random.default_rng([seed, list(HISTORIES).index(group), run])
    for shown in (CLASSES, HISTORIES[group]):
        show(brain, _frames(clips, [PRESENTATIONS * (c in shown) for c in CLASSES], random))
    return _responding(brain, tests)


def shuffling(anatomy: Anatomy, seed: int, clips: Clips, tests: Clips) -> np.ndarray:
    """Return the invariance after the same frames in their order, and shuffled."""
    brain, random, scores = naive_brain(anatomy, seed), np.random.default_rng(seed), []
    frames = _frames(clips, [PRESENTATIONS] * len(CLASSES), random)
    ordered, shuffled = np.arange(len(frames)), np.arange(len(frames))
    lit = np.flatnonzero([frame.any() for frame in frames])  # The dark frames are not moved.
    shuffled[lit] = random.permutation(lit)
    for order in (ordered, shuffled):
        brain.reset(seed)
        show(brain, (frames[at] for at in order))
        scores.append(invariance(responses(brain, tests)))
    return np.array(scores)


def _unit_length(patterns: np.ndarray) -> np.ndarray:
    return np.asarray(patterns / np.linalg.norm(patterns, axis=-1, keepdims=True).clip(1e-9))


def gripped(patterns: np.ndarray) -> np.ndarray:
    """Return each class's mean pattern in the gripper."""
    return np.asarray(patterns[..., -1, :].mean(axis=-2))


def invariance(patterns: np.ndarray) -> float:
    """Return the share of earlier views that evoke their own class's pattern in the gripper."""
    overlaps = _unit_length(patterns[:, :, :-1]) @ _unit_length(gripped(patterns)).T
    is_own = overlaps.argmax(axis=-1) == np.arange(len(patterns))[:, None, None]
    return float((is_own & (overlaps.max(axis=-1) > _ALIKE)).mean())


def overlaps(subjects: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return cosines: of classes for each subject, and of subjects as (pair, class)."""
    means = _unit_length(gripped(subjects))
    classes = itertools.combinations(means.swapaxes(0, 1), 2)
    within = np.mean([(a * b).sum(axis=1) for a, b in classes], axis=0)
    return within, np.array([(a * b).sum(axis=1) for a, b in itertools.combinations(means, 2)])


def decoding(patterns: np.ndarray, seed: int) -> np.ndarray:
    """Return the accuracy from each of SAMPLE_SIZES random units, on held-out clips.

    The decoder picks the class whose mean pattern is nearest in angle.
    """
    random, half = np.random.default_rng(seed), patterns.shape[1] // 2
    means, held_out = patterns[:, :half].mean(axis=(1, 2)), patterns[:, half:]
    truth = np.arange(len(patterns))[:, None, None]

    def accuracy(size: int) -> float:
        units = random.choice(patterns.shape[-1], size, replace=False)
        likeness = held_out[..., units] @ _unit_length(means[:, units]).T
        return float((likeness.argmax(axis=-1) == truth).mean())

    return np.array([np.mean([accuracy(size) for _ in range(_SAMPLES)]) for size in SAMPLE_SIZES])
