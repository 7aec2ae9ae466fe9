"""Converts a colour image to a histogram of hue for each of its regions."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from bbd_controller.adapters.camera import CameraInput, require_colour
from bbd_controller.core.brain import Channel
from bbd_controller.messages.images import shrunk

LEAST_VALUE = 0.2  # What is darker has no colour.
_MAX_WIDTH_PX = 160


def hue_shares(
    image: np.ndarray, parts: np.ndarray, sizes: np.ndarray, hues: int, min_saturation: float
) -> np.ndarray:
    """Return (hue, part) fractions. `parts` labels each pixel, and `sizes` are the parts' areas."""
    hsv = cv2.cvtColor(image, cv2.COLOR_RGB2HSV)  # Its hues are half degrees.
    lower = np.array([0, round(255 * min_saturation), round(255 * LEAST_VALUE)])
    vivid = np.flatnonzero(cv2.inRange(hsv, lower, np.full(3, 255)))
    cells = hsv.reshape(-1, 3)[vivid, 0].astype(int) * hues // 180 * len(sizes)
    counts = np.bincount(cells + parts.ravel()[vivid], minlength=hues * len(sizes))
    return np.asarray(counts.reshape(hues, -1) / np.maximum(sizes, 1), np.float32)


@lru_cache(4)
def _strips(
    shape: tuple[int, ...], edges: tuple[float, ...], columns: int
) -> tuple[np.ndarray, np.ndarray]:
    bands = np.searchsorted(edges, (np.arange(shape[0]) + 0.5) / shape[0])
    parts = bands[:, None] * columns + np.arange(shape[1]) * columns // shape[1]
    return parts, np.bincount(parts.ravel(), minlength=(len(edges) + 1) * columns)


class HueColumns(CameraInput):
    """A histogram of hue for each column of each band. `edges` are fractions of the height."""

    needs_colour = True

    def __init__(self, edges: Sequence[float], hues: int, columns: int, saturation: float) -> None:
        self.channel = Channel("view", (len(edges) + 1, hues, columns), "1")
        self._edges, self._saturation = tuple(edges), saturation

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        require_colour(reading, "objects are told apart by colour")
        (bands, hues, columns), image = self.channel.shape, shrunk(reading, _MAX_WIDTH_PX)
        strips = _strips(image.shape, self._edges, columns)
        shares = hue_shares(image, *strips, hues, self._saturation)
        return shares.reshape(hues, bands, columns).transpose(1, 0, 2)


def hue_grid(image: np.ndarray, shape: tuple[int, ...], saturation: float) -> np.ndarray:
    """Return (hue, y, x). The image keeps its proportions, and begins at the top left."""
    (hues, rows, columns), per_cell = shape, 6
    scale = per_cell / cell_px(image, shape)
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    y, x = np.indices(small.shape[:2]) // per_cell
    sizes = np.full(rows * columns, per_cell**2)
    return hue_shares(small, y * columns + x, sizes, hues, saturation).reshape(shape)


def cell_px(image: np.ndarray, shape: tuple[int, ...]) -> float:
    """Return the side of a cell of `hue_grid`."""
    return float(max(image.shape[0] / shape[1], image.shape[1] / shape[2]))
