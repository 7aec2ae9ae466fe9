"""The figures of phonotaxis."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from bbd_controller.core.interventions import Move, moves_in
from bbd_controller.core.signals import Outcome, Scenery
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import BLUE, GREEN, GREY, PURPLE, RED, draw_floor, save
from bbd_controller.runtime.observer import SIDEWAYS, Observer

Series = Mapping[str, np.ndarray]
_SHADES = 256  # As many as a colour map has.


def _draw_path(
    figure: Figure, axes: Axes, series: Series, scenery: Scenery | None, moves: Sequence[Move] = ()
) -> None:
    points_m, time_s = drawing.positions_m(series), series["time_s"]
    if np.isfinite(points_m).all(axis=1).sum() > 1:
        ends = np.linspace(0, len(points_m) - 1, min(len(points_m), _SHADES + 1)).astype(int)
        pieces = [points_m[start : end + 1] for start, end in pairwise(ends)]
        style: dict[str, Any] = {"linewidths": 2, "capstyle": "round", "zorder": 3}
        path = LineCollection(pieces, array=time_s[ends[1:]], **style)
        path.set_clim(time_s[0], time_s[-1])
        figure.colorbar(axes.add_collection(path), label="time (s)", shrink=0.8)
    draw_floor(axes, points_m, scenery, moves)


def draw_box(axes: Axes, outcome: Outcome) -> None:
    if corners_m := outcome.get("box_corners_m"):
        axes.fill(*np.transpose(corners_m), color=GREY, alpha=0.5, linewidth=0)


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    series = run.series()
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    axes = figure.subplot_mosaic("pr;pv;pw", width_ratios=[5, 4], height_ratios=[2, 1, 1])
    _draw_path(figure, axes["p"], series, run.scenery, moves_in(outcome))
    draw_box(axes["p"], outcome)
    for key, column, label in (
        ("r", "range_m", "range read (m)"),
        ("v", "command_mps", "speed\n(m/s)"),
        ("w", "command_radps", "turn\n(rad/s)"),
    ):
        axes[key].plot(series["time_s"], series[column], color=BLUE, linewidth=1)
        axes[key].set_ylabel(label)
        axes[key].tick_params(labelbottom=key == "w")
    if SIDEWAYS in series:
        axes["v"].lines[0].set_label("forward")
        axes["v"].plot(series["time_s"], series[SIDEWAYS], color=GREEN, linewidth=1, label="left")
        drawing.legend_above(axes["v"])
    axes["w"].set_xlabel("time (s)")
    return figure


def draw_trajectory(path: Path, series: Series, scenery: Scenery) -> None:
    """Like figure 5.2 of the thesis."""
    figure = Figure(figsize=(6.4, 5), layout="constrained")
    figure.suptitle("Path of an evolved agent (compare figure 5.2)")
    _draw_path(figure, figure.subplots(), series, scenery)
    save(figure, path)


def draw_dynamics(path: Path, series: Series, natural_radps: np.ndarray, arrival_s: float) -> None:
    """Like figure 5.3 of the thesis."""
    figure = Figure(figsize=(8, 8), layout="constrained")
    figure.suptitle("Its network, on the way and at the beacon (compare figure 5.3)")
    frequency, order, phases, motors = panels = figure.subplots(4, sharex=True)
    time_s, relative_rad = series["time_s"], series["relative_phase_rad"]
    frequency.plot(time_s, series["frequency_radps"][:, -1], color=BLUE, label="received")
    order.plot(time_s, series["order_parameter"], color=BLUE)
    for i, colour in enumerate((RED, GREEN, PURPLE)):
        frequency.axhline(natural_radps[i], color=colour, ls="--", label=f"$\\omega_{i + 1}$")
    for i, colour in enumerate((RED, GREEN, BLUE)):
        phase_rad = drawing.broken_at_wraps(relative_rad[:, i])
        phases.plot(time_s, phase_rad, color=colour, label=f"$\\phi_{{1{i + 2}}}$")
    for i, (colour, side) in enumerate(((RED, "right"), (GREEN, "left"))):
        motors.plot(time_s, np.sin(relative_rad[:, i]), color=colour, label=side)
    labels = "frequency (rad/s)", "order parameter r", "relative phase (rad)", "motor, sin $\\phi$"
    for axes, letter, label in zip(panels, "abcd", labels, strict=True):
        axes.set_ylabel(f"{letter}) {label}")
        if np.isfinite(arrival_s):
            axes.axvline(arrival_s, color=GREY, ls=":", label="arrival" if letter == "b" else None)
        if axes.get_legend_handles_labels()[0]:
            axes.legend(frameon=False, loc="center left", bbox_to_anchor=(1.0, 0.5))
    motors.set_xlabel("time (s)")
    save(figure, path)


def draw_fitness(path: Path, curves: Sequence[np.ndarray], published: tuple[float, float]) -> None:
    """Draw F_D and F_P, which are the columns of each run's curve, against the generation."""
    figure = Figure(figsize=(9, 3.8), layout="constrained")
    figure.suptitle(f"The best agent so far on fresh goals, in {len(curves)} evolutions")
    for column, axes in enumerate(figure.subplots(1, 2)):
        for curve in curves:
            axes.plot(np.arange(len(curve)) + 1, curve[:, column], color=BLUE, alpha=0.6)
        axes.axhline(published[column], color=RED, linestyle="--", label="published")
        axes.set(xlabel="generation", ylabel=("$F_D$", "$F_P$")[column])
        axes.legend(frameon=False, loc="lower right")
    save(figure, path)
