"""The figures of an evolution and of a study."""

import textwrap
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bbd_controller.core.confidence import student_half_width
from bbd_controller.plotting.drawing import (
    BLUE,
    COLOURS,
    GREY,
    RED,
    NotebookFigure,
    despine,
    label_categories,
    legend_above,
    literal,
)

_MAX_RUNS_DRAWN = 60  # With more, only each condition's mean and interval are.
_LEGEND_ROWS = 16


class Group(NamedTuple):
    """The runs of one condition."""

    label: str
    curves: np.ndarray  # Validation fitness, as (runs, generations).
    scores: Mapping[str, np.ndarray]  # Each run's.
    estimates: Mapping[str, Sequence[float]]  # Their mean, low and high.


def _generations(axes: Axes) -> None:
    axes.set_xlabel("generation")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def draw_evolution(title: str, history: Mapping[str, np.ndarray]) -> Figure:
    figure = NotebookFigure(figsize=(7.5, 4.4), layout="constrained")
    figure.suptitle(literal(textwrap.fill(title, 95, max_lines=3)), fontsize=9)
    axes, x = figure.subplots(), history["generation"]
    for name, label, colour, width in (
        ("median_fitness", "population median", GREY, 0.8),
        ("best_fitness", "population best", BLUE, 0.8),
        ("validation_fitness", "kept brain, on validation trials", RED, 2),
    ):
        marker = "o" if len(x) == 1 else ""
        axes.plot(x, history[name], color=colour, linewidth=width, marker=marker, label=label)
    axes.set_ylabel("fitness")
    _generations(axes)
    legend_above(axes)
    despine(figure)
    return figure


def draw_study(title: str, keys: str, groups: Sequence[Group]) -> Figure:
    """`keys` names the settings that the groups' labels give values of."""
    measures, count = list(groups[0].scores), len(groups)
    colours: Any = COLOURS if count <= len(COLOURS) else colormaps["turbo"].resampled(count).colors  # type: ignore[attr-defined]
    legend_columns = -(-count // _LEGEND_ROWS) * bool(keys)
    widths = [5.0, *[min(1.5 + 0.6 * count, 7.0)] * len(measures)]
    figure = NotebookFigure((sum(widths) + 1.5 * legend_columns, 4.4), layout="constrained")
    figure.suptitle(literal(title))
    curves, *panels = figure.subplots(1, len(widths), width_ratios=widths, squeeze=False)[0]
    shows_runs = sum(len(group.curves) for group in groups) <= _MAX_RUNS_DRAWN
    for place, (group, colour) in enumerate(zip(groups, colours, strict=False)):
        _draw_curves(curves, group, colour, shows_runs)
        for axes, name in zip(panels, measures, strict=True):
            _draw_scores(axes, place, group.scores[name], group.estimates[name], colour)
    curves.set_ylabel("validation fitness of the kept brain")
    curves.set_title("Mean, with its 95% interval across seeds", fontsize=10)
    _generations(curves)
    for axes, name in zip(panels, measures, strict=True):
        label_categories(axes, [group.label for group in groups])
        axes.set(xlabel=literal(keys), ylabel=literal(name))
        axes.tick_params(bottom=bool(keys))
        axes.set_title("Held out", fontsize=10)
    if keys:
        lines = [line for line in curves.lines if line.get_gid() == "mean"]
        labels, title = [literal(group.label) for group in groups], keys.replace(", ", ",\n")
        style = {"frameon": False, "loc": "outside right center", "ncols": legend_columns}
        figure.legend(lines, labels, title=literal(title), **style)  # type: ignore[call-overload]
    despine(figure)
    return figure


def _draw_curves(axes: Axes, group: Group, colour: Any, shows_runs: bool) -> None:
    runs, generations = group.curves.shape
    x, mean = np.arange(1, generations + 1), group.curves.mean(axis=0)
    if runs > 1:
        half = student_half_width(group.curves.var(axis=0, ddof=1) / runs, runs - 1)
        axes.fill_between(x, mean - half, mean + half, color=colour, alpha=0.15, linewidth=0)
        if shows_runs:
            axes.plot(x, group.curves.T, color=colour, linewidth=0.5, alpha=0.4)
    marker = "o" if generations == 1 else ""
    axes.plot(x, mean, color=colour, linewidth=2, marker=marker, zorder=3, gid="mean")


def _draw_scores(
    axes: Axes, place: int, values: np.ndarray, estimate: Sequence[float], colour: Any
) -> None:
    """Draw a dot for each run, and beside them their mean and its interval."""
    mean, low, high = estimate
    x = place + np.linspace(-0.3, -0.05, len(values))
    axes.plot(x, values, "o", color=colour, markersize=3.5, alpha=0.55, markeredgewidth=0)
    errors = np.abs([[mean - low], [high - mean]])
    axes.errorbar(place + 0.12, mean, errors, color=colour, marker="o", capsize=3)
