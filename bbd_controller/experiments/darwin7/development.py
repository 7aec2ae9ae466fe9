"""The experiments on the development of IT's categories, in the behaving robot.

`views` are the test images of `probing.record_views`, which no subject has seen.
"""

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.core.seeds import random_bits
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.frozen import GAINS, frozen
from bbd_controller.experiments.darwin7.perception import invariance
from bbd_controller.experiments.darwin7.presentations import CLASSES, Presenter
from bbd_controller.experiments.darwin7.probing import it_patterns
from bbd_controller.experiments.darwin_common.probing import show
from bbd_controller.experiments.darwin_common.subjects import naive_brain

HISTORIES = {
    "control": CLASSES,
    "stripes only": ("horizontal", "vertical"),
    "horizontal and blob": ("horizontal", "blob"),
    "vertical and blob": ("vertical", "blob"),
}
_RESPONDING = 0.25  # A unit's mean rate.


def _responding(brain: DarwinBrain, views: np.ndarray) -> np.ndarray:
    """Return how many IT units respond to each class in the gripper."""
    return np.asarray((it_patterns(brain, views[:, :, -1]).mean(axis=1) > _RESPONDING).sum(axis=1))


def frequency(
    config: Darwin7Config, anatomy: Anatomy, views: np.ndarray, each: int, seed: int
) -> np.ndarray:
    """Return the responding units as (class that was common, class tested)."""
    brain, counts = naive_brain(anatomy, seed), []
    for common in CLASSES:
        brain.reset(seed)
        presenter = Presenter(config, brain, random_bits(seed, common, 1).item())
        presenter.present_all([2 * each if name == common else each // 2 for name in CLASSES])
        counts.append(_responding(brain, views))
    return np.array(counts)


def history(
    config: Darwin7Config, anatomy: Anatomy, views: np.ndarray, each: int, seed: int, run: int
) -> np.ndarray:
    """Return the units that respond to each class: in an adult, then after each of HISTORIES."""
    brain = naive_brain(anatomy, seed)

    def experience(phase: str, shown: tuple[str, ...]) -> np.ndarray:
        presenter = Presenter(config, brain, random_bits(seed, f"{phase} {run}", 1).item())
        presenter.present_all([each * (name in shown) for name in CLASSES])
        return _responding(brain, views)

    counts, adult = [experience("youth", CLASSES)], brain.snapshot()
    for group, shown in HISTORIES.items():
        brain.restore(adult)
        counts.append(experience(group, shown))
    return np.array(counts)


def recognition(
    config: Darwin7Config, anatomy: Anatomy, views: np.ndarray, each: int, seed: int
) -> np.ndarray:
    """Return the invariance: after behaving, after the same frames shuffled, then when frozen."""
    brain = naive_brain(anatomy, seed)
    frames = Presenter(config, brain, seed).present_all([each] * len(CLASSES))
    shuffled, order = naive_brain(anatomy, seed), np.arange(len(frames))
    lit = np.flatnonzero([frame.any() for frame in frames])  # The dark frames are not moved.
    order[lit] = np.random.default_rng(seed).permutation(lit)
    show(shuffled, ({"image": frames[at]} for at in order))
    controls = (naive_brain(frozen(anatomy, "IT", gain), seed) for gain in GAINS)
    return np.array([invariance(it_patterns(one, views)) for one in (brain, shuffled, *controls)])
