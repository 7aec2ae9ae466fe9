"""Report figures of the brain's state and of tick timing."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes

from bbd_controller.analysis import figures, maps
from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked
from bbd_controller.analysis.gaps import with_gaps
from bbd_controller.analysis.map_figures import Snapshots, pictures
from bbd_controller.analysis.series import Fields
from bbd_controller.core.brain import HUE_AXIS, Plot
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREY, RED

SMOOTHING_S = 1.0
_GAP_NOTE = " It is blank where ticks are missing, or a stop or a reflex held the brain."


def _smoothed(time_s: np.ndarray, values: np.ndarray) -> np.ndarray:
    step_s = np.median(np.diff(time_s)) if len(time_s) > 1 else 0
    samples = int(np.clip(SMOOTHING_S / step_s, 1, len(values))) if step_s > 0 else 1
    window = np.hanning(samples + 2)[1:-1]
    known = np.isfinite(values)
    total, count = (np.convolve(x, window, "same") for x in (np.where(known, values, 0), known))
    return np.where(known, total / np.maximum(count, 1e-9), np.nan)


def _draw_trace(axes: Axes, plot: Plot, ticks: Fields) -> str:
    """Return what the caption must say of the panel, if anything."""
    time_s, values = ticks["time_s"], ticks[plot.probe].reshape(len(ticks["time_s"]), -1)
    is_continuous = np.isfinite(ticks["interval_s"])
    for i, line in enumerate(values.T[: len(COLOURS)]):
        line = np.where(is_continuous, line, np.nan)  # No line across a hold or one lost tick.
        line = _smoothed(time_s, line) if plot.is_noisy else line
        line = drawing.broken_at_wraps(line) if plot.is_angle else line
        label = plot.lines.format(i + plot.first)
        axes.plot(time_s, line, color=COLOURS[i], label=label, zorder=3 - i / 10)
    if plot.span:
        axes.update_datalim([(0, each) for each in plot.span], updatex=False)
    drawing.legend_above(axes, len(COLOURS))
    notes = [f"is smoothed by a Hann window of {SMOOTHING_S:g} s"] * plot.is_noisy
    if len(values.T) > len(COLOURS):
        notes.append(f"shows the first {len(COLOURS)} of {len(values.T)} lines")
    return " and ".join(notes)


def _draw_heat_map(
    axes: Axes, plot: Plot, snapshots: Snapshots, gaps_s: list[tuple[float, float]]
) -> str:
    """Draw a 1-D map, or phases relative to their mean, over time. Return a note, as above."""
    times_s = np.array([time_s for time_s, _ in snapshots])
    rows = np.array([probes[plot.probe].ravel() for _, probes in snapshots], float)
    times_s, rows = with_gaps({"time_s": times_s, "rows": rows}, gaps_s).values()
    values, (low, high) = rows.T, plot.span or maps.span_of(rows)
    if is_phases := plot.kind == "phases":
        points = np.exp(1j * values)
        values, low, high = np.angle(points * points.sum(axis=0).conj()), -np.pi, np.pi
    bins, is_by_hue = np.arange(len(values)), plot.axes == (HUE_AXIS,)
    units = (bins + 0.5) * 360 / len(bins) if is_by_hue else bins + plot.first
    colours = "twilight" if is_phases else "viridis"
    image = axes.pcolormesh(
        times_s, units, values, shading="nearest", cmap=colours, vmin=low, vmax=high
    )
    image.set_rasterized(True)
    axes.locator_params(axis="y", integer=True)
    if is_by_hue:
        axes.set_yticks([0, 120, 240, 360], ["red", "green", "blue", "red"])
    axes.figure.colorbar(image, cax=axes.inset_axes((1.01, 0, 0.015, 1)))
    return "has a row for each phase, coloured by its lead over their mean, in radians" * is_phases


def brain(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    replay, ticks = subject.summary.brain, subject.series.get(BRAIN_SERIES)
    if not (replay and ticks):
        return
    kept = {plot: items for plot, each in replay.snapshots.items() if (items := each.items())}
    images = {p: items for p, items in kept.items() if not maps.is_curve(p, items[0][1])}
    traces = [
        plot
        for plot in replay.plots
        if plot.kind == "trace" and np.isfinite(ticks.get(plot.probe, ())).any()
    ]
    over_time = [*traces, *(plot for plot in kept if plot not in images)]
    for first in range(0, len(over_time), figures.MAX_PANELS):
        plots = over_time[first : first + figures.MAX_PANELS]
        panels = stacked(len(plots), span_s)
        caption = "The brain's state, recomputed by replay of its recorded inputs."
        for axes, letter, plot in zip(panels, figures.LETTERS, plots, strict=False):
            if plot in kept:
                note = _draw_heat_map(axes, plot, kept[plot], replay.gaps_s)
            else:
                note = _draw_trace(axes, plot, ticks)
            axes.set_ylabel(figures.wrapped_label(plot.label))
            figures.mark_times(axes, subject.tunings, GREY)
            caption += f" {f'({letter})' if len(plots) > 1 else 'It'} {note}." * bool(note)
        caption += _GAP_NOTE * bool(np.isnan(ticks["tick"]).any())
        yield drawn(panels, caption + subject.tuning_note)
    yield from pictures(images)


def timing(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    """A simulation's clock is exact, so its timing is drawn only to show missing ticks."""
    replay, ticks = subject.summary.brain, subject.series.get(BRAIN_SERIES)
    if not (replay and ticks) or (subject.is_simulated and not replay.gaps_s):
        return
    interval, age = panels = stacked(2, span_s, panel_in=1.0)
    interval.plot(ticks["time_s"], ticks["interval_s"] * 1000, color=BLUE, linewidth=0.7)
    figures.shade(interval, replay.gaps_s, RED, "ticks missing")
    if replay.ages:
        ages_s = np.max([ticks[name] for name in replay.ages], axis=0)
        age.plot(ticks["time_s"], ages_s * 1000, color=BLUE, linewidth=0.7)
    for axes, label in ((interval, "interval (ms)"), (age, "input age (ms)")):
        top = max(1.25 * axes.dataLim.y1, 1) if np.isfinite(axes.dataLim.y1) else 1
        axes.set(ylabel=label, ylim=(-0.05 * top, top))
    drawing.legend_above(interval)
    caption = "(a) The time between the brain's ticks. (b) How long its oldest input had waited."
    yield drawn(panels, caption)
