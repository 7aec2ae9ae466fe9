"""Converts a colour image of any size to maps of the red and the green that stand out."""

import cv2
import numpy as np

from bbd_controller.adapters.camera import require_colour
from bbd_controller.adapters.contrast_kernels import HUES
from bbd_controller.adapters.surroundings import ContrastInput, contrast
from bbd_controller.core.brain import Channel

ROWS, COLUMNS = 48, 96
COLOUR = Channel("colour", (2, ROWS, COLUMNS), "1")
_HUES_DEG = np.arange(256) * 360 / HUES
# Red's tuning is narrow, because skin and wood are reddish. Green ink is seldom pure.
_TUNING = np.array(
    [
        np.interp(_HUES_DEG, (12, 20, 325, 340), (1, 0, 0, 1)),
        np.interp(_HUES_DEG, (70, 85, 160, 175), (0, 1, 1, 0)),
    ],
    np.float32,
)
_MIN_SATURATION = 0.25
_RATES = np.minimum(np.arange(256, dtype=np.float32) / 25, 1)  # By a pixel's excess.


class ColourRetina(ContrastInput):
    """The channel `colour`, from a colour camera: maps of the red and the green that stand out.

    It uses the whole width of the image, and its central rows.
    """

    channel = COLOUR
    axes = ("red", "green"), "row", "column"

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        require_colour(reading, "the shapes are told apart by colour")
        height, width = reading.shape[:2]
        height = max(round(height * COLUMNS / width), 1)
        if width != COLUMNS:
            reading = cv2.resize(reading, (COLUMNS, height), interpolation=cv2.INTER_AREA)
        rows, rates = min(height, ROWS), np.zeros(COLOUR.shape, np.float32)
        hue, excess = (
            each[(height - rows) // 2 :][:rows] for each in contrast(reading, _MIN_SATURATION)
        )
        for tuning, own in zip(_TUNING, rates[:, (ROWS - rows) // 2 :], strict=True):
            own[:rows] = cv2.LUT(hue, tuning) * cv2.LUT(excess, _RATES)
        return rates
