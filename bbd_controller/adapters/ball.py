"""Converts a colour image to the position of a coloured object in it."""

import math

import numpy as np

from bbd_controller.adapters.camera import CameraInput, matching_hues, require_colour
from bbd_controller.core.brain import Channel

BALL = Channel("ball", (2,), "half picture")  # Right of and above the image's centre.
BALL_SIGNALS = "ball_x", "ball_y"
_HUE_TOLERANCE_DEG = 20
_MIN_SATURATION, _MIN_VALUE = 150, 80  # Of 255: skin and wood are paler.
_MAX_WIDTH_PX, _MIN_AREA_PX = 320, 6


def find_ball(image: np.ndarray, hue_deg: float) -> tuple[float, float]:
    """Return the centroid of the largest patch of that hue, or NaN if there is none."""
    import cv2  # It loads slowly.

    require_colour(image, "the object is found by its colour")
    stride = math.ceil(image.shape[1] / _MAX_WIDTH_PX)
    hsv = cv2.cvtColor(np.ascontiguousarray(image[::stride, ::stride]), cv2.COLOR_RGB2HSV)
    is_near = matching_hues(hue_deg, _HUE_TOLERANCE_DEG)
    vivid = cv2.inRange(hsv, np.array([0, _MIN_SATURATION, _MIN_VALUE]), np.full(3, 255))
    mask = cv2.LUT(cv2.extractChannel(hsv, 0), is_near.astype(np.uint8)) & vivid
    left, top, columns, rows = cv2.boundingRect(mask)
    if not columns:
        return math.nan, math.nan
    *_, stats, centroids = cv2.connectedComponentsWithStats(mask[top:, left:][:rows, :columns])
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()  # The first is the background.
    if stats[largest, cv2.CC_STAT_AREA] < _MIN_AREA_PX:
        return math.nan, math.nan
    across, down = 2 * (centroids[largest] + (left + 0.5, top + 0.5)) / mask.shape[::-1] - 1
    return float(across), float(-down)


class Ball(CameraInput):
    """An object that is out of sight stays where it was last seen, or else at `first`."""

    channel = BALL
    needs_colour = True

    def __init__(self, hue_deg: float, first: np.ndarray) -> None:
        self._hue_deg, self._last = hue_deg, np.array(first, np.float32)

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        if math.isfinite((place := find_ball(reading, self._hue_deg))[0]):
            self._last = np.array(place, np.float32)
        return self._last.copy()
