"""Renders glowing balls at the camera's own height, over a plain floor."""

import colorsys
from collections.abc import Sequence

import numpy as np

_WALL_RGB, _FLOOR_RGB = (150, 155, 165), (125, 105, 85)
_NOISE_LEVELS = 12  # Of 255, either way.
_NOISY_FRAMES = 7


class LampCamera:
    """A pinhole camera with 4:3 images. Balls are ray-traced."""

    def __init__(
        self, width_px: int, focal_widths: float, hues_deg: Sequence[float], radius_m: float
    ) -> None:
        self._radius_m, height_px = radius_m, width_px * 3 // 4
        left, up = (
            ((n - 1) / 2 - np.arange(n)) / (width_px * focal_widths) for n in (width_px, height_px)
        )
        length = np.sqrt(1 + left**2 + up[:, None] ** 2)
        self._ahead = (1 / length).astype(np.float32)
        self._left = (left / length).astype(np.float32)
        shape = (_NOISY_FRAMES, height_px, width_px, 3)
        self._noise = np.random.default_rng(0).integers(-_NOISE_LEVELS, _NOISE_LEVELS + 1, shape)
        room = np.where(up[:, None, None] > 0, _WALL_RGB, _FLOOR_RGB)
        self._rooms = (room + self._noise).astype(np.uint8)
        self._colours = 255 * np.array([colorsys.hsv_to_rgb(h / 360, 0.8, 0.9) for h in hues_deg])
        self._frames = 0

    def render(
        self, ahead_m: np.ndarray, left_m: np.ndarray, is_lit: Sequence[bool] = (True, True)
    ) -> np.ndarray:
        """Return (rows, columns, RGB) bytes, given each ball's position relative to the camera."""
        self._frames += 1
        frame = self._frames % _NOISY_FRAMES
        image, square_m2 = self._rooms[frame].copy(), ahead_m**2 + left_m**2
        for ball in np.argsort(-square_m2):  # The nearer one hides the other.
            if not is_lit[ball]:
                continue
            along_m = self._ahead * ahead_m[ball] + self._left * left_m[ball]
            hits = along_m > np.sqrt(max(square_m2[ball] - self._radius_m**2, 0))
            image[hits] = self._colours[ball] + self._noise[frame][hits]
        return np.asarray(image)
