"""Converts a camera's picture to the retina's 64 by 64 rates: small white areas beside black."""

import cv2
import numpy as np

from bbd_controller.adapters import retina_kernels as passes
from bbd_controller.adapters.camera import CameraInput
from bbd_controller.adapters.retina_kernels import DEVIATION, LIGHT, PEAK, SQUARE, TINY
from bbd_controller.core.brain import Channel
from bbd_controller.core.sensor_settings import IMAGE_SIDE, Camera
from bbd_controller.kernels.compiler import compiled

IMAGE = Channel("image", (IMAGE_SIDE, IMAGE_SIDE), "1")
_NEAR = np.ones((passes.NEAR_PX, passes.NEAR_PX), np.uint8)
_PATTERN_PX = 19, 19
_NEAREST_ROWS, _MEMORY_PICTURES = 9, 100


class Retina(CameraInput):
    """The channel `image`, from a camera: 64 by 64 rates for small white areas beside black.

    It crops the central square, so that patterns keep their proportions. Only ratios of light
    count, so neither the exposure nor the floor's colour matters.

    Args:
        camera: Settings whose `white_level` is the darkest grey that can count as white.
    """

    channel, axes = IMAGE, ("row", "column")

    def __init__(self, camera: Camera) -> None:
        self._least_white = float(passes.TO_LINEAR[round(camera.white_level)])
        self._texture, self._pictures = [0.0, 0.0, 0.0], 0
        self._planes = planes = np.zeros((len(passes.PLANES), *IMAGE.shape), np.float32)
        self._scratch = flat, _ = tuple(np.zeros((2, passes.PADDED_PX**2), np.uint8))
        plane = planes[0]
        self._measure = compiled(passes.measure, flat, flat, flat, planes)
        self._spread = compiled(passes.spread, plane, plane, plane)
        self._find_white = compiled(passes.find_white, planes, plane, (1.0,) * 4, plane)
        self._to_rates = compiled(passes.to_rates, plane, plane, plane, 1.0)

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        planes, rates = self._planes, np.zeros(IMAGE.shape, np.float32)
        border = [passes.BORDER_PX] * 4
        padded = cv2.copyMakeBorder(_grey_square(reading), *border, cv2.BORDER_REPLICATE)
        has_contrast = self._measure(padded.ravel(), *self._scratch, planes)
        means = cv2.blur(planes[LIGHT], _PATTERN_PX), cv2.blur(planes[SQUARE], _PATTERN_PX)
        self._spread(*means, planes[DEVIATION])
        floor = self._measure_floor()
        if has_contrast:
            self._find_white(planes, cv2.dilate(planes[DEVIATION], _NEAR), floor, rates)
            self._to_rates(rates, cv2.blur(rates, _PATTERN_PX), planes[PEAK], self._least_white)
        return rates

    def _measure_floor(self) -> tuple[float, float, float, float]:
        """Return the floor's median light, and its grain, contrast and deviation so far."""
        light, peak, contrast, deviation = _medians(self._planes[: DEVIATION + 1])
        median = light + TINY
        seen = peak / median - 1, deviation / median, contrast
        self._pictures = min(self._pictures + 1, _MEMORY_PICTURES)
        self._texture = usual_grain, usual_deviation, usual_contrast = [
            usual + (each - usual) / self._pictures
            for usual, each in zip(self._texture, seen, strict=True)
        ]
        # A plain wall or a shadow may fill most of the view, but seldom its lowest rows too.
        floor = max(median, *_medians(self._planes[LIGHT, None, -_NEAREST_ROWS:]))
        grain = floor * max(seen[0], usual_grain, 0)
        return floor, grain + TINY, usual_contrast + TINY, median * usual_deviation + TINY


def _medians(planes: np.ndarray) -> list[float]:
    samples = planes[:, ::3, ::3].copy().reshape(len(planes), -1)
    samples.sort()  # Several times as fast as np.median.
    return samples[:, samples.shape[1] // 2].tolist()  # type: ignore[no-any-return]


def _grey_square(image: np.ndarray) -> np.ndarray:
    rows, columns = image.shape[:2]
    side = min(rows, columns)
    square = image[(rows - side) // 2 :, (columns - side) // 2 :][:side, :side]
    if square.ndim == 3:
        square = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY)
    if side != IMAGE_SIDE:
        square = cv2.resize(square, IMAGE.shape, interpolation=cv2.INTER_AREA)
    return square
