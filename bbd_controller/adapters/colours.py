"""Converts a colour image to a left and a right sensor value for each of two coloured lights."""

import math
from collections.abc import Sequence

import numpy as np

from bbd_controller.adapters.camera import require_colour
from bbd_controller.adapters.surroundings import (
    ContrastInput,
    Patch,
    contrast,
    matching_hues,
    patches,
    subsampled,
)
from bbd_controller.core.brain import Channel

COLOURS = Channel("colours", (4,), "nearness")  # A left, A right, B left, B right.
HALF_NEAR_WIDTHS = 0.1  # A light this wide, as a fraction of the image, has a nearness of 0.5.
_HUE_TOLERANCE_DEG, _MIN_SATURATION = 25, 0.35
_MIN_FILL, _MAX_ASPECT = 0.4, 3  # Of a light's bounding box. A plank is wide, and a cable is thin.


class Colours(ContrastInput):
    """The channel `colours`, from a colour camera: the nearness of two lights, left and right.

    A light is the largest compact patch of its hue that stands out from the room.

    Args:
        hues_deg: The hues of lights A and B.
    """

    channel = COLOURS
    axes = (("A left", "A right", "B left", "B right"),)

    def __init__(self, hues_deg: Sequence[float]) -> None:
        super().__init__()
        self._matches = [matching_hues(hue_deg, _HUE_TOLERANCE_DEG) for hue_deg in hues_deg]

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        require_colour(reading, "the lights are told apart by colour")
        found = contrast(subsampled(reading), _MIN_SATURATION)
        values, width = np.zeros((len(self._matches), 2), np.float32), found.hue.shape[1]
        for light, matches in enumerate(self._matches):
            if patch := max(filter(_is_compact, patches(found, matches)), default=None):
                diameter = 2 * math.sqrt(patch.area_px / math.pi) / width  # Of a disc of that area.
                nearness, rightward = diameter / (diameter + HALF_NEAR_WIDTHS), patch.x_px / width
                values[light] = nearness * (1 - rightward), nearness * rightward
        return values.ravel()


def _is_compact(patch: Patch) -> bool:
    is_full = patch.area_px >= _MIN_FILL * patch.columns * patch.rows
    return is_full and patch.columns <= _MAX_ASPECT * patch.rows
