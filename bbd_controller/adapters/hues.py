"""From a colour picture to how much of each hue there is in each of its parts."""

from collections.abc import Sequence
from functools import lru_cache

import cv2
import numpy as np

from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import sensors
from bbd_controller.messages.images import shrunk

LEAST_SATURATION, LEAST_VALUE = 0.5, 0.2  # What is paler or darker has no colour.
_WIDEST_PX = 160


def hue_shares(
    picture: np.ndarray,
    parts: np.ndarray,
    sizes: np.ndarray,
    hues: int,
    least_saturation: float = LEAST_SATURATION,
) -> np.ndarray:
    """Return (hue, part): shares of each part's `sizes` pixels. `parts` numbers each pixel's."""
    hsv = cv2.cvtColor(picture, cv2.COLOR_RGB2HSV)  # Its hues are half degrees.
    least = np.array([0, round(255 * least_saturation), round(255 * LEAST_VALUE)])
    vivid = np.flatnonzero(cv2.inRange(hsv, least, np.full(3, 255)))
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


class HueColumns:
    """A histogram of hue for each column of each band. `edges` are shares of the height."""

    topic = IMAGE_TOPIC
    message = sensors.IMAGE
    needs_colour = True

    def __init__(self, edges: Sequence[float], hues: int, columns: int, saturation: float) -> None:
        self.channel = Channel("view", (len(edges) + 1, hues, columns), "1")
        self._edges, self._saturation = tuple(edges), saturation

    def is_valid(self, reading: np.ndarray) -> bool:
        return bool(reading.size)

    def rebase(self) -> None:
        """A picture has no past."""

    def adapt(self, reading: np.ndarray) -> np.ndarray:
        if reading.ndim != 3:
            raise UserError(f"{self.topic} is grey, and objects are told apart by colour")
        (bands, hues, columns), picture = self.channel.shape, shrunk(reading, _WIDEST_PX)
        strips = _strips(picture.shape, self._edges, columns)
        shares = hue_shares(picture, *strips, hues, self._saturation)
        return shares.reshape(hues, bands, columns).transpose(1, 0, 2)


def hue_grid(picture: np.ndarray, shape: tuple[int, ...], saturation: float) -> np.ndarray:
    """Return (hue, y, x). The picture keeps its proportions, and begins at the top left."""
    (hues, rows, columns), per_cell = shape, 6
    scale = per_cell / cell_px(picture, shape)
    size = [max(1, round(side * scale)) for side in picture.shape[1::-1]]
    small = cv2.resize(picture, size, interpolation=cv2.INTER_AREA)
    y, x = np.indices(small.shape[:2]) // per_cell
    sizes = np.full(rows * columns, per_cell**2)
    return hue_shares(small, y * columns + x, sizes, hues, saturation).reshape(shape)


def cell_px(picture: np.ndarray, shape: tuple[int, ...]) -> float:
    """Return the side of a cell of `hue_grid`."""
    return float(max(picture.shape[0] / shape[1], picture.shape[1] / shape[2]))
