"""Renders the NAO's colour camera: balls in front of a grey wall and floor."""

import math
from collections.abc import Iterable
from functools import cache

import cv2
import numpy as np

from bbd_controller.core import nao
from bbd_controller.core.signals import Mark
from bbd_controller.sim.cards import seen_from

_WALL, _FLOOR = 190, 110
_SHIFT = 4  # OpenCV takes coordinates in sixteenths of a pixel.
_NEAREST_M = 0.01


@cache
def _backgrounds(columns: int, rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the wall and the floor, each darker towards the corners, as through a real lens."""
    across, down = np.meshgrid(np.linspace(-1, 1, columns), np.linspace(-1, 1, rows))
    shade = np.dstack([1 - 0.1 * (across**2 + down**2)] * 3)
    return (shade * _WALL).astype(np.uint8), (shade * _FLOOR).astype(np.uint8)


def render(camera: np.ndarray, balls: Iterable[Mark], size: tuple[int, int]) -> np.ndarray:
    """Return RGB of `size`, columns first. `camera` is its 4 x 4 pose in the world."""
    columns, rows = size
    focal_px = columns / 2 / math.tan(nao.VIEW_RAD[0] / 2)
    wall, floor = _backgrounds(columns, rows)
    # The head cannot roll, so the horizon is a row.
    horizon = int(min(max(rows / 2 + focal_px * camera[2, 0] / camera[2, 2], 0), rows))
    image = np.concatenate([wall[:horizon], floor[horizon:]])
    seen = [(seen_from(camera, np.array([b.x_m, b.y_m, b.z_m])).tolist(), b) for b in balls]
    for (ahead_m, left_m, up_m), ball in sorted(seen, key=lambda each: -each[0][0]):
        if ahead_m > max(ball.size_m / 2, _NEAREST_M):
            scale = focal_px / ahead_m
            circle = (columns - 1) / 2 - left_m * scale, (rows - 1) / 2 - up_m * scale
            x, y, radius = (round(px * 2**_SHIFT) for px in (*circle, ball.size_m / 2 * scale))
            colour = [255 * part for part in ball.colour]
            cv2.circle(image, (x, y), radius, colour, cv2.FILLED, cv2.LINE_AA, _SHIFT)
    return image
