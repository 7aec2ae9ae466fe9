"""Converts a camera's picture to the retina's 64 by 64 rates: small white areas beside black."""

import cv2
import numpy as np

from bbd_controller.adapters.camera import CameraInput
from bbd_controller.core.brain import Channel
from bbd_controller.core.sensor_settings import IMAGE_SIDE, Camera

IMAGE = Channel("image", (IMAGE_SIDE, IMAGE_SIDE), "1")
_TO_LINEAR = ((np.arange(256) / 255) ** 2.2).astype(np.float32)
_SURROUND_PX = 25  # A bright area as wide as this is a floor or a wall.
_SURROUND, _NEAR, _NEXT = (np.ones((side, side), np.uint8) for side in (_SURROUND_PX, 7, 3))
_TINY = 1e-3  # Of white's light. It keeps black from dividing by zero.
# Each is where a rate leaves zero, and where it is full.
_CONTRAST = 3.5, 5.0  # White over its surround. Shadows and joints are weaker.
_ABOVE_GRAIN = 1.0, 1.3  # White above the floor's median, over the same for the floor's own peaks.
_ABOVE_SPREAD = 2.2, 2.6  # The deviation of light over `_PATTERN_PX`, over the floor's own.
_ABOVE_CONTRAST = 2.2, 2.7  # White over its surround, over the same for the floor's own peaks.
_WHITE_SHARE, _CLIPPED_SHARE = (0.25, 0.7), (0.8, 0.97)  # Of the way from surround to peak.
_CLIPPED, _OVEREXPOSED_BLACK = (0.9, 0.98), (0.045, 0.08)
_COVER = 0.04, 0.08  # White's share of `_PATTERN_PX` around it. A speck or a glint has less.
_PATTERN_PX = 19, 19
_WHITE_RATE = 0.73  # Higher, and the anatomy's blob filter would answer blurred stripes.
_NEAREST_ROWS, _MEMORY_PICTURES = 9, 100


def _ramp(values: np.ndarray, ends: tuple[float, float]) -> np.ndarray:
    return np.asarray(((values - ends[0]) / (ends[1] - ends[0])).clip(0, 1))


def _whiteness(light: np.ndarray, surround: np.ndarray, peak: np.ndarray) -> np.ndarray:
    """Overexposed white spreads into black, so beside it only what is clipped too counts."""
    share = (light - surround) / (peak - surround + _TINY)
    usual, clipped = _ramp(share, _WHITE_SHARE), _ramp(share, _CLIPPED_SHARE)
    is_overexposed = _ramp(peak, _CLIPPED) * _ramp(surround, _OVEREXPOSED_BLACK)
    return np.asarray(usual + (clipped - usual) * is_overexposed)


class Retina(CameraInput):
    """Crops the central square of the image, so that patterns keep their proportions.

    Only ratios of light count, so neither the exposure nor the floor's colour matters.
    """

    channel, axes = IMAGE, ("row", "column")

    def __init__(self, camera: Camera) -> None:
        self._least_white = _TO_LINEAR[round(camera.white_level)]
        self._texture, self._pictures = np.zeros(3), 0

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        light = _linear_square(reading)
        # What touches the picture's edge is taken to go on beyond it, as a wall does.
        padded = cv2.copyMakeBorder(light, *[edge := _SURROUND_PX // 2] * 4, cv2.BORDER_REPLICATE)
        surround = cv2.morphologyEx(padded, cv2.MORPH_OPEN, _SURROUND)[edge:-edge, edge:-edge]
        peak = cv2.dilate(light, _NEAR)
        pattern = _whiteness(light, surround, peak)
        contrast = peak / (surround + _TINY)
        pattern *= _ramp(contrast, _CONTRAST) * self._unlike_floor(light, peak, contrast)
        pattern *= _ramp(cv2.blur(pattern, _PATTERN_PX), _COVER)
        return np.asarray(_WHITE_RATE * pattern * np.minimum(peak / self._least_white, 1))

    def _unlike_floor(
        self, light: np.ndarray, peak: np.ndarray, contrast: np.ndarray
    ) -> np.ndarray:
        """Return 1 where the light is brighter and more varied than on the floor so far."""
        mean, mean_square = cv2.blur(light, _PATTERN_PX), cv2.blur(light * light, _PATTERN_PX)
        spread, median = np.sqrt(np.abs(mean_square - mean * mean)), _median(light) + _TINY
        seen = np.array([_median(peak) / median - 1, _median(spread) / median, _median(contrast)])
        self._pictures = min(self._pictures + 1, _MEMORY_PICTURES)
        self._texture += (seen - self._texture) / self._pictures
        # A plain wall or a shadow may fill most of the view, but seldom its lowest rows too.
        floor = max(median, _median(light[-_NEAREST_ROWS:]))
        grain = floor * max(seen[0].item(), self._texture[0].item(), 0) + _TINY
        is_bright = _ramp((cv2.dilate(light, _NEXT) - floor) / grain, _ABOVE_GRAIN)
        is_bright *= _ramp(contrast / (self._texture[2].item() + _TINY), _ABOVE_CONTRAST)
        usual_spread = median * self._texture[1].item() + _TINY
        return np.asarray(
            is_bright * _ramp(cv2.dilate(spread, _NEAR) / usual_spread, _ABOVE_SPREAD)
        )


def _median(values: np.ndarray) -> float:
    samples = np.sort(values[::3, ::3], axis=None)  # Several times as fast as np.median.
    return float(samples[len(samples) // 2])


def _linear_square(image: np.ndarray) -> np.ndarray:
    rows, columns = image.shape[:2]
    side = min(rows, columns)
    square = image[(rows - side) // 2 :, (columns - side) // 2 :][:side, :side]
    if square.ndim == 3:
        square = cv2.cvtColor(square, cv2.COLOR_RGB2GRAY)
    if side != IMAGE_SIDE:
        square = cv2.resize(square, IMAGE.shape, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.LUT(square, _TO_LINEAR))
