"""Draws the camera image and the brain's probes into one image, each probe by its plot kind."""

import colorsys
import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from bbd_controller.analysis import maps
from bbd_controller.analysis.samples import LARGEST
from bbd_controller.core.brain import HUE_AXIS, Plot
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.plotting.drawing import BLUE, COLOURS, broken_at_wraps
from bbd_controller.view.canvas import FAINT, INK
from bbd_controller.view.frames import TRACE_S, Frame, History
from bbd_controller.view.status import RED
from bbd_controller.view.svg_canvas import AnyCanvas
from bbd_controller.view.tuning import listed

WIDTH = 300
_GAP, _TITLE, _AXIS, _STRIP = 6, 16, 30, 6
_BACKGROUND, _RULE, _CROSS = "#EEEEEB", "#CCCCCC", "#FF3B30"
_SMOOTHED_SAMPLES = 9
_MAX_BARS = 16
_LEAST_TRACE_SPAN = 0.2  # So that a first small blip does not fill its plot.
_Box = tuple[float, float, float, float]  # Left, top, width and height.
_Span = tuple[float, float]
_Canvas = TypeVar("_Canvas", bound=AnyCanvas)
_HUES = np.array([[colorsys.hsv_to_rgb((n + 0.5) / 72, 0.9, 240) for n in range(72)]], np.uint8)


class _Tile(NamedTuple):
    title: str
    width: float
    height: float
    draw: Callable[[AnyCanvas, _Box], None]
    colour: str = INK
    is_lesioned: bool = False


def _tile_width(count: int) -> float:
    """Return the width of each of `count` tiles in a row."""
    return (WIDTH - _GAP * (count - 1)) / count


def _image_tile(
    title: str, rgb: np.ndarray, width: float, tallest: float, axes: tuple[str, ...] = ()
) -> _Tile:
    height = min(max(width * rgb.shape[0] / rgb.shape[1], 10), tallest)
    wide = min(width, max(height * rgb.shape[1] / rgb.shape[0], 10))
    beside, below = (
        (_STRIP + 1) * (axes[-2:-1] == (HUE_AXIS,)),
        (_STRIP + 1) * (axes[-1:] == (HUE_AXIS,)),
    )

    def draw(canvas: AnyCanvas, box: _Box) -> None:
        x, y, room = box[0], box[1], min(wide, width - beside)
        canvas.image(x + beside, y, room, height, rgb)
        if beside:
            canvas.image(x, y, _STRIP, height, _HUES.swapaxes(0, 1).copy())
        if below:
            canvas.image(x + beside, y + height + 1, room, _STRIP, _HUES)

    return _Tile(title, width, height + below, draw)


def _note(text: str, colour: str = FAINT) -> _Tile:
    return _Tile(text, WIDTH, -_GAP - 3, lambda *_: None, colour)


def _cross(canvas: AnyCanvas, box: _Box) -> None:
    """Mark what is lesioned."""
    x, y, w, h = box
    canvas.lines([[(x, y), (x + w, y + h)], [(x, y + h), (x + w, y)]], _CROSS, 2)


def _curve(canvas: AnyCanvas, x: np.ndarray, y: np.ndarray, colour: str) -> None:
    """Draw a line that breaks at NaN."""
    parts = np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(y)))
    paths = [part[~np.isnan(part[:, 1])] for part in parts if len(part) > 1]
    canvas.lines([path for path in paths if len(path)], colour, 1.2)


def _axes(canvas: AnyCanvas, box: _Box, span: _Span) -> Callable[[np.ndarray], np.ndarray]:
    """Draw a plot's background and scale. Return a function from values to canvas heights."""
    (x, y, w, h), (low, high) = box, span
    canvas.hull([(x + _AXIS, y), (x + w, y), (x + w, y + h), (x + _AXIS, y + h)], _BACKGROUND)
    for value, at in ((high, y + 7), (low, y + h)):
        digits = f"{value:.2g}" if abs(value) < 10 else f"{value:.3g}"
        size, digits = 9 if len(digits) < 6 else 6.5, digits.replace("-", "\N{MINUS SIGN}")
        canvas.text(x + _AXIS - 2, at, digits, size, FAINT, align=1)

    def height(values: np.ndarray) -> np.ndarray:
        return np.asarray(y + h - 1 - (h - 2) * (np.clip(values, low, high) - low) / (high - low))

    if low < 0 < high:
        _curve(canvas, np.array([x + _AXIS, x + w]), height(np.zeros(2)), _RULE)
    return height


def _draw_phases(
    plot: Plot, phases_rad: np.ndarray, lesioned: list[str], canvas: AnyCanvas, box: _Box
) -> None:
    x, y, w, h = box

    def at(points: np.ndarray) -> np.ndarray:
        return np.column_stack([x + w / 2 + radius * points.real, y + h / 2 - radius * points.imag])

    radius, is_few = h / 2 - 8, len(phases_rad) <= 2 * len(COLOURS)
    canvas.lines([at(np.exp(1j * np.linspace(0, math.tau, 60)))], _RULE)
    (known,) = np.nonzero(np.isfinite(phases_rad))
    points = np.exp(1j * phases_rad[known])
    if len(known):
        canvas.lines([at(np.array([0, points.mean()]))], INK, 1.5)
    if is_few:  # One ring per oscillator, so that synchronized ones do not hide each other.
        points = points * (1 - known * min(0.17, 0.6 / len(phases_rad)))
    for unit, (left, top) in zip(known[:1000].tolist(), at(points).tolist(), strict=False):
        colour = COLOURS[unit % len(COLOURS)] if is_few else BLUE
        canvas.dot(left, top, 7 if is_few else 2, colour)
        if is_few:
            canvas.text(left + 0.5, top + 3, str(unit + plot.first), 9, "white", align=0.5)
        if "{}" in plot.part and plot.part.format(unit + plot.first) in lesioned:
            _cross(canvas, (left - 8, top - 8, 16, 16))


class Panels:
    def __init__(self, plots: tuple[Plot, ...], history: History) -> None:
        self._plots, self.history = plots, history
        self._seen: dict[Plot, _Span] = {}
        self._lesioned: list[str] = []

    def draw(self, frame: Frame, make_canvas: Callable[[float, float], _Canvas]) -> _Canvas:
        has_parts = any(plot.part for plot in self._plots)
        self._lesioned = listed(frame.tuning.get("lesion", "")) if has_parts else []
        spots, x, y, bottom = [], 0.0, 0.0, 0.0
        for tile in self._tiles(frame):
            if x + tile.width > WIDTH + 0.5:
                x, y = 0.0, bottom
            spots.append((tile, x, y + _TITLE))
            x, bottom = x + tile.width + _GAP, max(bottom, y + _TITLE + tile.height + _GAP)
        canvas = make_canvas(WIDTH, bottom + _GAP if spots else 1)
        for tile, x, y in spots:
            size = min(10, max(7, 1.7 * tile.width / max(len(tile.title), 1)))
            canvas.text(x, y - 4, tile.title, size, RED if tile.is_lesioned else tile.colour)
            tile.draw(canvas, box := (x, y, tile.width, tile.height))
            if tile.is_lesioned:
                _cross(canvas, box)
        return canvas

    def _tiles(self, frame: Frame) -> Iterator[_Tile]:
        probes = frame.probes
        plots = [p for p in self._plots if probes.keys() >= {p.probe, p.brightness or p.probe}]
        if self._lesioned:
            yield _note(f"Lesioned: {', '.join(self._lesioned)}", RED)
        if (image := frame.readings.get(IMAGE_TOPIC)) is not None:
            yield _image_tile("what the camera sees", image, WIDTH, 110)
        flat = [p for p in plots if p.kind != "trace" and not maps.is_curve(p, probes)]
        count = sum(probes[plot.probe].ndim == 2 for plot in flat)
        across = 2 if count <= 4 else 3 if count <= 9 else 5
        traces = sum(plot.kind == "trace" for plot in plots)
        is_crowded = traces + math.ceil(len(flat) / across) > 6
        for plot in plots:
            values = probes[plot.probe]
            if plot in flat:
                rgb = maps.coloured(plot, probes, self._span(plot, maps.shown(plot, probes)))
                width = _tile_width(across) if values.ndim == 2 else WIDTH
                axes = plot.axes if values.ndim == 2 else ()
                tile = _image_tile(plot.label, rgb, width, min(width, 120), axes)
            elif plot.kind == "trace":
                draw = partial(self._draw_trace, plot, frame.time_s, values.size)
                is_small = is_crowded and not plot.lines
                tile = _Tile(plot.label, _tile_width(1 + is_small), 36 if is_small else 56, draw)
            elif plot.kind == "phases":
                draw = partial(_draw_phases, plot, values.ravel(), self._lesioned)
                tile = _Tile(plot.label, WIDTH, 120, draw)
            else:
                tile = _Tile(plot.label, WIDTH, 48, partial(self._draw_curve, plot, values.ravel()))
            yield tile._replace(is_lesioned=plot.part in self._lesioned)
        if any(plot.kind == "map" for plot in flat):
            yield _note("In maps, purple is low and yellow is high.")
        if any(plot.kind == "phase_map" for plot in flat):
            yield _note("In maps on black, the same hue is the same phase.")
        if traces:
            yield _note(f"Traces show the last {TRACE_S:g} s.")

    def _span(self, plot: Plot, values: np.ndarray) -> _Span:
        """Return the declared range, or one that only widens from 0, so that a scale is steady."""
        if plot.span or plot.is_angle:
            return plot.span or (-math.pi, math.pi)
        if (finite := values[np.abs(values) < LARGEST]).size:
            low, high = self._seen.get(plot, (0, 0))
            self._seen[plot] = min(low, finite.min()), max(high, finite.max())
        low, high = maps.span_of(np.array(self._seen.get(plot, ())))
        return low, max(high, low + _LEAST_TRACE_SPAN * (plot.kind == "trace"))

    def _draw_curve(self, plot: Plot, values: np.ndarray, canvas: AnyCanvas, box: _Box) -> None:
        x, y, w, h = box
        if plot.axes == (HUE_AXIS,):
            h -= _STRIP
            canvas.image(x + _AXIS, y + h, w - _AXIS, _STRIP, _HUES)
        height = _axes(canvas, (x, y, w, h), self._span(plot, values))
        step = (w - _AXIS) / len(values)
        middles, tops = x + _AXIS + step * (np.arange(len(values)) + 0.5), height(values)
        if len(values) > _MAX_BARS:
            _curve(canvas, middles, tops, BLUE)
            return
        for unit, middle in enumerate(middles if "{}" in plot.part else (), plot.first):
            canvas.text(middle, y + h + 8, str(unit), 8, FAINT, align=0.5)
            if plot.part.format(unit) in self._lesioned:
                _cross(canvas, (middle - 6, y + h - 14, 12, 12))
        foot = height(np.zeros(1)).item()
        for middle, top in zip(middles[np.isfinite(tops)], tops[np.isfinite(tops)], strict=True):
            sides = middle - 0.38 * step, middle + 0.38 * step
            canvas.hull([(side, end) for side in sides for end in (foot, top)], BLUE)

    def _draw_trace(
        self, plot: Plot, now_s: float, count: int, canvas: AnyCanvas, box: _Box
    ) -> None:
        x, y, w, _ = box
        times_s, values = self.history.trace(plot.probe, now_s)
        values = values[:, :count]
        if plot.is_noisy and len(values):
            padded = np.pad(values, ((_SMOOTHED_SAMPLES - 1, 0), (0, 0)), "edge")
            values = np.lib.stride_tricks.sliding_window_view(padded, _SMOOTHED_SAMPLES, 0).mean(-1)
        if plot.is_angle:
            values = broken_at_wraps(values)
        height = _axes(canvas, box, self._span(plot, values))
        lefts, right = x + w - (w - _AXIS) * (now_s - times_s) / TRACE_S, x + w
        for line, colour in reversed(list(enumerate(COLOURS[: values.shape[1]]))):
            _curve(canvas, lefts, height(values[:, line]), colour)
            if plot.lines:
                name = plot.lines.format(line + plot.first)
                if line and "$" not in name:  # Shorten the legend to "unit 1 2 3".
                    name = name.rpartition(" ")[2]
                right -= canvas.text(right, y - 4, name, 9, colour, align=1) + 3
