"""Upright red and green squares and diamonds, and a colour camera that sees them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, get_args

import cv2
import numpy as np

Kind = Literal["red_diamond", "red_square", "green_square", "green_diamond"]
KINDS: tuple[Kind, ...] = get_args(Kind)  # Neighbours, round a ring, share a colour or an outline.
COLUMNS, ROWS = 96, 72
_COLOURS = {"red": (0.8, 0.12, 0.12), "green": (0.14, 0.62, 0.24)}
_BACKGROUND = 0.3
_CORNERS = {  # Leftwards and upwards, in sides.
    "square": np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]) / 2,
    "diamond": np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]) * math.sqrt(0.5),
}
_SAMPLES = 2  # Along each side of a pixel.
_SHIFT = 4  # OpenCV takes coordinates in sixteenths of a pixel.
_NEAREST_M = 0.02
_NOISE_OFFSET = 128  # Noise is kept in bytes, which add several times as fast.


@dataclass
class Card:
    kind: Kind
    side_m: float
    centre_m: np.ndarray
    yaw_rad: float  # The heading from which it is seen square on.

    @property
    def colour(self) -> tuple[float, float, float]:
        return _COLOURS[self.kind.partition("_")[0]]

    @property
    def outline(self) -> str:
        return self.kind.partition("_")[2]

    def corners_m(self) -> np.ndarray:
        axes = np.array([(-math.sin(self.yaw_rad), math.cos(self.yaw_rad), 0), (0, 0, 1)])
        return np.asarray(self.centre_m + self.side_m * _CORNERS[self.outline] @ axes)


def seen_from(camera: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    """Return points as ahead, left and up of a camera, given its 4 x 4 pose in the world."""
    return np.asarray((points_m - camera[:3, 3]) @ camera[:3, :3])


class CardCamera:
    def __init__(self, view_rad: float, noise: float, random: np.random.Generator) -> None:
        """`view_rad` is horizontal, and `noise` a standard deviation as a fraction of white."""
        self._focal_px, self._random = _SAMPLES * COLUMNS / 2 / math.tan(view_rad / 2), random
        # Sampling new noise for each frame would take longer than rendering it.
        pool = random.normal(_NOISE_OFFSET, 255 * noise, (8 * ROWS, COLUMNS, 3))
        self._noise = pool.round().clip(0, 255).astype(np.uint8)

    def see(self, camera: np.ndarray, cards: Iterable[Card], light: float) -> np.ndarray:
        shape = _SAMPLES * ROWS, _SAMPLES * COLUMNS, 3
        fine = np.full(shape, min(255 * _BACKGROUND * light, 255), np.uint8)
        middle_px = (shape[1] - 1) / 2, (shape[0] - 1) / 2
        views = [(seen_from(camera, card.corners_m()), card) for card in cards]
        for corners_m, card in sorted(views, key=lambda view: -view[0][0, 0] - view[0][2, 0]):
            if corners_m[:, 0].min() > _NEAREST_M:
                corners_px = middle_px - self._focal_px * corners_m[:, 1:] / corners_m[:, :1]
                colour = [255 * light * part for part in card.colour]
                points = (corners_px * 2**_SHIFT).round().astype(np.int32)
                cv2.fillConvexPoly(fine, points, colour, cv2.LINE_8, _SHIFT)
        image = cv2.resize(fine, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA)
        noise = self._noise[int(self._random.random() * (len(self._noise) - ROWS)) :][:ROWS]
        return np.asarray(cv2.addWeighted(image, 1, noise, 1, -_NOISE_OFFSET))
