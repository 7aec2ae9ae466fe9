"""Converts a colour image to a left and a right sensor value for each of two coloured lights."""

from collections.abc import Sequence

import numpy as np

from bbd_controller.adapters.camera import CameraInput, matching_hues, require_colour
from bbd_controller.core.brain import Channel

COLOURS = Channel("colours", (4,), "nearness")  # A left, A right, B left, B right.
HALF_NEAR_WIDTHS = 0.1  # A light this wide, as a fraction of the image, has a nearness of 0.5.
_HUE_TOLERANCE_DEG = 25
_MIN_SATURATION, _MIN_VALUE = 128, 100  # Of 255: walls, wood and shadows are not lights.
_MAX_WIDTH_PX = 320  # Wider images are subsampled to about this.


class Colours(CameraInput):
    channel = COLOURS
    needs_colour = True

    def __init__(self, hues_deg: Sequence[float]) -> None:
        self._matches = [matching_hues(hue_deg, _HUE_TOLERANCE_DEG) for hue_deg in hues_deg]

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        import cv2  # It loads slowly, and batches of trials never need it.

        require_colour(reading, "the lights are told apart by colour")
        stride = -(-reading.shape[1] // _MAX_WIDTH_PX)
        hsv = cv2.cvtColor(np.ascontiguousarray(reading[::stride, ::stride]), cv2.COLOR_RGB2HSV)
        vivid = (hsv[..., 1] >= _MIN_SATURATION) & (hsv[..., 2] >= _MIN_VALUE)
        width, hues, columns = vivid.shape[1], hsv[..., 0][vivid], np.nonzero(vivid)[1]
        values = np.zeros((len(self._matches), 2), np.float32)
        for light, matches in enumerate(self._matches):
            if len(own := columns[matches[hues]]):
                diameter = 2 * np.sqrt(len(own) / np.pi) / width  # Of a disc with that area.
                rightward = (own.mean() + 0.5) / width
                values[light] = 1 - rightward, rightward
                values[light] *= diameter / (diameter + HALF_NEAR_WIDTHS)
        return values.ravel()
