"""Report figures of the brain's state and of tick timing."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.analysis import figures, maps
from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, draw_line, drawn, stacked
from bbd_controller.analysis.series import Fields
from bbd_controller.core.brain import Plot, Signals
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREY, RED

Snapshots = list[tuple[float, Signals]]
SMOOTHING_S = 1.0
_COLUMNS, _ROWS = 5, 8  # The most maps in one figure.


def _smoothed(time_s: np.ndarray, values: np.ndarray) -> np.ndarray:
    step_s = np.median(np.diff(time_s)) if len(time_s) > 1 else 0
    samples = int(np.clip(SMOOTHING_S / step_s, 1, len(values))) if step_s > 0 else 1
    window = np.hanning(samples + 2)[1:-1]
    known = np.isfinite(values)
    total, count = (np.convolve(x, window, "same") for x in (np.where(known, values, 0), known))
    return np.where(known, total / np.maximum(count, 1e-9), np.nan)


def _draw_probe(axes: Axes, plot: Plot, ticks: Fields) -> None:
    time_s, values = ticks["time_s"], ticks[plot.probe].reshape(len(ticks["time_s"]), -1)
    is_continuous = np.isfinite(ticks["interval_s"])
    for i, line in enumerate(values.T[: len(COLOURS)]):
        line = np.where(is_continuous, line, np.nan)  # No line across a gap or a hold.
        line = _smoothed(time_s, line) if plot.is_noisy else line
        line = drawing.broken_at_wraps(line) if plot.is_angle else line
        label = plot.lines.format(i + plot.first)
        draw_line(axes, time_s, line, color=COLOURS[i], label=label, zorder=3 - i / 10)
    axes.set_ylabel(plot.label.replace(" (", "\n("))
    drawing.legend_above(axes)


def _draw_curves(axes: Axes, plot: Plot, snapshots: Snapshots) -> None:
    """Draw a 1-D map, or phases relative to their mean, as a heat map over time."""
    values = np.array([probes[plot.probe].ravel() for _, probes in snapshots], float).T
    low, high = plot.span or maps.span_of(values)
    if is_phases := plot.kind == "phases":
        points = np.exp(1j * values)
        values, low, high = np.angle(points * points.sum(axis=0).conj()), -np.pi, np.pi
    times_s, units = [time_s for time_s, _ in snapshots], np.arange(len(values)) + plot.first
    colours = "twilight" if is_phases else "viridis"
    image = axes.pcolormesh(
        times_s, units, values, shading="nearest", cmap=colours, vmin=low, vmax=high
    )
    image.set_rasterized(True)
    axes.yaxis.get_major_locator().set_params(integer=True, nbins=4)  # type: ignore[call-arg]
    axes.set_ylabel(plot.label.replace(" (", "\n(").replace(" by ", "\nby "))
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.01, 0, 0.015, 1)))
    bar.set_label("from their\nmean (rad)" if is_phases else "")


def picture_figures(kept: dict[Plot, Snapshots]) -> Iterator[Figure]:
    """Yield figures with a row for each 2-D map, and a column for each of a few snapshots."""
    rows = list(kept.items())
    for some in (rows[first : first + _ROWS] for first in range(0, len(rows), _ROWS)):
        figure = figures.page_wide(0.3 + 0.95 * len(some))
        count = min(_COLUMNS, len(some[0][1]))
        grid = figure.subplots(len(some), count, squeeze=False)
        for panels, (plot, snapshots) in zip(grid, some, strict=True):
            span = plot.span or maps.span_of(np.array([maps.shown(plot, p) for _, p in snapshots]))
            for axes, at in zip(panels, np.linspace(0, len(snapshots) - 1, count), strict=True):
                time_s, probes = snapshots[round(at)]
                axes.imshow(maps.coloured(plot, probes, span), interpolation="none")
                axes.set(xticks=[], yticks=[], title=f"{time_s:.1f} s" * (plot is some[0][0]))
            label = f"{plot.label}\n{span[0]:.3g} to {span[1]:.3g}"
            panels[0].set_ylabel(label, rotation=0, ha="right", va="center")
        yield figure


def brain(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    neurons, ticks = subject.summary.neurons, subject.series.get(BRAIN_SERIES)
    if not (neurons and ticks):
        return
    kept = {plot: items for plot, each in neurons.snapshots.items() if (items := each.items())}
    images = {p: items for p, items in kept.items() if not maps.is_curve(p, items[0][1])}
    traces = [p for p in neurons.plots if p.kind == "trace" and np.size(ticks.get(p.probe, ()))]
    over_time = [*traces, *(plot for plot in kept if plot not in images)]
    for first in range(0, len(over_time), figures.MAX_PANELS):
        plots = over_time[first : first + figures.MAX_PANELS]
        panels = stacked(len(plots), span_s)
        caption = "The brain's state, recomputed by replay and checked against each tick's digest."
        for axes, letter, plot in zip(panels, figures.LETTERS, plots, strict=False):
            if plot in kept:
                _draw_curves(axes, plot, kept[plot])
            else:
                _draw_probe(axes, plot, ticks)
            figures.mark_times(axes, subject.tunings, GREY)
            if plot.is_noisy:
                caption += f" ({letter}) is smoothed by a Hann window of {SMOOTHING_S:g} s."
        dotted = " Dotted lines mark changes of tuning." * bool(subject.tunings)
        yield drawn(panels, caption + dotted)
    caption = "The brain's maps at a few moments, from dark to bright over the range given."
    hues = " Hue is phase." * any(plot.kind == "phase_map" for plot in images)
    for figure in picture_figures(images):
        yield Drawn(figure, caption + hues)


def timing(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    neurons, ticks = subject.summary.neurons, subject.series.get(BRAIN_SERIES)
    if not (neurons and ticks):
        return
    interval, age = panels = stacked(2, span_s, panel_in=1.0)
    draw_line(interval, ticks["time_s"], ticks["interval_s"] * 1000, color=BLUE, linewidth=0.7)
    figures.shade(interval, neurons.gaps_s, RED, "ticks missing")
    if neurons.ages:
        ages_s = np.max([ticks[name] for name in neurons.ages], axis=0)
        draw_line(age, ticks["time_s"], ages_s * 1000, color=BLUE, linewidth=0.7)
    for axes, label in ((interval, "interval (ms)"), (age, "input age (ms)")):
        top = max(1.25 * axes.dataLim.y1, 1) if np.isfinite(axes.dataLim.y1) else 1
        axes.set(ylabel=label, ylim=(-0.05 * top, top))
    drawing.legend_above(interval)
    caption = "(a) The time since the tick before. (b) How long the oldest input had waited."
    yield drawn(panels, caption + " A simulation's clock makes both exact." * bool(subject.scenery))
