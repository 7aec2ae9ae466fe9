"""From a colour picture to where two coloured lights are, as if each had a left and a right eye."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import sensors

COLOURS = Channel("colours", (4,), "nearness")  # A left, A right, B left, B right.
HALF_NEAR_WIDTHS = 0.1  # A light this wide, as a share of the picture, has a nearness of 0.5.
_HUE_TOLERANCE_DEG = 25
_LEAST_SATURATION, _LEAST_VALUE = 128, 100  # Of 255: walls, wood and shadows are not lights.
_WIDEST_PX = 320  # Wider pictures are thinned to about this.


class Colours:
    topic, channel = IMAGE_TOPIC, COLOURS
    message = sensors.IMAGE
    needs_colour = True

    def __init__(self, hues_deg: Sequence[float]) -> None:
        hue_deg = 2.0 * np.arange(256)  # OpenCV halves degrees, to fit a byte.
        self._matches = [
            np.abs((hue_deg - own + 180) % 360 - 180) <= _HUE_TOLERANCE_DEG for own in hues_deg
        ]

    def is_valid(self, reading: Any) -> bool:
        return bool(reading.size)

    def rebase(self) -> None:
        """A picture has no past."""

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        import cv2  # It loads slowly, and batches of trials never need it.

        if reading.ndim != 3:
            raise UserError(f"{self.topic} is grey, and the lights are told apart by colour")
        stride = -(-reading.shape[1] // _WIDEST_PX)
        hsv = cv2.cvtColor(np.ascontiguousarray(reading[::stride, ::stride]), cv2.COLOR_RGB2HSV)
        vivid = (hsv[..., 1] >= _LEAST_SATURATION) & (hsv[..., 2] >= _LEAST_VALUE)
        width, hues, columns = vivid.shape[1], hsv[..., 0][vivid], np.nonzero(vivid)[1]
        eyes = np.zeros((len(self._matches), 2), np.float32)
        for light, matches in enumerate(self._matches):
            if len(own := columns[matches[hues]]):
                across = 2 * np.sqrt(len(own) / np.pi) / width  # Of a disc with that area.
                rightward = (own.mean() + 0.5) / width
                eyes[light] = 1 - rightward, rightward
                eyes[light] *= across / (across + HALF_NEAR_WIDTHS)
        return eyes.ravel()
