"""Converts a colour image to the position of a coloured object in it."""

import math

import numpy as np

from bbd_controller.adapters.camera import require_colour
from bbd_controller.adapters.surroundings import (
    ContrastInput,
    contrast,
    matching_hues,
    patches,
    subsampled,
)
from bbd_controller.core.brain import Channel

BALL = Channel("ball", (2,), "half picture")  # Right of and above the image's centre.
BALL_SIGNALS = "ball_x", "ball_y"
_HUE_TOLERANCE_DEG = 20
_MIN_SATURATION = 0.5  # The hand that holds it is paler.
_MIN_AREA_PX = 6


def find_ball(image: np.ndarray, hue_deg: float) -> tuple[float, float]:
    """Return the centroid of the largest patch of that hue that stands out, or else NaN."""
    require_colour(image, "the object is found by its colour")
    found = contrast(subsampled(image), _MIN_SATURATION)
    wanted = patches(found, matching_hues(hue_deg, _HUE_TOLERANCE_DEG))
    if not wanted or (patch := max(wanted)).area_px < _MIN_AREA_PX:
        return math.nan, math.nan
    rows, columns = found.hue.shape
    return 2 * patch.x_px / columns - 1, 1 - 2 * patch.y_px / rows


class Ball(ContrastInput):
    """The channel `ball`, from a colour camera: where an object is in the image.

    It is right of and above the centre, from -1 to 1. Out of sight, it stays where it was.

    Args:
        hue_deg: The object's hue.
        first: Its place until it is first seen.
    """

    channel = BALL
    axes = (("right", "up"),)

    def __init__(self, hue_deg: float, first: np.ndarray) -> None:
        super().__init__()
        self._hue_deg, self._last = hue_deg, tuple(first)

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        if math.isfinite((place := find_ball(reading, self._hue_deg))[0]):
            self._last = place
        return np.array(self._last, np.float32)
