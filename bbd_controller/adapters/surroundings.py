"""Finds the pixels of an sRGB image whose colour stands out from their surroundings.

The light's warmth and the exposure are undone first. A colour that runs along most of a side of the
image is then taken for a floor, a wall or a table, and a pixel counts only if it has another hue or
is clearly more vivid. Each image is judged alone, so nothing depends on how a run began.
"""

import math
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.adapters.camera import CameraInput
from bbd_controller.kernels.compiler import compiled, equation

HUES = 180  # Of 2 degrees each, from red.
_MAX_WIDTH_PX = 320
_BLUR_PX = 0.55  # It nearly halves the noise, and leaves an object of three pixels its colour.

_CODES = np.arange(1024)  # Balancing may go beyond 255, and clipping would change hues.
_LINEAR = np.where(_CODES <= 10, _CODES / 255 / 12.92, ((_CODES / 255 + 0.055) / 1.055) ** 2.4)
# Warmth is log(green / blue) of a black body's light: 0 at 6500 K, and 1.5 at 2600 K.
_MAX_WARMTH, _RED_PER_WARMTH = 1.5, 0.62
# A channel's white is what so many samples of a grid exceed. A table may fill a photograph, and
# then only the small objects on it show that its brown is not the light's.
_WHITE_RANK, _WHITE_GRID_UPRIGHT, _WHITE_GRID = 12, (30, 40), (120, 160)
_DARKEST_WHITE, _CLIPPED = 110, 250
# Vividness is saturation, reduced in the dark, where noise and brown would pass for colours.
# It is chroma times this, in 256ths, by the level of the brightest channel.
_VIVIDNESS = np.int32(
    256
    * np.minimum((255 + 120) / (_CODES + 120), 255 / np.maximum(_CODES, 1))
    * np.interp(_CODES, (30, 90), (0, 1))
)

_STRIPS, _STRIP_GRID = 16, (12, 4)  # Along each side, and the samples across and along a strip.
# A colour of the surroundings is in all but this many. Near objects hide more from a robot.
_MISSING_STRIPS, _MISSING_UPRIGHT = 3, 5
_BIN = 3  # Hues that are pooled in measuring the surroundings.
_BINS_DEG = 2 * np.arange(1, HUES, _BIN)
_APART_DEG = np.abs((2 * np.arange(HUES) - _BINS_DEG[:, None] + 180) % 360 - 180)
# How much more vivid than each bin of the surroundings a pixel of each hue has to be.
_MARGINS = np.rint(255 * (0.1 - 0.03 * np.maximum(_APART_DEG - 6, 0))).astype(np.int32)
# A colour that is in this many strips at the top too is of something very near, if it is more
# vivid than these. Wood may well be on both the floor and the walls.
_FILLING_STRIPS = 3
_FILLING_LEVELS = np.where((_BINS_DEG > 10) & (_BINS_DEG < 45), 255, 140)
# Of the nine pixels around one, so many stand out unless it is a speck, and inside an object.
_MIN_AROUND, _INSIDE_AROUND = 4, 8
_MAX_APART = 8  # Hues between a pixel and its most vivid neighbour, within an object.


class Contrast(NamedTuple):
    """Each is (rows, columns) bytes."""

    hue: np.ndarray  # Below HUES. It means nothing where there is no excess.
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


def contrast(image: np.ndarray, least_saturation: float, is_upright: bool = True) -> Contrast:
    """Return what stands out. An upright camera has floor at the bottom, and no floor at the top.

    Otherwise the surroundings may lie along any side, as in a photograph of a table.
    """
    import cv2  # It loads slowly, and batches of trials never need it.

    rows, columns = image.shape[:2]
    pixels = cv2.GaussianBlur(image, (3, 3), _BLUR_PX).reshape(-1, 3)
    measure_sides, compare, clean = _kernels()
    for_white, for_sides = _samples(rows, columns, is_upright)
    table = _balance(pixels.take(for_white, axis=0))
    levels = np.zeros((len(for_sides), len(_MARGINS), _STRIPS), np.int32)
    measure_sides(pixels, table, _VIVIDNESS, for_sides, levels, np.zeros_like(levels))
    levels.sort()
    level = levels[..., _MISSING_UPRIGHT if is_upright else _MISSING_STRIPS].max(axis=0)
    if is_upright:
        is_filling = levels[0, :, -_FILLING_STRIPS] > _FILLING_LEVELS
        np.minimum(level, _FILLING_LEVELS, out=level, where=is_filling)
    needed = (level[:, None] + _MARGINS).max(axis=0, initial=round(255 * least_saturation))
    packed = np.zeros((rows + 2, columns + 2), np.uint16)
    compare(pixels, table, _VIVIDNESS, needed, packed)
    found = Contrast(*np.zeros((2, rows, columns), np.uint8))
    clean(packed, *found)
    return found


def subsampled(image: np.ndarray) -> np.ndarray:
    """Return every nth row and column of a wide image: enough pixels to place a patch."""
    stride = math.ceil(image.shape[1] / _MAX_WIDTH_PX)
    if stride == 1:
        return image
    import cv2

    size = [math.ceil(side / stride) for side in image.shape[1::-1]]
    return np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_NEAREST))


@lru_cache(16)
def matching_hues(hue_deg: float, tolerance_deg: float) -> np.ndarray:
    """Return a table of whether each value of a `hue` byte is near that hue."""
    return np.asarray(np.abs((2.0 * np.arange(256) - hue_deg + 180) % 360 - 180) <= tolerance_deg)


def patches(found: Contrast, is_wanted: np.ndarray) -> list[Patch]:
    """Return the connected pixels that stand out, of the hues that a table of booleans has."""
    import cv2

    mask = cv2.LUT(found.hue, is_wanted.view(np.uint8)) * found.excess
    left, top, columns, rows = cv2.boundingRect(mask)
    if not columns:
        return []
    *_, stats, centroids = cv2.connectedComponentsWithStats(mask[top:, left:][:rows, :columns])
    places_px = (centroids + np.array([left, top]) + 0.5).tolist()
    return [
        Patch(area_px, x_px, y_px, *size)
        for (_, _, *size, area_px), (x_px, y_px) in zip(stats.tolist(), places_px, strict=True)
    ][1:]  # The first is the background.


def _balance(pixels: np.ndarray) -> np.ndarray:
    """Return a (3, 256) table that makes the brightest level of each channel white, or nearer."""
    red, green, blue = np.sort(pixels.T, kind="stable")[:, -1 - _WHITE_RANK].tolist()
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
    gains = np.exp(np.array([[-_RED_PER_WARMTH * warmth], [0], [warmth]]) - log_white)
    return np.asarray(np.rint(np.interp(gains * _LINEAR[:256], _LINEAR, _CODES)), np.int32)


@lru_cache(8)
def _samples(rows: int, columns: int, is_upright: bool) -> tuple[np.ndarray, np.ndarray]:
    """Return the pixels that measure the white, and (side, strip, sample) those of the sides."""

    def spread(count: int, size: int, first: float = 0, last: float = 1) -> np.ndarray:
        return (size * (first + (last - first) * (np.arange(count) + 0.5) / count)).astype(np.int64)

    index, (across, along) = np.arange(rows * columns).reshape(rows, columns), _STRIP_GRID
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


@equation
def _hue(red: int, green: int, blue: int) -> int:
    most = max(red, green, blue)
    chroma = np.float32(max(most - min(red, green, blue), 1))
    sixths = np.float32(red - green) / chroma + 4
    sixths = np.float32(blue - red) / chroma + 2 if most == green else sixths
    sixths = np.float32(green - blue) / chroma + 6 if most == red else sixths
    hue = int(sixths * (HUES // 6) + 0.5)
    return hue - HUES if hue >= HUES else hue


@equation
def _balanced(pixels: Any, at: Any, table: Any, vividness: Any) -> tuple[int, int, int, int]:
    """Return red, green, blue and vividness."""
    red, green, blue = table[0, pixels[at, 0]], table[1, pixels[at, 1]], table[2, pixels[at, 2]]
    if pixels[at, 0] >= _CLIPPED:  # Or a yellow that warm light has clipped would turn green.
        red = max(red, green)
    most = max(red, green, blue)
    return red, green, blue, (most - min(red, green, blue)) * vividness[np.uint16(most)] >> 8


def _measure_sides(
    pixels: Any, table: Any, vividness: Any, samples: Any, second: Any, first: Any
) -> None:
    """Find the two most vivid samples near each hue, in each strip of each side."""
    bins = second.shape[1]
    for side in range(samples.shape[0]):
        for strip in range(samples.shape[1]):
            for at in samples[side, strip]:
                red, green, blue, vivid = _balanced(pixels, at, table, vividness)
                own = _hue(red, green, blue) // _BIN
                for near in (own - 1, own, own + 1 - bins):  # Negative indices wrap round.
                    cell = side, near, strip
                    second[cell] = max(second[cell], min(first[cell], vivid))
                    first[cell] = max(first[cell], vivid)


def _compare(pixels: Any, table: Any, vividness: Any, needed: Any, packed: Any) -> None:
    """Store each pixel's excess in a high byte and its hue in a low one, inside a border."""
    least, columns = min(needed), packed.shape[1] - 2
    for row in range(packed.shape[0] - 2):
        for column in range(columns):
            at = np.uint64(row * columns + column)
            red, green, blue, vivid = _balanced(pixels, at, table, vividness)
            if vivid > least:
                hue = _hue(red, green, blue)
                if vivid > needed[hue]:
                    packed[row + 1, column + 1] = (vivid - needed[hue]) << 8 | hue


def _clean(packed: Any, hue: Any, excess: Any) -> None:
    """Drop specks, and blur's halos and mixed hues. Fill holes. Take the best neighbour's hue."""
    for row in range(hue.shape[0]):
        for column in range(hue.shape[1]):
            best, count = np.int64(0), 0
            for down in range(3):
                for right in range(3):
                    other = packed[row + down, column + right]
                    best, count = max(best, np.int64(other)), count + (other > 0)
            own = packed[row + 1, column + 1]
            apart = abs(np.int16(own & 255) - np.int16(best & 255))
            is_alike = min(apart, HUES - apart) <= _MAX_APART
            is_edge = (count >= _MIN_AROUND) & (2 * own > best) & is_alike
            is_inside = (count >= _INSIDE_AROUND) & (is_alike | (own == 0))
            hue[row, column], excess[row, column] = best & 255, (best >> 8) * (is_edge | is_inside)


@cache
def _kernels() -> tuple[Any, Any, Any]:
    plane, packed = np.zeros((2, 3), np.uint8), np.zeros((2, 2), np.uint16)
    image, levels = (plane, _table(0, 0), _VIVIDNESS), np.zeros((2, 2, 2), np.int32)
    return (
        compiled(_measure_sides, *image, levels.astype(np.int64), levels, levels),
        compiled(_compare, *image, _VIVIDNESS, packed),
        compiled(_clean, packed, plane, plane),
    )
