"""Renders the NAO's colour camera: balls in front of a grey wall and floor."""

import math
from collections.abc import Iterable
from functools import cache, lru_cache

import cv2
import numpy as np

from bbd_controller.core import nao
from bbd_controller.core.joint_model import bounded
from bbd_controller.core.signals import Mark
from bbd_controller.sim.rays import dot

_WALL, _FLOOR = 190, 110
_SHIFT = 4  # OpenCV takes coordinates in sixteenths of a pixel.
_NEAREST_M = 0.01
_HALF_WIDTH = math.tan(nao.VIEW_RAD[0] / 2)


@cache
def _backgrounds(columns: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the wall and the floor, each darker towards the corners, as through a real lens."""
    across, down = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
    shade = np.dstack([1 - 0.1 * (across**2 + down**2)] * 3)
    return (shade * _WALL).astype(np.uint8), (shade * _FLOOR).astype(np.uint8)


@lru_cache(4)  # The head is mostly still.
def _room(columns: int, rows: int, horizon: int) -> np.ndarray:
    wall, floor = _backgrounds(columns, rows)
    return np.concatenate([wall[:horizon], floor[horizon:]])


def render(camera: np.ndarray, balls: Iterable[Mark], size: tuple[int, int]) -> np.ndarray:
    """Return RGB of `size`, columns first. `camera` is its 4 x 4 pose in the world."""
    columns, rows = size
    focal_px = columns / 2 / _HALF_WIDTH
    ahead, left, up, eye_m = camera[:3].T.tolist()
    # The head cannot roll, so the horizon is a row.
    horizon = int(bounded(rows / 2 + focal_px * ahead[2] / up[2], 0, rows))
    image, seen = _room(columns, rows, horizon).copy(), []
    for ball in balls:  # For a ball or two, NumPy takes longer.
        way_m = ball.x_m - eye_m[0], ball.y_m - eye_m[1], ball.z_m - eye_m[2]
        seen.append(((dot(way_m, ahead), dot(way_m, left), dot(way_m, up)), ball))
    seen.sort(key=lambda each: -each[0][0])
    for (ahead_m, left_m, up_m), ball in seen:
        if ahead_m > ball.size_m / 2 and ahead_m > _NEAREST_M:
            scale, (red, green, blue) = focal_px / ahead_m, ball.colour
            x = round(((columns - 1) / 2 - left_m * scale) * 2**_SHIFT)
            y = round(((rows - 1) / 2 - up_m * scale) * 2**_SHIFT)
            radius = round(ball.size_m / 2 * scale * 2**_SHIFT)
            colour = 255 * red, 255 * green, 255 * blue
            cv2.circle(image, (x, y), radius, colour, cv2.FILLED, cv2.LINE_AA, _SHIFT)
    return image
