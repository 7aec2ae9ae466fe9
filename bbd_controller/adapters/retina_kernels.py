"""The passes over a picture that the retina makes. Each picture is its square."""

from typing import Any

import numpy as np

from bbd_controller.core.sensor_settings import IMAGE_SIDE
from bbd_controller.kernels.compiler import equation

TO_LINEAR = ((np.arange(256) / 255) ** 2.2).astype(np.float32)
TINY = 1e-3  # Of white's light. It keeps black from dividing by zero.
_SURROUND_PX = 25  # A bright area as wide as this is a floor or a wall.
NEAR_PX, _NEXT_PX = 7, 3
# What touches the picture's edge is taken to go on beyond it, as a wall does.
BORDER_PX = _SURROUND_PX - 1
PADDED_PX = IMAGE_SIDE + 2 * BORDER_PX
# What is measured at each pixel. PEAK and NEXT are the most light nearby.
LIGHT, PEAK, CONTRAST, DEVIATION, SQUARE, SURROUND, NEXT = PLANES = range(7)
# Each is where a rate leaves zero, and where it is full.
_CONTRAST = 3.5, 5.0  # White over its surround. Shadows and joints are weaker.
_ABOVE_GRAIN = 1.0, 1.3  # White above the floor's median, over the same for the floor's own peaks.
_ABOVE_SPREAD = 2.2, 2.6  # The deviation of light over a pattern's size, over the floor's own.
_ABOVE_CONTRAST = 2.2, 2.7  # White over its surround, over the same for the floor's own peaks.
_WHITE_SHARE, _CLIPPED_SHARE = (0.25, 0.7), (0.8, 0.97)  # Of the way from surround to peak.
_CLIPPED, _OVEREXPOSED_BLACK = (0.9, 0.98), (0.045, 0.08)
_COVER = 0.04, 0.08  # White's share of a pattern's size around it. A speck or a glint has less.
_WHITE_RATE = 0.73  # Higher, and the anatomy's blob filter would answer blurred stripes.


@equation
def _ramp(value: Any, ends: tuple[float, float]) -> Any:
    share = (value - np.float32(ends[0])) / np.float32(ends[1] - ends[0])
    return min(max(share, np.float32(0)), np.float32(1))


@equation
def _dilate(levels: Any, side_px: int, scratch: Any) -> None:
    """Give each pixel of a flat, padded picture the most in the square that begins there.

    Each round doubles the square, so the cost grows only with the logarithm of its side.
    """
    done_px = 1
    while done_px < side_px:
        step = min(done_px, side_px - done_px)
        for source, target, shift in ((levels, scratch, step), (scratch, levels, step * PADDED_PX)):
            shifted = source[shift:]
            for at in range(len(shifted)):
                target[at] = max(source[at], shifted[at])
        done_px += step


@equation
def _copy(source: Any, target: Any, flipped_bits: int) -> None:
    for at in range(len(source)):
        target[at] = source[at] ^ flipped_bits


@equation
def _light(levels: Any, margin_px: int, light: Any) -> None:
    for row in range(IMAGE_SIDE):
        own = levels[(row + margin_px) * PADDED_PX + margin_px :]
        for column in range(IMAGE_SIDE):
            light[row, column] = TO_LINEAR[own[column]]


def measure(padded: Any, levels: Any, scratch: Any, planes: Any) -> bool:
    """Fill `planes` from flat, padded bytes, and overwrite those. Return if a rate may be on."""
    _copy(padded, levels, 255)  # Dilating the negative is eroding.
    _dilate(levels, _SURROUND_PX, scratch)
    _copy(levels, levels, 255)
    _dilate(levels, _SURROUND_PX, scratch)
    _light(levels, 0, planes[SURROUND])
    _light(padded, BORDER_PX, planes[LIGHT])
    _dilate(padded, _NEXT_PX, scratch)
    _light(padded, BORDER_PX - _NEXT_PX // 2, planes[NEXT])
    _dilate(padded, NEAR_PX - _NEXT_PX + 1, scratch)
    _light(padded, BORDER_PX - NEAR_PX // 2, planes[PEAK])
    has_contrast = False
    for row in range(IMAGE_SIDE):
        for column in range(IMAGE_SIDE):
            light, surround = planes[LIGHT, row, column], planes[SURROUND, row, column]
            contrast = planes[PEAK, row, column] / (surround + np.float32(TINY))
            planes[CONTRAST, row, column], planes[SQUARE, row, column] = contrast, light * light
            has_contrast |= contrast > np.float32(_CONTRAST[0])
    return has_contrast


def spread(mean: Any, mean_square: Any, deviation: Any) -> None:
    for row in range(IMAGE_SIDE):
        for column in range(IMAGE_SIDE):
            variance = mean_square[row, column] - mean[row, column] * mean[row, column]
            deviation[row, column] = np.sqrt(abs(variance))


@equation
def _whiteness(light: Any, surround: Any, peak: Any) -> Any:
    """Overexposed white spreads into black, so beside it only what is clipped too counts."""
    share = (light - surround) / (peak - surround + np.float32(TINY))
    usual, clipped = _ramp(share, _WHITE_SHARE), _ramp(share, _CLIPPED_SHARE)
    is_overexposed = _ramp(peak, _CLIPPED) * _ramp(surround, _OVEREXPOSED_BLACK)
    return usual + (clipped - usual) * is_overexposed


def find_white(planes: Any, deviation: Any, floor: tuple[float, ...], white: Any) -> None:
    """It is brighter and more varied than the floor's median, grain, contrast and deviation."""
    median, grain = np.float32(floor[0]), np.float32(floor[1])
    usual_contrast, usual_deviation = np.float32(floor[2]), np.float32(floor[3])
    for row in range(IMAGE_SIDE):
        for column in range(IMAGE_SIDE):
            own, contrast = planes[:, row, column], planes[CONTRAST, row, column]
            is_unlike = _ramp((own[NEXT] - median) / grain, _ABOVE_GRAIN)
            is_unlike *= _ramp(contrast / usual_contrast, _ABOVE_CONTRAST)
            is_unlike *= _ramp(deviation[row, column] / usual_deviation, _ABOVE_SPREAD)
            whiteness = _whiteness(own[LIGHT], own[SURROUND], own[PEAK])
            white[row, column] = whiteness * (_ramp(contrast, _CONTRAST) * is_unlike)


def to_rates(white: Any, cover: Any, peak: Any, least_white: float) -> None:
    for row in range(IMAGE_SIDE):
        for column in range(IMAGE_SIDE):
            pattern = white[row, column] * _ramp(cover[row, column], _COVER)
            level = min(peak[row, column] / np.float32(least_white), np.float32(1))
            white[row, column] = np.float32(_WHITE_RATE) * pattern * level
