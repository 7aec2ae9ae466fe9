"""Report figures of the brain's state and of tick timing."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from bbd_controller.analysis import map_figures, maps
from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import (
    LETTERS,
    MAX_PANELS,
    WIDTH_IN,
    Drawn,
    Subject,
    draw_line,
    drawn,
    mark_times,
    shade,
    stacked,
)
from bbd_controller.analysis.series import Fields
from bbd_controller.core.brain import Plot
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREY, RED

SMOOTHING_S = 1.0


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


def brain(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    neurons, ticks = subject.survey.neurons, subject.series.get(BRAIN_SERIES)
    if not (neurons and ticks):
        return
    kept = {plot: items for plot, each in neurons.snapshots.kept.items() if (items := each.items())}
    images = {p: items for p, items in kept.items() if not maps.is_curve(p, items[0][1])}
    traces = [p for p in neurons.plots if p.kind == "trace" and np.size(ticks.get(p.probe, ()))]
    over_time = [*traces, *(plot for plot in kept if plot not in images)]
    for first in range(0, len(over_time), MAX_PANELS):
        plots = over_time[first : first + MAX_PANELS]
        panels = stacked(len(plots), span_s)
        caption = "The brain's state, recomputed by replay and checked against each tick's digest."
        for axes, letter, plot in zip(panels, LETTERS, plots, strict=False):
            if plot in kept:
                map_figures.draw_curves(axes, plot, kept[plot])
            else:
                _draw_probe(axes, plot, ticks)
            mark_times(axes, subject.tunings, GREY)
            if plot.is_noisy:
                caption += f" ({letter}) is smoothed by a Hann window of {SMOOTHING_S:g} s."
        dotted = " Dotted lines mark changes of tuning." * bool(subject.tunings)
        yield drawn(panels, caption + dotted)
    caption = "The brain's maps at a few moments, from dark to bright over the range given."
    hues = " Hue is phase." * any(plot.kind == "phase_map" for plot in images)
    for figure in map_figures.picture_figures(images, WIDTH_IN):
        yield Drawn(figure, caption + hues)


def timing(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    neurons, ticks = subject.survey.neurons, subject.series.get(BRAIN_SERIES)
    if not (neurons and ticks):
        return
    interval, age = panels = stacked(2, span_s, panel_in=1.0)
    draw_line(interval, ticks["time_s"], ticks["interval_s"] * 1000, color=BLUE, linewidth=0.7)
    shade(interval, neurons.gaps_s, RED, "ticks missing")
    if neurons.ages:
        ages_s = np.max([ticks[name] for name in neurons.ages], axis=0)
        draw_line(age, ticks["time_s"], ages_s * 1000, color=BLUE, linewidth=0.7)
    for axes, label in ((interval, "interval (ms)"), (age, "input age (ms)")):
        top = max(1.25 * axes.dataLim.y1, 1) if np.isfinite(axes.dataLim.y1) else 1
        axes.set(ylabel=label, ylim=(-0.05 * top, top))
    drawing.legend_above(interval)
    caption = "(a) The time since the tick before. (b) How long the oldest input had waited."
    is_simulated = subject.survey.run and subject.survey.run.manifest.scenery
    yield drawn(panels, caption + " A simulation's clock makes both exact." * bool(is_simulated))
