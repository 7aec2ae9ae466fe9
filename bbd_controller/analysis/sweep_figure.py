"""The figure of a sweep."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure

from bbd_controller.plotting.drawing import COLOURS, save

_MAX_ERROR_BARS = 25  # More intervals than this are drawn as a band.


def _escape_maths(text: str) -> str:
    return text.replace("$", r"\$")


def _positions(axis: Axis, key: str, by_key: Mapping[str, Sequence[str]]) -> np.ndarray:
    """Label an axis and return its positions: monotonic numbers to scale, other values evenly."""
    labels = by_key[key]
    axis.set_label_text(key)
    with suppress(ValueError):
        numbers = np.array(labels, float)
        if (np.diff(numbers) > 0).all() or (np.diff(numbers) < 0).all():
            return numbers
    axis.set_ticks(range(len(labels)), [_escape_maths(label[-30:]) for label in labels])
    return np.arange(len(labels))


def draw_sweep(
    path: Path, title: str, labels: Mapping[str, Sequence[str]], measure: str, values: np.ndarray
) -> None:
    """`values` holds the means, the lows and the highs, each with a dimension for each key."""
    keys = list(labels)
    if len(keys) == 2 and len(labels[keys[0]]) <= len(COLOURS) < len(labels[keys[1]]):
        keys, values = keys[::-1], values.swapaxes(1, 2)
    is_map = len(keys) == 2 and len(labels[keys[1]]) > len(COLOURS)
    figure = Figure(figsize=(11 if is_map else 7.5, 4.4), layout="constrained")
    figure.suptitle(title)
    if is_map:
        maps = {measure: values[0], "width of its 95% interval": values[2] - values[1]}
        for axes, (name, cells) in zip(figure.subplots(1, 2), maps.items(), strict=True):
            x, y = _positions(axes.xaxis, keys[0], labels), _positions(axes.yaxis, keys[1], labels)
            colours = "viridis" if name == measure else "Greys"
            figure.colorbar(axes.pcolormesh(x, y, cells.T, cmap=colours), label=name)
    else:
        axes = figure.subplots()
        x = _positions(axes.xaxis, keys[0], labels)
        lines = np.moveaxis(values.reshape(3, len(x), -1), -1, 0)
        for i, (mean, low, high) in enumerate(lines):
            label = _escape_maths(labels[keys[-1]][i])
            if len(x) > _MAX_ERROR_BARS:
                axes.fill_between(x, low, high, color=COLOURS[i], alpha=0.2, linewidth=0)
                axes.plot(x, mean, color=COLOURS[i], label=label)
            else:
                errors = np.abs([mean - low, high - mean])
                axes.errorbar(x, mean, errors, color=COLOURS[i], marker="o", capsize=3, label=label)
        axes.set_ylabel(f"{measure}, with its 95% interval")
        if len(keys) == 2:
            axes.legend(title=keys[1], frameon=False, loc="center left", bbox_to_anchor=(1, 0.5))
    save(figure, path)
