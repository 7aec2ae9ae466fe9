"""Draws a camera's picture beside the channel that an adapter makes of it, whatever its shape."""

import math
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from bbd_controller.core.brain import Channel
from bbd_controller.plotting import drawing

_MAX_MAPS, _MAX_BARS, _MAX_TICKS = 12, 32, 12
_LEAST_IMAGE_SIDE = 8  # A map with a shorter side is a table, and its cells need not be square.
_Dimension = str | Sequence[str]  # Its name, or the names of its entries.


class BrainInput(NamedTuple):
    channel: Channel
    values: np.ndarray
    dimensions: Sequence[_Dimension]  # An adapter's `axes`; ignored unless there is one for each.


def draw(path: Path, title: str, image: np.ndarray, caption: str, seen: BrainInput | None) -> None:
    with rc_context({"text.parse_math": False, "axes.titlesize": 10}):  # Titles hold file names.
        figure = Figure((11.5 if seen else 6.5, 4.8), layout="constrained")
        figure.suptitle(title, wrap=True)
        left, *right = figure.subfigures(1, 2 if seen else 1, squeeze=False).ravel()
        left.suptitle(caption, fontsize=10, wrap=True)
        left.subplots().imshow(image, cmap="gray", vmin=0, vmax=255, interpolation="nearest")
        if seen:
            _draw_input(right[0], seen)
        drawing.save(figure, path)


def _draw_input(figure: Any, seen: BrainInput) -> None:
    channel, values = seen.channel, np.atleast_1d(seen.values)
    dimensions = list(seen.dimensions) if len(seen.dimensions) == values.ndim else []
    dimensions = dimensions or [""] * values.ndim
    if values.ndim == 3 and values.shape[2] < _LEAST_IMAGE_SIDE <= min(values.shape[:2]):
        values, dimensions = np.moveaxis(values, 2, 0), [dimensions[2], *dimensions[:2]]
    finite = values[np.isfinite(values)]
    # The scale spans at least 0 to 1, so that faint noise is not drawn like an object.
    high = max(1.0, float(np.abs(finite).max(initial=0)))
    span = -high if finite.min(initial=0) < 0 else 0.0, high
    unit = "" if channel.unit == "1" else channel.unit
    title = f"The brain's input: {channel.name}, {' by '.join(map(str, channel.shape)) or 1}"
    if values.ndim == 1:
        _draw_vector(figure.subplots(), values, dimensions[0], span, unit)
    else:
        _draw_maps(figure, values, dimensions, span, unit)
        title += f"; the first {_MAX_MAPS} maps" * (math.prod(values.shape[:-2]) > _MAX_MAPS)
    figure.suptitle(title, fontsize=10)


def _draw_vector(
    axes: Any, values: np.ndarray, dimension: _Dimension, span: tuple[float, float], unit: str
) -> None:
    if len(values) > _MAX_BARS:
        axes.plot(values, color=drawing.BLUE)
    else:
        bars = axes.bar(range(len(values)), values, color=drawing.BLUE)
        if len(values) <= _MAX_TICKS:
            axes.bar_label(bars, fmt="%.2f")
    axes.set(ylim=1.08 * np.array(span), ylabel=unit)
    _label(axes.xaxis, dimension, len(values))


def _draw_maps(
    figure: Any,
    values: np.ndarray,
    dimensions: Sequence[_Dimension],
    span: tuple[float, float],
    unit: str,
) -> None:
    """Draw the last two dimensions as a map, for each index of the others."""
    indices, (rows, columns) = (
        [*islice(np.ndindex(values.shape[:-2]), _MAX_MAPS)],
        values.shape[-2:],
    )
    is_image = min(rows, columns) >= _LEAST_IMAGE_SIDE
    shape = rows / columns if is_image else 2
    across = min(len(indices), max(1, round(math.sqrt(len(indices) * shape) + 0.25)))
    grid = figure.subplots(-(-len(indices) // across), across, squeeze=False).ravel()
    colours = "RdBu_r" if span[0] else "gray" if values.ndim == 2 and is_image else "viridis"
    style = {"cmap": colours, "aspect": "equal" if is_image else "auto"}
    for axes, index in zip(grid, indices, strict=False):
        drawn = axes.imshow(values[index], clim=span, interpolation="nearest", **style)
        axes.set_title(", ".join(map(_entry_name, dimensions, index)))
        _label(axes.yaxis, dimensions[-2], rows)
        _label(axes.xaxis, dimensions[-1], columns)
        axes.label_outer()
    for axes in grid[len(indices) :]:
        axes.set_axis_off()
    figure.colorbar(drawn, ax=list(grid), label=unit, shrink=0.7)


def _entry_name(dimension: _Dimension, index: int) -> str:
    if isinstance(dimension, str):
        return f"{dimension or 'map'} {index}"
    return dimension[index] if index < len(dimension) else str(index)


def _label(axis: Any, dimension: _Dimension, count: int) -> None:
    if isinstance(dimension, str):
        axis.set_label_text(dimension)
        axis.get_major_locator().set_params(integer=True, min_n_ticks=1)
    else:
        ticks = range(0, count, -(-count // _MAX_TICKS))
        axis.set_ticks(ticks, [_entry_name(dimension, index) for index in ticks])
