"""Converts an image of any size to the retina's 64 by 64 grey levels."""

import cv2
import numpy as np

from bbd_controller.adapters.camera import CameraInput
from bbd_controller.core.brain import Channel
from bbd_controller.core.sensor_settings import IMAGE_SIDE, Camera

IMAGE = Channel("image", (IMAGE_SIDE, IMAGE_SIDE), "1")


class Retina(CameraInput):
    """Crops the central square of the image, so that patterns keep their proportions."""

    channel = IMAGE

    def __init__(self, camera: Camera) -> None:
        self._per_level = np.float32(1 / camera.white_level)

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        rows, columns = reading.shape[:2]
        side = min(rows, columns)
        square = reading[(rows - side) // 2 :, (columns - side) // 2 :][:side, :side]
        if square.ndim == 3:
            square = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY)
        if side != IMAGE_SIDE:
            square = cv2.resize(square, IMAGE.shape, interpolation=cv2.INTER_AREA)
        return np.asarray(square * self._per_level)
