"""From a colour picture to where a coloured object is in it."""

import math
from typing import Any

import numpy as np

from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import sensors

BALL = Channel("ball", (2,), "half picture")  # Rightward and upward of the middle.
BALL_SIGNALS = "ball_x", "ball_y"
_HUE_TOLERANCE_DEG = 20
_LEAST_SATURATION, _LEAST_VALUE = 150, 80  # Of 255: skin and wood are paler.
_WIDEST_PX, _FEWEST_PX = 320, 6


def find_ball(picture: np.ndarray, hue_deg: float) -> tuple[float, float]:
    """Return the middle of the largest patch of that hue, or NaN if there is none."""
    import cv2  # It loads slowly.

    if picture.ndim != 3:
        raise UserError(f"{IMAGE_TOPIC} is grey, and the object is found by its colour")
    stride = math.ceil(picture.shape[1] / _WIDEST_PX)
    hsv = cv2.cvtColor(np.ascontiguousarray(picture[::stride, ::stride]), cv2.COLOR_RGB2HSV)
    is_near = np.abs((2.0 * np.arange(256) - hue_deg + 180) % 360 - 180) <= _HUE_TOLERANCE_DEG
    vivid = cv2.inRange(hsv, np.array([0, _LEAST_SATURATION, _LEAST_VALUE]), np.full(3, 255))
    mask = cv2.LUT(cv2.extractChannel(hsv, 0), is_near.astype(np.uint8)) & vivid
    left, top, columns, rows = cv2.boundingRect(mask)
    if not columns:
        return math.nan, math.nan
    *_, stats, middles = cv2.connectedComponentsWithStats(mask[top:, left:][:rows, :columns])
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()  # The first is the background.
    if stats[largest, cv2.CC_STAT_AREA] < _FEWEST_PX:
        return math.nan, math.nan
    across, down = 2 * (middles[largest] + (left + 0.5, top + 0.5)) / mask.shape[::-1] - 1
    return float(across), float(-down)


class Ball:
    """An object that is out of sight stays where it was last seen, or else at `first`."""

    topic, channel = IMAGE_TOPIC, BALL
    message = sensors.IMAGE
    needs_colour = True

    def __init__(self, hue_deg: float, first: np.ndarray) -> None:
        self._hue_deg, self._last = hue_deg, np.array(first, np.float32)

    def is_valid(self, reading: Any) -> bool:
        return bool(reading.size)

    def rebase(self) -> None:
        """The last sight of it is still the best guess."""

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        if math.isfinite((place := find_ball(reading, self._hue_deg))[0]):
            self._last = np.array(place, np.float32)
        return self._last.copy()
