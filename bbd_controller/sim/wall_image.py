"""Draws an arena's own walls for the fast renderer. They cast no shadow."""

import math
from typing import Any

import numpy as np

from bbd_controller.kernels.compiler import compiled

_DIRECTIONS = 4096


def _find_nearest(nearest: np.ndarray, ranges_m: np.ndarray, ends_m: np.ndarray) -> None:
    """Set the first wall in each direction, or -1. The walls' ends are counted from the eye."""
    nearest[:], ranges_m[:], per_rad = -1, math.inf, _DIRECTIONS / math.tau
    for wall in range(len(ends_m)):
        x0, y0, x1, y1 = ends_m[wall, 0], ends_m[wall, 1], ends_m[wall, 2], ends_m[wall, 3]
        cross_m2, first_rad = x0 * y1 - y0 * x1, math.atan2(y0, x0)
        last_rad = first_rad + math.atan2(cross_m2, x0 * x1 + y0 * y1)
        low, high = min(first_rad, last_rad) * per_rad, max(first_rad, last_rad) * per_rad
        for number in range(math.ceil(low - 1e-6), math.floor(high + 1e-6) + 1):
            cos, sin, at = (
                math.cos(number / per_rad),
                math.sin(number / per_rad),
                number % _DIRECTIONS,
            )
            range_m = cross_m2 / (cos * (y1 - y0) - sin * (x1 - x0))
            if 0 < range_m < ranges_m[at]:
                nearest[at], ranges_m[at] = wall, range_m


def _draw(
    pixels: np.ndarray,
    depths_m: np.ndarray,
    frame: np.ndarray,
    focal_px: float,
    nearest: np.ndarray,
    ranges_m: np.ndarray,
    colours: np.ndarray,
) -> None:
    rows, columns = pixels.shape
    for row in range(rows):
        up = (rows / 2 - 0.5 - row) / focal_px
        for column in range(columns):
            left = (columns / 2 - 0.5 - column) / focal_px
            east = frame[0, 0] + frame[0, 1] * left + frame[0, 2] * up
            north = frame[1, 0] + frame[1, 1] * left + frame[1, 2] * up
            rise = frame[2, 0] + frame[2, 2] * up
            at = round(math.atan2(north, east) * _DIRECTIONS / math.tau) % _DIRECTIONS
            depth_m = ranges_m[at] / math.sqrt(east * east + north * north)
            depths_m[row, column] = math.inf
            if nearest[at] >= 0 and frame[2, 3] + rise * depth_m > 0:
                pixels[row, column], depths_m[row, column] = colours[nearest[at]], depth_m


class WallImage:
    """`depths_m` has each pixel's distance to a wall, along the camera's axis, or inf."""

    def __init__(self, ends_m: np.ndarray, pixels: np.ndarray, focal_px: float) -> None:
        self._ends_m, self._pixels, self._focal_px = ends_m, pixels, focal_px
        self.depths_m = np.full(pixels.shape, math.inf)
        self._panorama = np.zeros(_DIRECTIONS, np.int64), np.zeros(_DIRECTIONS)
        self._kernels: tuple[Any, Any] | None = None

    def normals(self, eye_m: complex) -> np.ndarray:
        """Return the unit normal, as x + iy, of the side of each wall that faces the eye."""
        first_m, last_m = self._ends_m.T
        left = 1j * (last_m - first_m) / abs(last_m - first_m)
        return np.asarray(np.where(((eye_m - first_m) / left).real > 0, left, -left))

    def draw(self, frame: np.ndarray, colours: np.ndarray) -> None:
        """Draw over the floor. `colours` has a pixel for each wall."""
        around = *self._panorama, (self._ends_m - complex(*frame[:2, 3])).view(float)
        picture = self._pixels, self.depths_m, frame, self._focal_px, *self._panorama, colours
        self._kernels = self._kernels or (
            compiled(_find_nearest, *around),
            compiled(_draw, *picture),
        )
        self._kernels[0](*around)
        self._kernels[1](*picture)
