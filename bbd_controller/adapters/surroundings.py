"""Finds the pixels of an sRGB image whose colour stands out from their surroundings.

The light's warmth and the exposure are undone first. A colour that runs along most of a side of the
image is then taken for a floor, a wall or a table, and a pixel counts only if it has another hue or
is clearly more vivid. Each image is judged alone, so nothing depends on how a run began.
"""

import math
from functools import cache, lru_cache
from threading import get_ident
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.adapters import contrast_kernels as passes
from bbd_controller.adapters.camera import CameraInput
from bbd_controller.kernels.compiler import compiled

_MAX_WIDTH_PX = 320

_CODES = np.arange(2**passes.CODE_BITS)
_LINEAR = np.where(_CODES <= 10, _CODES / 255 / 12.92, ((_CODES / 255 + 0.055) / 1.055) ** 2.4)
# Warmth is log(green / blue) of a black body's light: 0 at 6500 K, and 1.5 at 2600 K.
_MAX_WARMTH, _RED_PER_WARMTH = 1.5, 0.62
# The grids on which white is measured. A table may fill a photograph, and then only the small
# objects on it show that its brown is not the light's.
_WHITE_GRID_UPRIGHT, _WHITE_GRID = (30, 40), (120, 160)
_DARKEST_WHITE, _CLIPPED = 110, 250
_STRIPS, _STRIP_GRID = 16, (12, 4)  # Along each side, and the samples across and along a strip.
_LEVELS = 64 + 2  # The bins of hue as whole vectors, and two to spare.


class Contrast(NamedTuple):
    """Each is (rows, columns) bytes."""

    hue: np.ndarray  # In steps of 2 degrees. It means nothing where there is no excess.
    excess: np.ndarray  # Vividness beyond what the surroundings explain, of 255.


class Patch(NamedTuple):
    area_px: int
    x_px: float  # Of its centroid, from the image's top left corner.
    y_px: float
    columns: int
    rows: int


class ContrastInput(CameraInput):
    """An adapter that calls `contrast`."""

    needs_colour = True

    def __init__(self) -> None:
        _kernels()  # Compiling in the first tick would take so long that the gate stops the robot.


class _Finder:
    """Keeps its work on the last picture, and does not repeat it for rows that are the same."""

    def __init__(self, rows: int, columns: int, least: int, is_upright: bool) -> None:
        self._run, (for_white, for_sides) = _kernels(), _samples(rows, columns, is_upright)
        seen, self._blurred = np.zeros((2, rows, 3 * columns), np.uint8)
        line, counts = np.empty(3 * columns + 6, np.uint16), np.empty((3, 256), np.int32)
        planes, peaks = np.empty((2, rows, columns), np.uint8), np.empty(rows, np.uint8)
        levels = np.empty((len(for_sides) + 1, _STRIPS, _LEVELS), np.uint8)
        needed, flat = np.empty(passes.HUES, np.int16), planes.reshape(2, -1)
        self._shape = planes.shape
        self._table: np.ndarray | None = None  # By which `planes` describes `seen`, if it does.
        # The arguments of each pass that are the same for every picture.
        self._survey = seen, line, self._blurred, self._blurred.reshape(-1, 3), for_white, counts
        self._describe = least, np.empty(columns, np.uint32), planes, peaks
        self._sides = flat, for_sides, is_upright, least, levels, passes.MARGINS, needed
        self._keep = planes, peaks, needed, np.zeros((rows + 2, columns + 2), np.uint16)

    def find(self, image: np.ndarray) -> Contrast:
        run, before, self._table = self._run, self._table, None  # In case it is interrupted.
        changed, white = run.survey(image.reshape(self._blurred.shape), *self._survey)
        table = _balance(*white)
        top, bottom = changed if table is before else (0, len(image))
        run.describe(self._blurred, top, bottom, table, *self._describe)
        self._table = table
        run.measure_sides(*self._sides)
        run.keep_outstanding(*self._keep, found := np.zeros(self._shape, np.uint8))
        return Contrast(found[0], found[1])


@lru_cache(8)
def _finder(rows: int, columns: int, saturation: float, is_upright: bool, thread: int) -> _Finder:
    return _Finder(rows, columns, round(255 * saturation), is_upright)


def contrast(image: np.ndarray, least_saturation: float, is_upright: bool = True) -> Contrast:
    """Return what stands out. An upright camera has floor at the bottom, and no floor at the top.

    Otherwise the surroundings may lie along any side, as in a photograph of a table.
    """
    finder = _finder(*image.shape[:2], least_saturation, is_upright, get_ident())
    return finder.find(np.ascontiguousarray(image))


def subsampled(image: np.ndarray) -> np.ndarray:
    """Return every nth row and column of a wide image: enough pixels to place a patch."""
    stride = math.ceil(image.shape[1] / _MAX_WIDTH_PX)
    if stride == 1:
        return image
    import cv2  # It loads slowly, and batches of trials never need it.

    size = [math.ceil(side / stride) for side in image.shape[1::-1]]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST))


@lru_cache(16)
def matching_hues(hue_deg: float, tolerance_deg: float) -> np.ndarray:
    """Return a table of whether each value of a `hue` byte is near that hue."""
    return np.asarray(np.abs((2.0 * np.arange(256) - hue_deg + 180) % 360 - 180) <= tolerance_deg)


def patches(found: Contrast, is_wanted: np.ndarray) -> list[Patch]:
    """Return the connected pixels that stand out, of the hues that a table of booleans has."""
    height, width = found.hue.shape
    most = ((height + 1) // 2) * ((width + 1) // 2)  # Patches do not touch.
    queue, rows = np.empty((height * width, 2), np.int32), np.empty((most, 5), np.int64)
    count = _kernels().find_patches(found.hue, found.excess.copy(), is_wanted, queue, rows)
    return [
        Patch(area_px, sum_x / area_px + 0.5, sum_y / area_px + 0.5, *size)
        for area_px, sum_x, sum_y, *size in rows[:count].tolist()
    ]


@lru_cache(1024)
def _balance(red: int, green: int, blue: int) -> np.ndarray:
    """Return a table that makes these levels white, or nearer."""
    log_red, log_green, log_blue = (math.log(_LINEAR[max(c, 20)]) for c in (red, green, blue))
    # Warm light shows in both ratios. A red or a yellow object raises only one.
    warmth = log_green - log_blue
    if red < _CLIPPED or green >= _CLIPPED:
        warmth = min(warmth, (log_red - log_green) / _RED_PER_WARMTH)
    warmth = round(min(max(warmth, 0), _MAX_WARMTH) * 16) / 16
    log_white = max(log_red - _RED_PER_WARMTH * warmth, log_green, log_blue + warmth)
    return _table(warmth, round(8 * max(log_white, math.log(_LINEAR[_DARKEST_WHITE]))) / 8)


@lru_cache(1024)
def _table(warmth: float, log_white: float) -> np.ndarray:
    """Return each channel's bits of a balanced pixel, by its level."""
    gains = np.exp(np.array([[-_RED_PER_WARMTH * warmth], [0], [warmth]]) - log_white)
    table = np.rint(np.interp(gains * _LINEAR[:256], _LINEAR, _CODES)).astype(np.uint32)
    table <<= passes.CODE_BITS * np.arange(3, dtype=np.uint32)[:, None]
    table[0, _CLIPPED:] |= passes.IS_CLIPPED
    return np.asarray(table)


def _samples(rows: int, columns: int, is_upright: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels that measure the white, and (side, strip, sample) those of the sides."""

    def spread(count: int, size: int, first: float = 0, last: float = 1) -> np.ndarray:
        return (size * (first + (last - first) * (np.arange(count) + 0.5) / count)).astype(np.int64)

    index, (across, along) = (
        np.arange(rows * columns, dtype=np.uint32).reshape(rows, -1),
        _STRIP_GRID,
    )
    grid = _WHITE_GRID_UPRIGHT if is_upright else _WHITE_GRID
    white = index[np.ix_(*map(spread, grid, (rows, columns)))]
    bands = [(index, 0, 0.1), (index, 0.3, 1)]
    if not is_upright:
        bands = [(each, first, first + 0.2) for each in (index, index.T) for first in (0, 0.8)]
    sides = [
        each.T[np.ix_(spread(_STRIPS * along, each.shape[1]), spread(across, len(each), *span))]
        for each, *span in bands
    ]
    return white.ravel(), np.array(sides).reshape(len(sides), _STRIPS, -1).copy()


@cache
def _kernels() -> Any:
    plane, needed, table = np.zeros((2, 3), np.uint8), passes.MARGINS[0], _table(0, 0)
    read_only, flat = np.frombuffer(bytes(6), np.uint8).reshape(2, 3), plane.ravel()
    packed, counts, (white, sides) = plane.astype("u2"), plane.astype("i4"), _samples(2, 2, True)
    cube, margins = plane[None], passes.MARGINS
    examples: dict[Any, tuple[Any, ...]] = {
        passes.survey: (read_only, plane, packed[0], plane, plane, white, counts),
        passes.describe: (plane, 0, 1, table, 1, table[0], cube, flat),
        passes.measure_sides: (plane, sides, True, 1, cube, margins, needed),
        passes.keep_outstanding: (cube, flat, needed, packed, cube),
        passes.find_patches: (plane, plane, flat > 0, counts, plane.astype("i8")),
    }
    return SimpleNamespace(**{each.__name__: compiled(each, *examples[each]) for each in examples})
