"""From a camera's image of any size to the retina's 64 by 64 grey levels."""

import cv2
import numpy as np

from bbd_controller.core.brain import Channel
from bbd_controller.core.sensor_settings import IMAGE_SIDE, Camera
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import sensors

IMAGE = Channel("image", (IMAGE_SIDE, IMAGE_SIDE), "1")


def is_picture(reading: np.ndarray) -> bool:
    has_pixels = reading.ndim >= 2 and reading.shape[2:] in ((), (3,))
    return has_pixels and reading.dtype == np.uint8 and reading.size > 0


class Retina:
    """Takes the square in the middle of the image, so that patterns keep their proportions."""

    topic = IMAGE_TOPIC
    message = sensors.IMAGE
    channel = IMAGE

    def __init__(self, camera: Camera) -> None:
        self._per_level = np.float32(1 / camera.white_level)

    def is_valid(self, reading: np.ndarray) -> bool:
        return is_picture(reading)

    def rebase(self) -> None:
        """Each image stands alone."""

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        rows, columns = reading.shape[:2]
        side = min(rows, columns)
        square = reading[(rows - side) // 2 :, (columns - side) // 2 :][:side, :side]
        if square.ndim == 3:
            square = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY)
        if side != IMAGE_SIDE:
            square = cv2.resize(square, IMAGE.shape, interpolation=cv2.INTER_AREA)
        return np.asarray(square * self._per_level)
