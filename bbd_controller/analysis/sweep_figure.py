"""The figure of a sweep."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.plotting.drawing import (
    COLOURS,
    NotebookFigure,
    category_labels,
    despine,
    label_categories,
    literal,
)

_MAX_ERROR_BARS = 25  # More intervals than this are drawn as a band.
_CATEGORY_WIDTH = 0.5  # The part of a category's space over which its points are spread.


def _scale(labels: Sequence[str]) -> np.ndarray | None:
    """Return the labels as numbers, or None if they are categories."""
    with suppress(ValueError):
        numbers = np.array(labels, float)
        if np.isfinite(numbers).all() and len(set(numbers)) == len(numbers):
            return numbers
    return None


def draw_sweep(
    title: str, labels: Mapping[str, Sequence[str]], measure: str, values: np.ndarray
) -> Figure:
    """`values` holds the means, the lows and the highs, each with a dimension for each key."""
    keys, labels = list(labels), dict(labels)
    for dimension, key in enumerate(keys, 1):
        if (numbers := _scale(labels[key])) is not None:
            values = values.take(order := np.argsort(numbers), dimension)
            labels[key] = [labels[key][index] for index in order]
    if len(keys) == 2 and len(labels[keys[0]]) <= len(COLOURS) < len(labels[keys[1]]):
        keys, values = keys[::-1], values.swapaxes(1, 2)
    is_map = len(keys) == 2 and len(labels[keys[1]]) > len(COLOURS)
    figure = NotebookFigure(figsize=(11 if is_map else 7.5, 4.4), layout="constrained")
    figure.suptitle(literal(title))
    if is_map:
        _draw_maps(figure, keys, labels, measure, values)
    else:
        axes = figure.subplots()
        names = category_labels(labels[keys[1]]) if keys[1:] else [""]
        _draw_series(axes, labels[keys[0]], values.reshape(3, len(labels[keys[0]]), -1))
        axes.set(xlabel=keys[0], ylabel=literal(f"{measure}, with its 95% interval"))
        if keys[1:]:
            series = axes.containers or axes.lines
            place = {"loc": "center left", "bbox_to_anchor": (1, 0.5)}
            axes.legend(series, names, title=keys[1], frameon=False, **place)  # type: ignore[call-overload]
    despine(figure)
    return figure


def _draw_series(axes: Axes, labels: Sequence[str], values: np.ndarray) -> None:
    """Numbers are joined by lines. Categories are not: nothing lies between two names."""
    numbers, count = _scale(labels), values.shape[-1]
    if numbers is None:
        label_categories(axes, labels)
    for i, (mean, low, high) in enumerate(np.moveaxis(values, -1, 0)):
        offset = _CATEGORY_WIDTH * ((i + 0.5) / count - 0.5)
        x = np.arange(len(labels)) + offset if numbers is None else numbers
        if numbers is not None and len(x) > _MAX_ERROR_BARS:
            axes.fill_between(x, low, high, color=COLOURS[i], alpha=0.2, linewidth=0)
            axes.plot(x, mean, color=COLOURS[i])
        else:
            errors, style = np.abs([mean - low, high - mean]), "o" if numbers is None else "o-"
            axes.errorbar(x, mean, errors, fmt=style, color=COLOURS[i], capsize=3)


def _draw_maps(
    figure: Figure,
    keys: Sequence[str],
    labels: Mapping[str, Sequence[str]],
    measure: str,
    values: np.ndarray,
) -> None:
    maps = {measure: values[0], "width of its 95% interval": values[2] - values[1]}
    across, up = (labels[key] for key in keys)
    for axes, (name, cells) in zip(figure.subplots(1, 2), maps.items(), strict=True):
        if (x := _scale(across)) is None:
            x = np.arange(len(across))
            label_categories(axes, across)
        if (y := _scale(up)) is None:
            axes.set_yticks(y := np.arange(len(up)), category_labels(up))
        axes.set(xlabel=keys[0], ylabel=keys[1])
        colours = "viridis" if name == measure else "Greys"
        mesh = axes.pcolormesh(x, y, cells.T, cmap=colours, rasterized=True)
        figure.colorbar(mesh, label=literal(name))
