"""Shows a subject still pictures, to measure what its areas tell apart."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bbd_controller.adapters.colour_retina import COLOUR, ColourRetina
from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.core.config import changed
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin8.synchrony import maps
from bbd_controller.experiments.darwin8.task import Darwin8Task
from bbd_controller.experiments.darwin_common.probing import named_rightly, response
from bbd_controller.sim.cards import KINDS, Kind

FEATURE_MAPS = maps("V1", "V2", "V4")
ROUNDS, _PAIR_ROUNDS = 2, 4
_ALONE_CYCLES, _PAIR_CYCLES = 12, 24  # The response is the mean of their second half.


class Perception(NamedTuple):
    features: np.ndarray  # Mean rates for a shape alone: (round, kind, feature map).
    invariance: float  # See `_named_from_afar`.
    invariance_untaught: float
    binding: float  # See `_told_from_swapped`.
    binding_scrambled: float


def perceive(config: Darwin8Config, brain: DarwinBrain, seed: int) -> Perception:
    """Measure a taught subject, and then reset it to measure it without its lessons."""
    at, alone = KINDS.index(config.protocol.target), [(kind,) for kind in KINDS] * ROUNDS
    ring = KINDS[at:] + KINDS[:at]
    scenes = [pair[::way] for pair in (ring[::2], ring[1::2]) for way in (1, -1) * _PAIR_ROUNDS]
    near = changed(config, {"shapes.distance_m": [d / 2 for d in config.shapes.distance_m]}, "near")
    pairs, far_views = _pictures(config, scenes, seed), _pictures(config, alone, seed)
    views = _pictures(near, alone, seed + 1) + far_views
    brain.tune({"learning": False, "reentry": config.tuning.reentry, "scramble": "IT"})
    scrambled = _told_from_swapped(brain, pairs)
    brain.tune({"scramble": config.tuning.scramble})
    binding, invariance = _told_from_swapped(brain, pairs), _named_from_afar(brain, views)
    features = [
        a.mean() for v in far_views for a in _response(brain, v, FEATURE_MAPS, _ALONE_CYCLES)
    ]
    by_round = np.reshape(features, (ROUNDS, len(KINDS), -1))
    brain.reset(brain.snapshot()["seed"].item())
    return Perception(by_round, invariance, _named_from_afar(brain, views), binding, scrambled)


def _pictures(
    config: Darwin8Config, scenes: Sequence[tuple[Kind, ...]], seed: int
) -> list[np.ndarray]:
    task, pictures = Darwin8Task(config, seed), []
    for kinds in scenes:
        task.show(kinds)
        pictures.append(ColourRetina().adapt(task.sense()[IMAGE_TOPIC]))
    return pictures


def _response(
    brain: DarwinBrain, picture: np.ndarray, areas: Sequence[str], cycles: int
) -> list[np.ndarray]:
    return response(brain, {COLOUR.name: picture}, areas, cycles // 2, cycles // 2)


def _named_from_afar(brain: DarwinBrain, views: list[np.ndarray]) -> float:
    """Return the share of far views whose pattern in IT is most like their own shape's near one."""
    patterns = [_response(brain, view, ["IT"], _ALONE_CYCLES) for view in views]
    near, far = np.reshape(patterns, (2, ROUNDS, len(KINDS), -1))
    return named_rightly(far.swapaxes(0, 1), near.mean(axis=0))


def _told_from_swapped(brain: DarwinBrain, pairs: list[np.ndarray]) -> float:
    """Return how often Goal responds more to a scene with the target than to one without.

    Both scenes have red, green, a square and a diamond, so chance is a half.
    """
    goal = [np.mean(_response(brain, pair, ["Goal"], _PAIR_CYCLES)) for pair in pairs]
    return float(1 + np.sign(np.subtract.outer(*np.reshape(goal, (2, -1)))).mean()) / 2
