"""Converts a colour image to a histogram, for each region, of the hues that stand out."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np

from bbd_controller.adapters.camera import require_colour
from bbd_controller.adapters.contrast_kernels import HUES, highest
from bbd_controller.adapters.surroundings import Contrast, ContrastInput, contrast
from bbd_controller.core.brain import Channel
from bbd_controller.kernels.compiler import compiled
from bbd_controller.messages.images import shrunk

_MAX_WIDTH_PX = 160


def _count(hue: Any, excess: Any, parts: Any, sizes: Any, shares: Any) -> None:
    for row in range(len(hue)):
        for column in range(hue.shape[1] if highest(excess[row]) else 0):
            if excess[row, column]:
                shares[hue[row, column] * len(shares) // HUES, parts[row, column]] += 1
    for n in range(len(shares)):
        for part in range(len(sizes)):
            shares[n, part] /= max(sizes[part], 1)


@cache
def _counter() -> Any:
    plane, parts = np.zeros((2, 2), np.uint8), np.zeros((2, 2), np.int64)
    return compiled(_count, plane, plane, parts, parts[0], np.zeros((2, 2), np.float32))


def hue_shares(found: Contrast, parts: np.ndarray, sizes: np.ndarray, hues: int) -> np.ndarray:
    """Return (hue, part) fractions. `parts` labels each pixel, and `sizes` are the parts' areas."""
    _counter()(*found, parts, sizes, shares := np.zeros((hues, len(sizes)), np.float32))
    return shares


@lru_cache(4)
def _strips(
    shape: tuple[int, ...], edges: tuple[float, ...], columns: int
) -> tuple[np.ndarray, np.ndarray]:
    bands = np.searchsorted(edges, (np.arange(shape[0]) + 0.5) / shape[0])
    parts = bands[:, None] * columns + np.arange(shape[1]) * columns // shape[1]
    return parts, np.bincount(parts.ravel(), minlength=(len(edges) + 1) * columns)


class HueColumns(ContrastInput):
    """The channel `view`, from a colour camera: a histogram of hue for each column of each band.

    Args:
        edges: Where horizontal bands meet, as fractions of the image's height.
        hues: The number of bins.
        columns: The number of columns.
        saturation: The least by which a colour must stand out from the room, from 0 to 1.
    """

    axes = "band", "hue", "column"

    def __init__(self, edges: Sequence[float], hues: int, columns: int, saturation: float) -> None:
        super().__init__()
        _counter()
        self.channel = Channel("view", (len(edges) + 1, hues, columns), "1")
        self._edges, self._saturation = tuple(edges), saturation

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        require_colour(reading, "objects are told apart by colour")
        (bands, hues, columns), image = self.channel.shape, shrunk(reading, _MAX_WIDTH_PX)
        strips = _strips(image.shape, self._edges, columns)
        shares = hue_shares(contrast(image, self._saturation), *strips, hues)
        return shares.reshape(hues, bands, columns).transpose(1, 0, 2)


def hue_grid(image: np.ndarray, shape: tuple[int, ...], saturation: float) -> np.ndarray:
    """Return (hue, y, x). The image keeps its proportions, and begins at the top left."""
    (hues, rows, columns), per_cell = shape, 6
    scale = per_cell / cell_px(image, shape)
    size = [max(1, round(side * scale)) for side in image.shape[1::-1]]
    small = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    y, x = np.indices(small.shape[:2]) // per_cell
    sizes = np.full(rows * columns, per_cell**2)
    found = contrast(small, saturation, is_upright=False)
    return hue_shares(found, y * columns + x, sizes, hues).reshape(shape)


def cell_px(image: np.ndarray, shape: tuple[int, ...]) -> float:
    """Return the side of a cell of `hue_grid`."""
    return float(max(image.shape[0] / shape[1], image.shape[1] / shape[2]))
