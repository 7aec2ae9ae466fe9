"""What the adapters that read a camera share."""

import numpy as np

from bbd_controller.core.adapter import InputAdapter
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import sensors


class CameraInput(InputAdapter):
    topic, message = IMAGE_TOPIC, sensors.IMAGE

    def is_valid(self, reading: np.ndarray) -> bool:
        has_pixels = reading.ndim >= 2 and reading.shape[2:] in ((), (3,))
        return has_pixels and reading.dtype == np.uint8 and reading.size > 0


def require_colour(image: np.ndarray, reason: str) -> None:
    if image.ndim != 3:
        raise UserError(f"{IMAGE_TOPIC} is grey, and {reason}")


def matching_hues(hue_deg: float, tolerance_deg: float) -> np.ndarray:
    """Return a lookup table of whether each of OpenCV's hues, in half degrees, is near a hue."""
    return np.asarray(np.abs((2.0 * np.arange(256) - hue_deg + 180) % 360 - 180) <= tolerance_deg)
