"""The figures of a report, at the width of a journal's page."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.analysis import map_figures, maps
from bbd_controller.analysis.neurons import BRAIN_SERIES
from bbd_controller.analysis.series import Fields
from bbd_controller.analysis.survey import Survey
from bbd_controller.core import drawing
from bbd_controller.core.brain import Plot
from bbd_controller.core.drawing import BLUE, COLOURS, GREY, ORANGE, RED
from bbd_controller.core.signals import ODOMETRY_TOPIC, RANGE_TOPIC, Scenery
from bbd_controller.recording import manifest

STYLE: Any = {
    "font.size": 8.5,
    "lines.linewidth": 1.0,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "svg.hashsalt": "bbd",  # So that a bag gives the same report each time.
}
SMOOTHING_S = 1.0
_LETTERS = "abcdefgh"
MAX_PANELS = len(_LETTERS)
WIDTH_IN = 7.0
_FAINT = "#B5B5B5"
_LARGEST = 1e30  # Anything more is damage or a sentinel, and would overflow an axis.


@dataclass(frozen=True)
class Subject:
    """A bag, ready to be drawn."""

    label: str
    survey: Survey
    series: Mapping[str, Fields]
    stride: int
    own_sections: Callable[["Subject"], Mapping[str, list["Drawn"]]] | None = None  # By title.


class Drawn(NamedTuple):
    figure: Figure
    caption: str


def _plain(text: str) -> str:
    """Text from a bag is never mathematics."""
    return text.replace("\\", "/").replace("$", r"\$")[:40]


def _line(axes: Axes, x: np.ndarray, y: np.ndarray, **style: Any) -> None:
    axes.plot(*(np.where(np.abs(values) < _LARGEST, values, np.nan) for values in (x, y)), **style)


def stacked(count: int, span_s: tuple[float, float], panel_in: float = 1.25) -> list[Axes]:
    figure = Figure(figsize=(WIDTH_IN, 0.5 + panel_in * count), layout="constrained")
    panels: list[Axes] = list(figure.subplots(count, sharex=True, squeeze=False)[:, 0])
    panels[-1].set_xlabel("time (s)")
    if span_s[1] > span_s[0]:
        panels[-1].set_xlim(span_s)
    return panels


def drawn(panels: Sequence[Axes], caption: str) -> Drawn:
    figure = panels[0].get_figure()
    assert isinstance(figure, Figure)
    for letter, axes in zip(_LETTERS, panels if len(panels) > 1 else (), strict=False):
        axes.set_title(letter, loc="left", fontweight="bold", fontsize=9, pad=3)
    figure.align_ylabels(panels)
    drawing.open_frames(figure)
    return Drawn(figure, caption)


def _shade(axes: Axes, spans_s: Sequence[tuple[float, float]], colour: str, label: str) -> None:
    if spans_s:
        bars = [(start_s, end_s - start_s) for start_s, end_s in spans_s]
        style: dict[str, Any] = {"color": colour, "alpha": 0.22, "linewidth": 0.5, "label": label}
        axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), **style)


def _shade_stops(axes: Axes, survey: Survey) -> None:
    for latched, colour, label in ((True, RED, "gate latched"), (False, ORANGE, "obstacle")):
        spans_s = [stop[:2] for stop in survey.stops if stop.latched == latched]
        _shade(axes, spans_s, colour, label)


def _points_m(pose: Fields | None) -> np.ndarray:
    points_m = np.column_stack([pose["x_m"], pose["y_m"]]) if pose else np.empty((0, 2))
    return np.asarray(points_m[(np.abs(points_m) < _LARGEST).all(axis=1)])


def _last_scenery(survey: Survey) -> Scenery | None:
    scenery = survey.run.manifest.scenery if survey.run else None
    if scenery and survey.goal_moves:
        return scenery._replace(goal_m=survey.goal_moves[-1][1:])
    return scenery


def _distance(subject: Subject) -> tuple[np.ndarray, np.ndarray] | None:
    """Return times and the true distance to the goal, which only a simulation knows."""
    pose, run = subject.series.get(ODOMETRY_TOPIC), subject.survey.run
    if not (pose and run and run.manifest.scenery and run.manifest.scenery.goal_m):
        return None
    goals = np.array([(-np.inf, *run.manifest.scenery.goal_m), *subject.survey.goal_moves])
    # A move comes after the readings of its tick.
    _, x_m, y_m = goals[np.searchsorted(goals[1:, 0], pose["time_s"])].T
    return pose["time_s"], np.hypot(pose["x_m"] - x_m, pose["y_m"] - y_m)


def path(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    if subject.survey.run is None:
        return
    figure = Figure(figsize=(WIDTH_IN, 3.1), layout="constrained")
    floor, *others = panels = figure.subplots(
        1, 1 + (RANGE_TOPIC in subject.series), squeeze=False
    )[0]
    points_m = _points_m(subject.series.get(ODOMETRY_TOPIC))
    floor.plot(*points_m.T, color=BLUE, linewidth=1.2, zorder=3)
    drawing.draw_floor(floor, points_m, _last_scenery(subject.survey))
    if not others:
        yield drawn([floor], "The path, from odometry.")
        return
    distance, true = others[0], _distance(subject)
    if read := subject.series.get(RANGE_TOPIC):
        _line(
            distance, read["time_s"], read["range_m"], color=_FAINT if true else BLUE, label="read"
        )
    if true:
        _line(distance, *true, color=BLUE, label="true")
    distance.set(xlabel="time (s)", ylabel="distance to the beacon (m)")
    if span_s[1] > span_s[0]:
        distance.set_xlim(span_s)
    drawing.legend_above(distance)
    truth = ", and the true distance" if true else ", which may have any offset"
    yield drawn(list(panels), f"(a) The path, from odometry. (b) The range that was read{truth}.")


def commands(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    if subject.survey.run is None:
        return
    panels = stacked(2, span_s)
    fields = {"linear_mps": "speed (m/s)", "angular_radps": "turn (rad/s)"}
    for axes, (field, label) in zip(panels, fields.items(), strict=True):
        for name, colour, who in (
            (manifest.REQUESTED, _FAINT, "requested"),
            (manifest.APPLIED, BLUE, "applied"),
        ):
            if twists := subject.series.get(name):
                _line(axes, twists["time_s"], twists[field], color=colour, label=who)
        _shade_stops(axes, subject.survey)
        axes.set_ylabel(label)
    drawing.legend_above(panels[0])
    yield drawn(panels, "What the brain requested, and what the safety gate sent to the wheels.")


def _smoothed(time_s: np.ndarray, values: np.ndarray) -> np.ndarray:
    step_s = np.median(np.diff(time_s)) if len(time_s) > 1 else 0
    samples = int(np.clip(SMOOTHING_S / step_s, 1, len(values))) if step_s > 0 else 1
    window = np.hanning(samples + 2)[1:-1]
    known = np.isfinite(values)
    total, count = (np.convolve(x, window, "same") for x in (np.where(known, values, 0), known))
    return np.where(known, total / np.maximum(count, 1e-9), np.nan)


def _draw_probe(axes: Axes, plot: Plot, ticks: Fields) -> None:
    time_s, values = ticks["time_s"], ticks[plot.probe].reshape(len(ticks["time_s"]), -1)
    unbroken = np.isfinite(ticks["interval_s"])
    for i, line in enumerate(values.T[: len(COLOURS)]):
        line = np.where(unbroken, line, np.nan)  # No line across a gap or a hold.
        line = _smoothed(time_s, line) if plot.is_noisy else line
        line = drawing.broken_at_wraps(line) if plot.is_angle else line
        _line(
            axes,
            time_s,
            line,
            color=COLOURS[i],
            label=plot.lines.format(i + plot.first),
            zorder=3 - i / 10,
        )
    axes.set_ylabel(plot.label.replace(" (", "\n("))
    drawing.legend_above(axes)


def brain(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    neurons, ticks = subject.survey.neurons, subject.series.get(BRAIN_SERIES)
    if not (neurons and ticks):
        return
    kept = {plot: items for plot, each in neurons.moments.kept.items() if (items := each.items())}
    pictures = {p: items for p, items in kept.items() if not maps.is_curve(p, items[0][1])}
    traces = [p for p in neurons.plots if p.kind == "trace" and np.size(ticks.get(p.probe, ()))]
    timed = [*traces, *(plot for plot in kept if plot not in pictures)]
    for plots in (timed[first : first + MAX_PANELS] for first in range(0, len(timed), MAX_PANELS)):
        panels = stacked(len(plots), span_s)
        caption = "The brain's state, recomputed by replay and checked against each tick's digest."
        for axes, letter, plot in zip(panels, _LETTERS, plots, strict=False):
            if plot in kept:
                map_figures.draw_curves(axes, plot, kept[plot])
            else:
                _draw_probe(axes, plot, ticks)
            for time_s, _ in neurons.tunings:
                axes.axvline(time_s, color=GREY, linestyle=":")
            if plot.is_noisy:
                caption += f" ({letter}) is smoothed by a Hann window of {SMOOTHING_S:g} s."
        dotted = " Dotted lines mark changes of tuning." * bool(neurons.tunings)
        yield drawn(panels, caption + dotted)
    caption = "The brain's maps at a few moments, from dark to bright over the range given."
    hues = " Hue is phase." * any(plot.kind == "phase_map" for plot in pictures)
    for figure in map_figures.picture_figures(pictures, WIDTH_IN):
        yield Drawn(figure, caption + hues)


def timing(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    neurons, ticks = subject.survey.neurons, subject.series.get(BRAIN_SERIES)
    if not (neurons and ticks):
        return
    interval, age = panels = stacked(2, span_s, panel_in=1.0)
    _line(interval, ticks["time_s"], ticks["interval_s"] * 1000, color=BLUE, linewidth=0.7)
    _shade(interval, neurons.gaps_s, RED, "ticks missing")
    ages_s = np.max([ticks[f"{c.name}_age_s"] for c in neurons.replayer.brain.inputs], axis=0)
    _line(age, ticks["time_s"], ages_s * 1000, color=BLUE, linewidth=0.7)
    for axes, label in ((interval, "interval (ms)"), (age, "input age (ms)")):
        top = max(1.25 * axes.dataLim.y1, 1) if np.isfinite(axes.dataLim.y1) else 1
        axes.set(ylabel=label, ylim=(-0.05 * top, top))
    drawing.legend_above(interval)
    caption = "(a) The time since the tick before. (b) How long the oldest input had waited."
    is_simulated = subject.survey.run and subject.survey.run.manifest.scenery
    yield drawn(panels, caption + " A simulation's clock makes both exact." * bool(is_simulated))


def standard(name: str, fields: Fields, span_s: tuple[float, float]) -> Drawn:
    """Draw a topic of another tool's bag."""
    plotted = [field for field in fields if field != "time_s"][:MAX_PANELS]
    if "x_m" in fields:
        figure = Figure(figsize=(WIDTH_IN, 3.1), layout="constrained")
        floor, points_m = figure.subplots(), _points_m(fields)
        floor.plot(*points_m.T, color=BLUE)
        drawing.draw_floor(floor, points_m, None)
        return drawn([floor], name)
    panels = stacked(len(plotted), span_s, panel_in=1.1)
    for axes, field in zip(panels, plotted, strict=True):
        marker = "." if len(fields[field]) < 100 else ""
        _line(axes, fields["time_s"], fields[field], color=BLUE, marker=marker)
        axes.set_ylabel(_plain(field))
    more = len(fields) - 1 - len(plotted)
    return drawn(panels, name + f" (and {more} more fields, which --csv exports)" * bool(more))


def comparison(subjects: Sequence[Subject]) -> Iterator[Drawn]:
    ours = [each for each in subjects if each.survey.run and RANGE_TOPIC in each.series]
    if len(ours) < 2:
        return
    figure = Figure(figsize=(WIDTH_IN, 3.3), layout="constrained")
    floor, distance = panels = figure.subplots(1, 2)
    for i, subject in enumerate(ours):
        style: dict[str, Any] = {
            "color": COLOURS[i % len(COLOURS)],
            "linestyle": "-" if i < len(COLOURS) else "--",
        }
        floor.plot(*_points_m(subject.series.get(ODOMETRY_TOPIC)).T, **style)
        if (scenery := _last_scenery(subject.survey)) and scenery.goal_m:
            floor.plot(*scenery.goal_m, "*", color=style["color"], markersize=10)
        read = subject.series.get(RANGE_TOPIC)
        if line := _distance(subject) or (read and (read["time_s"], read["range_m"])):
            _line(distance, *line, label=" " + _plain(subject.label), **style)
    floor.set(xlabel="x (m)", ylabel="y (m)")
    floor.set_aspect("equal", adjustable="datalim")
    distance.set(xlabel="time (s)", ylabel="distance to the beacon (m)")
    figure.legend(frameon=False, loc="outside lower center", ncols=2)
    caption = "(a) Paths and beacons. (b) The true distance or, for a real robot, the range read."
    yield drawn(list(panels), caption)
