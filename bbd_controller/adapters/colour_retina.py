"""From a colour camera's image of any size to how red and how green each place is."""

import cv2
import numpy as np

from bbd_controller.adapters.retina import is_picture
from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import sensors

ROWS, COLUMNS = 48, 96
COLOUR = Channel("colour", (2, ROWS, COLUMNS), "1")
# A colour's lead over the other two, as a share of its own level, at which the rate leaves 0.
# Red needs more, because skin and wood are reddish, and green ink is seldom pure.
_LEAST_LEADS = np.array([0.35, 0.15], np.float32)[:, None, None]
_FULL_LEAD = 0.2  # This much more gives a rate of 1.
_DARK_LEVEL = 20  # Added to the level, so that noise in the shadows is no colour.


class ColourRetina:
    """Takes the whole width of the image, and the rows about its middle."""

    topic, channel = IMAGE_TOPIC, COLOUR
    message = sensors.IMAGE
    needs_colour = True

    def is_valid(self, reading: np.ndarray) -> bool:
        return is_picture(reading)

    def rebase(self) -> None:
        """Each image stands alone."""

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        if reading.ndim != 3:
            raise UserError(f"{self.topic} is grey, and the shapes are told apart by colour")
        height, width = reading.shape[:2]
        kept = min(height, -(-width * ROWS // COLUMNS))
        band = reading[(height - kept) // 2 :][:kept]
        rows = min(max(round(kept * COLUMNS / width), 1), ROWS)
        if width != COLUMNS:
            band = cv2.resize(band, (COLUMNS, rows), interpolation=cv2.INTER_AREA)
        levels = np.array(cv2.split(band), np.float32)
        leads = (levels[:2] - np.maximum(levels[1::-1], levels[2])) / (levels[:2] + _DARK_LEVEL)
        rates = np.zeros(COLOUR.shape, np.float32)
        rates[:, (ROWS - rows) // 2 :][:, :rows] = ((leads - _LEAST_LEADS) / _FULL_LEAD).clip(0, 1)
        return rates
