"""Converts a colour image of any size to maps of redness and greenness."""

import cv2
import numpy as np

from bbd_controller.adapters.camera import CameraInput, require_colour
from bbd_controller.core.brain import Channel

ROWS, COLUMNS = 48, 96
COLOUR = Channel("colour", (2, ROWS, COLUMNS), "1")
# A colour's lead over the other two, as a fraction of its own level, at which the rate leaves 0.
# Red needs more, because skin and wood are reddish, and green ink is seldom pure.
_MIN_LEADS = np.array([0.35, 0.15], np.float32)[:, None, None]
_FULL_LEAD = 0.2  # This much more gives a rate of 1.
_DARK_LEVEL = 20  # Added to the level, so that noise in the shadows is no colour.


class ColourRetina(CameraInput):
    """Uses the whole width of the image, and its central rows."""

    channel = COLOUR
    needs_colour = True

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        require_colour(reading, "the shapes are told apart by colour")
        height, width = reading.shape[:2]
        kept = min(height, -(-width * ROWS // COLUMNS))
        band = reading[(height - kept) // 2 :][:kept]
        rows = min(max(round(kept * COLUMNS / width), 1), ROWS)
        if width != COLUMNS:
            band = cv2.resize(band, (COLUMNS, rows), interpolation=cv2.INTER_AREA)
        levels = np.array(cv2.split(band), np.float32)
        leads = (levels[:2] - np.maximum(levels[1::-1], levels[2])) / (levels[:2] + _DARK_LEVEL)
        rates = np.zeros(COLOUR.shape, np.float32)
        rates[:, (ROWS - rows) // 2 :][:, :rows] = ((leads - _MIN_LEADS) / _FULL_LEAD).clip(0, 1)
        return rates
