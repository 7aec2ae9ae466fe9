"""Random camera pictures of cans, each with a sentence whose right answer is known."""

import math
from typing import NamedTuple

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.kinematics import placed
from bbd_controller.experiments.relations.config import RelationsConfig
from bbd_controller.experiments.relations.language import Sentence
from bbd_controller.sim.camera import Camera
from bbd_controller.sim.cans import HEIGHT_M, HUES_DEG, RADIUS_M, can_at
from bbd_controller.sim.cards import seen_from
from bbd_controller.sim.room import Lens

DIRECTIONS = {"left": -1, "right": 1, "above": -1j, "below": 1j}  # Pixels are x + y * 1j.
HOLDS_WITHIN_DEG = 45  # Of a relation's axis: so the nearest of the four relations holds.
_COLUMNS, _ROWS, _MARGIN_PX = 320, 240, 22
_SPACING_M = 5 * RADIUS_M
_TRIES = 20_000


class Scene(NamedTuple):
    picture: np.ndarray
    sentence: Sentence
    colours: list[str]
    pixels: np.ndarray  # Of each can's middle. The targets come first.
    deviations_deg: np.ndarray  # For each target, the least from the axis of any reference.


def deviation_deg(offsets: np.ndarray | complex, relation: str) -> np.ndarray:
    return np.asarray(np.abs(np.angle(offsets / DIRECTIONS[relation], deg=True)))


def _floor(lens: Lens, frame: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Return (places, 2): places on the floor that are well in view, and their pixels."""
    points_m = random.uniform((-3, -3), (4, 3), (20_000, 2)) * frame[2, 3] / 2
    seen_m = seen_from(frame, np.insert(points_m, 2, HEIGHT_M / 2, axis=1))
    size_px = np.array([lens.columns, lens.rows])
    pixels = size_px / 2 - lens.focal_px * seen_m[:, 1:] / np.maximum(seen_m[:, :1], 1e-3)
    inside = ((pixels > _MARGIN_PX) & (pixels < size_px - _MARGIN_PX)).all(axis=1)
    return np.asarray(np.hstack([points_m, pixels])[inside].view(complex))


def random_scene(config: RelationsConfig, seed: int, has_match: bool, alone: bool = False) -> Scene:
    """`alone` gives one target and one reference, in any direction, and a question."""
    random, lighting, scenes = np.random.default_rng(seed), config.lighting, config.scenes
    lens = Lens.of(_COLUMNS, _ROWS, config.camera.view_rad, _ROWS)
    frame = placed((0, 0, config.camera.height_m), 1, config.camera.tilt_rad)
    floor = _floor(lens, frame, random)
    target, reference, *rest = map(str, random.permutation(list(HUES_DEG)))
    relation = str(random.choice(list(DIRECTIONS)))
    spans = [(1, 1)] * 2 if alone else [scenes.targets, scenes.references]
    targets, references, others = (
        int(random.integers(round(low), round(high) + 1)) for low, high in (*spans, scenes.others)
    )
    colours = [target] * targets + [reference] * references
    colours += map(str, random.choice(rest, others))
    for _ in range(_TRIES if len(floor) else 0):
        places_m, pixels = random.choice(floor, len(colours)).T
        gaps_m = np.abs(places_m - places_m[:, None]) + np.diag([math.inf] * len(colours))
        pairs = pixels[:targets, None] - pixels[targets : targets + references]
        deviations_deg = deviation_deg(pairs, relation).min(axis=1)
        holds = deviations_deg < HOLDS_WITHIN_DEG
        if gaps_m.min() > _SPACING_M and (alone or holds.sum() == has_match):
            paints = [lighting.paint(colour, random) for colour in colours]
            cans = list(map(can_at, places_m.tolist(), paints))
            camera = Camera(lens, config.room, seed, 1.0, lighting.pixel_noise)
            picture = camera.take(frame, cans, lighting.light(*random.uniform(-1, 1, 2)))
            sentence = Sentence(target, None if alone else relation, reference, alone)
            return Scene(picture, sentence, colours, pixels, deviations_deg)
    raise UserError(f"{len(colours)} cans do not fit in the camera's view; raise camera.height_m")
