"""The passes over a picture that `surroundings` makes.

Table look-ups have loops of their own, so that the compiler can vectorise the arithmetic.
"""

from typing import Any

import numpy as np

from bbd_controller.kernels.compiler import equation

HUES = 180  # Of 2 degrees each, from red.
# A Gaussian of 0.55 pixels, in 256ths. It nearly halves the noise, and leaves an object of three
# pixels its colour.
_BLUR_MIDDLE, _BLUR_SIDE = 186, 35
_WHITE_RANK = 12  # A channel's white is what so many samples exceed.
CODE_BITS = 10  # Balancing may go beyond 255, and clipping would change hues.
IS_CLIPPED = 1 << 3 * CODE_BITS  # Follows the balanced red, green and blue of a pixel.
_CODE = 2**CODE_BITS - 1

_BIN = 3  # Hues that are pooled in measuring the surroundings.
_BINS = HUES // _BIN
_BINS_DEG = 2 * np.arange(1, HUES, _BIN)
_APART_DEG = np.abs((2 * np.arange(HUES) - _BINS_DEG[:, None] + 180) % 360 - 180)
# How much more vivid than each bin of the surroundings a pixel of each hue has to be.
MARGINS = np.rint(255 * (0.1 - 0.03 * np.maximum(_APART_DEG - 6, 0))).astype(np.int16)
_MOST_MARGIN = int(MARGINS.max())
# A colour of the surroundings is in all but this many strips. Near objects hide more from a robot.
_MISSING_STRIPS, _MISSING_UPRIGHT = 3, 5
# A colour that is in this many strips at the top too is of something very near, if it is more
# vivid than these. Wood may well be on both the floor and the walls.
_FILLING_STRIPS, _FILLING_LEVEL = 3, 140
_FILLING_LEVELS = np.where((_BINS_DEG > 10) & (_BINS_DEG < 45), 255, _FILLING_LEVEL)
# Of the nine pixels around one, so many stand out unless it is a speck, and inside an object.
_MIN_AROUND, _INSIDE_AROUND = 4, 8
_MAX_APART = 8  # Hues between a pixel and its most vivid neighbour, within an object.


@equation
def _mirrored(index: int, size: int) -> int:
    return max(min(abs(index), 2 * size - 2 - index, size - 1), 0)


@equation
def _differs(first: Any, second: Any) -> bool:
    bits = np.uint8(0)
    for at in range(len(first)):
        bits = np.uint8(bits | first[at] ^ second[at])
    return bool(bits)


@equation
def _take_changes(image: Any, seen: Any) -> tuple[int, int]:
    """Make `seen` equal to `image`. Return the range of rows whose blur this changes."""
    top, bottom = 0, len(image)
    while top < bottom and not _differs(image[top], seen[top]):
        top += 1
    while top < bottom and not _differs(image[bottom - 1], seen[bottom - 1]):
        bottom -= 1
    for row in range(top, bottom):
        for at in range(image.shape[1]):
            seen[row, at] = image[row, at]
    return (max(top - 1, 0), min(bottom + 1, len(image))) if top < bottom else (0, 0)


@equation
def _blur(image: Any, top: int, bottom: int, line: Any, blurred: Any) -> None:
    rows, width = image.shape
    left, right = 3 * _mirrored(-1, width // 3), 3 * _mirrored(width // 3, width // 3)
    for row in range(max(top, 0), bottom):
        above, below = image[_mirrored(row - 1, rows)], image[_mirrored(row + 1, rows)]
        for at in range(width):
            line[at + 3] = _BLUR_SIDE * (above[at] + below[at]) + _BLUR_MIDDLE * image[row, at]
        for channel in range(3):
            line[channel] = line[3 + left + channel]
            line[3 + width + channel] = line[3 + right + channel]
        for at in range(width):
            total = _BLUR_SIDE * (line[at] + line[at + 6]) + _BLUR_MIDDLE * line[at + 3]
            blurred[row, at] = np.uint32(total + 2**15) >> 16


@equation
def _white(counts: Any) -> int:
    level, above = 255, counts[255]
    while above <= _WHITE_RANK:
        level -= 1
        above += counts[level]
    return level


def survey(
    image: Any, seen: Any, line: Any, blurred: Any, pixels: Any, samples: Any, counts: Any
) -> tuple[tuple[int, int], tuple[int, int, int]]:
    """Blur the rows that differ from `seen`. Return their range, and the white of each channel.

    Pictures are (rows, 3 columns), and `pixels` is `blurred` as (pixels, 3). `line`, which is a
    pixel wider at each end, and the (3, 256) `counts` are scratch.
    """
    top, bottom = _take_changes(image, seen)
    _blur(image, top, bottom, line, blurred)
    counts[:] = 0
    for at in samples:
        for channel in range(3):
            counts[channel, pixels[at, channel]] += 1
    return (top, bottom), (_white(counts[0]), _white(counts[1]), _white(counts[2]))


@equation
def _hue(red: Any, green: Any, blue: Any, most: Any, chroma: Any) -> Any:
    lead, sixths = (blue - red, 2.0) if most == green else (red - green, 4.0)
    lead, sixths = (green - blue, 6.0) if most == red else (lead, sixths)
    hue = np.int32((lead / max(chroma, np.float32(1)) + sixths) * (HUES // 6) + 0.5)
    return np.int32(hue - HUES) if hue >= HUES else hue


@equation
def _vividness(most: Any, chroma: Any) -> Any:
    """Saturation, of 255, reduced in the dark, where noise and brown would pass for colours."""
    fade = min(max(most - np.float32(30), np.float32(0)), np.float32(60))
    gain = np.float32(256 * 375 / 60) * fade if most < 255 else np.float32(256 * 255)
    gain /= most + np.float32(120) if most < 255 else most
    return np.int32(chroma * np.float32(np.int32(gain))) >> 8


@equation
def _code(packed: Any, channel: int) -> Any:
    return np.float32(np.int32(packed >> channel * CODE_BITS & _CODE))


@equation
def highest(levels: Any) -> Any:
    most = np.uint8(0)
    for at in range(len(levels)):
        most = max(most, levels[at])
    return most


@equation
def _vividness_bound(levels: Any, table: Any) -> float:
    """No pixel of a row is more vivid than one made of its darkest and its brightest level."""
    darkest, brightest = np.uint8(255), np.uint8(0)
    for at in range(len(levels)):
        darkest, brightest = min(darkest, levels[at]), max(brightest, levels[at])
    low, high = np.float32(_CODE), np.float32(0)
    for channel in range(3):
        low = min(low, _code(table[channel, darkest], channel))
        high = max(high, _code(table[channel, brightest], channel))
    return float((high - low) * 375 / (low + 120))


def describe(
    image: Any, top: int, bottom: int, table: Any, least: int, line: Any, planes: Any, peaks: Any
) -> None:
    """Balance those rows by `table`. Find each pixel's hue and vividness, and each row's peak.

    A row gets zeros if it is so far below `least` that it can neither stand out nor hide anything.
    """
    reds, greens, blues = table[0], table[1], table[2]
    hue, vivid = planes[0], planes[1]
    for row in range(max(top, 0), bottom):
        if _vividness_bound(image[row], table) < min(least - _MOST_MARGIN, _FILLING_LEVEL):
            hue[row], vivid[row], peaks[row] = 0, 0, 0
            continue
        for column in range(len(line)):
            red, green = reds[image[row, 3 * column]], greens[image[row, 3 * column + 1]]
            line[column] = red | green | blues[image[row, 3 * column + 2]]
        for column in range(len(line)):
            packed = line[column]
            red, green, blue = _code(packed, 0), _code(packed, 1), _code(packed, 2)
            if packed & IS_CLIPPED:  # Or a yellow that warm light has clipped would turn green.
                red = max(red, green)
            most = max(red, green, blue)
            chroma = most - min(red, green, blue)
            hue[row, column] = _hue(red, green, blue, most, chroma)
            vivid[row, column] = _vividness(most, chroma)
        peaks[row] = highest(vivid[row])


@equation
def _measure_side(hue: Any, vivid: Any, samples: Any, best: Any, levels: Any) -> None:
    """Give each bin the second most vivid sample near it in each strip, sorted by strip."""
    first, second = best[0], best[1]  # With a bin more at each end, since hues wrap round.
    width, top = len(first) - 2, len(samples)  # The strips that have no colour stay at the front.
    for strip in range(len(samples)):
        first[:], second[:] = 0, 0
        for at in samples[strip]:
            if vivid[at]:
                own = np.uint8(hue[at] // _BIN + 1)
                second[own] = max(second[own], min(first[own], vivid[at]))
                first[own] = max(first[own], vivid[at])
        if not highest(first):
            continue
        first[0], second[0], top = first[_BINS], second[_BINS], top - 1
        first[_BINS + 1], second[_BINS + 1] = first[1], second[1]
        for n in range(width):
            low, high = min(first[n], first[n + 1]), max(first[n], first[n + 1])
            middle = max(low, min(high, first[n + 2]))
            levels[top, n] = max(middle, second[n], second[n + 1], second[n + 2])
        for place in range(top + 1, len(samples)):
            lower, upper = levels[place - 1], levels[place]
            for n in range(width):
                lower[n], upper[n] = min(lower[n], upper[n]), max(lower[n], upper[n])


def measure_sides(
    flat: Any, samples: Any, is_upright: bool, least: int, levels: Any, margins: Any, needed: Any
) -> None:
    """Find the vividness that each hue needs: above `least`, and above that of the sides.

    `flat` has the hues and the vividness. `levels` is scratch: (side, strip, bin), with one side
    and two bins to spare.
    """
    sides, missing = len(samples), _MISSING_UPRIGHT if is_upright else _MISSING_STRIPS
    levels[:], needed[:] = 0, least
    for side in range(sides):
        _measure_side(flat[0], flat[1], samples[side], levels[sides], levels[side])
    for n in range(_BINS):
        level = 0
        for side in range(sides):
            level = max(level, levels[side, missing, n])
        if is_upright and levels[0, -_FILLING_STRIPS, n] > _FILLING_LEVELS[n]:
            level = min(level, _FILLING_LEVELS[n])
        # Most bins are below `least`, even at their own hue.
        for each in range(len(needed) if level + _MOST_MARGIN > least else 0):
            needed[each] = max(needed[each], np.int16(level + margins[n, each]))


@equation
def _compare(hue: Any, vivid: Any, needed: Any, packed: Any) -> bool:
    """Store a row's excess in high bytes and its hue in low ones. Return whether it has any."""
    for column in range(len(vivid)):
        packed[column + 1] = needed[hue[column]]
    found = np.uint16(0)
    for column in range(len(vivid)):
        excess = np.int16(vivid[column] - np.int16(packed[column + 1]))
        packed[column + 1] = own = np.uint16(excess << 8 | hue[column] if excess > 0 else 0)
        found = max(found, own)
    return bool(found)


@equation
def _clean(packed: Any, hue: Any, excess: Any) -> None:
    """Drop specks, and blur's halos and mixed hues. Fill holes. Take the best neighbour's hue."""
    for column in range(len(hue)):
        best, count = np.uint16(0), np.uint16(0)
        for down in range(3):
            for right in range(3):
                other = packed[down, column + right]
                best, count = max(best, other), np.uint16(count + (other > 0))
        own = packed[1, column + 1]
        apart = np.int16(abs(np.int16(np.int16(own & 255) - np.int16(best & 255))))
        is_alike = (apart <= _MAX_APART) | (apart >= HUES - _MAX_APART)
        is_edge = (count >= _MIN_AROUND) & (own > np.uint16(best >> 1)) & is_alike
        is_inside = (count >= _INSIDE_AROUND) & (is_alike | (own == 0))
        hue[column], excess[column] = best & 255, (best >> 8) * (is_edge | is_inside)


def keep_outstanding(planes: Any, peaks: Any, needed: Any, packed: Any, found: Any) -> None:
    """Give the zeros of `found` hues and their excess over `needed`.

    `packed` is scratch, with a border of a pixel. It is zeros before and after.
    """
    least, latest, rows = min(needed), -3, len(peaks)  # The latest row that has any excess.
    for row in range(rows + 1):
        is_vivid = row < rows and peaks[row] > least
        if is_vivid and _compare(planes[0, row], planes[1, row], needed, packed[row + 1]):
            latest = row
        if row and latest >= row - 2:
            _clean(packed[row - 1 :], found[0, row - 1], found[1, row - 1])
    for row in range(rows):
        if peaks[row] > least:
            packed[row + 1] = 0


def find_patches(hue: Any, excess: Any, is_wanted: Any, queue: Any, found: Any) -> int:
    """Give `found` a row for each patch: its area, sums of x and y, and size. Return how many.

    It clears their `excess`. `queue` is scratch, with a row for each pixel.
    """
    (rows, columns), count = hue.shape, 0
    for row in range(rows):
        for column in range(columns if highest(excess[row]) else 0):
            if not (excess[row, column] and is_wanted[hue[row, column]]):
                continue
            excess[row, column], queue[0, 0], queue[0, 1] = 0, column, row
            area, done, sum_x, sum_y, left, right, bottom = 1, 0, 0, 0, column, column, row
            while done < area:
                x, y, done = queue[done, 0], queue[done, 1], done + 1
                sum_x, sum_y = sum_x + x, sum_y + y
                left, right, bottom = min(left, x), max(right, x), max(bottom, y)
                for near_y in range(max(y - 1, 0), min(y + 2, rows)):
                    for near_x in range(max(x - 1, 0), min(x + 2, columns)):
                        if excess[near_y, near_x] and is_wanted[hue[near_y, near_x]]:
                            excess[near_y, near_x], queue[area, 0], queue[area, 1] = (
                                0,
                                near_x,
                                near_y,
                            )
                            area += 1
            for at, value in enumerate((area, sum_x, sum_y, right + 1 - left, bottom + 1 - row)):
                found[count, at] = value
            count += 1
    return count
