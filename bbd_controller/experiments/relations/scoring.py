"""Decides whether an answer or a map is right, from the true places of the objects."""

from collections.abc import Sequence

import numpy as np

from bbd_controller.experiments.relations.language import Sentence
from bbd_controller.experiments.relations.listener import Listener, Reply
from bbd_controller.experiments.relations.scenes import (
    DIRECTIONS,
    HOLDS_WITHIN_DEG,
    Scene,
    deviation_deg,
)

TOLERANCE_DEG = 5  # What one cell spans, for two cans that are 11 cells apart.
_MARKED_WITHIN_PX = 8  # Less than a can's radius.
_UNNAMED_BEYOND_DEG, _PREMISE_WITHIN_DEG = 75, 30


def marked_cans(listener: Listener, scene: Scene, reply: Reply) -> np.ndarray:
    """Return whether each can of the target's colour is the one that was marked."""
    marked_px = listener.middle_px(reply.target) if reply.is_match else None
    gaps_px = np.abs(scene.pixels - complex(*marked_px or [np.inf]))
    return np.asarray(gaps_px[: len(scene.deviations_deg)] < _MARKED_WITHIN_PX)


def picks(listener: Listener, scene: Scene, reply: Reply, tolerance_deg: float) -> bool:
    """Return whether it marked a can for which the relation holds, or rightly marked nothing."""
    beyond_deg = scene.deviations_deg - HOLDS_WITHIN_DEG
    if reply.is_match or reply.target.any():
        return bool((beyond_deg[marked_cans(listener, scene, reply)] < tolerance_deg).any())
    return bool(beyond_deg.min() >= -tolerance_deg)


def names(listener: Listener, scene: Scene, reply: Reply) -> bool:
    """Return whether it named the nearest relation, and none that is far off."""
    deviation = {r: deviation_deg(scene.pixels[0] - scene.pixels[1], r) for r in DIRECTIONS}
    needed = {r for r, angle in deviation.items() if angle <= HOLDS_WITHIN_DEG}
    allowed = {r for r, angle in deviation.items() if angle < _UNNAMED_BEYOND_DEG}
    return listener.middle_px(reply.target) is not None and needed <= {*reply.relations} <= allowed


def binds(listener: Listener, scene: Scene) -> bool:
    """Return whether the field of each role has the cans of its colour, and no others."""
    cells = scene.pixels / listener.cell_px
    at, sentence = (cells.imag.astype(int), cells.real.astype(int)), scene.sentence
    return all(
        (listener.network.u[role][at] > 0).tolist() == [each == colour for each in scene.colours]
        for role, colour in (("targets", sentence.target), ("references", sentence.reference))
    )


def satisfies(listener: Listener, premises: Sequence[Sentence]) -> bool:
    """Return whether the map has each object once, apart from the others, and fits the premises."""
    masks = listener.objects()
    if set(masks) != {colour for each in premises for colour in (each.target, each.reference)}:
        return False
    at = {colour: complex(*listener.middle_px(mask) or ()) for colour, mask in masks.items()}
    is_compact = all(np.ptp(np.argwhere(mask), axis=0).max() < 5 for mask in masks.values())
    offsets = [(at[each.target] - at[each.reference], str(each.relation)) for each in premises]
    is_apart = np.sum(list(masks.values()), axis=0).max() == 1
    fits = all(deviation_deg(*offset) < _PREMISE_WITHIN_DEG for offset in offsets)
    return is_compact and is_apart and fits
