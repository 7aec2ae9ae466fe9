"""The default figure of a run: a base's path, or an arm's joints. Import it late: it is slow."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.core.interventions import moves_in
from bbd_controller.core.signals import Outcome, Scenery
from bbd_controller.plotting.drawing import BLUE, draw_floor, draw_headings, draw_signals
from bbd_controller.runtime.observer import SIDEWAYS, Observer


def known_points_m(series: Mapping[str, np.ndarray]) -> np.ndarray:
    points_m = np.column_stack([series["x_m"], series["y_m"]])
    return np.asarray(points_m[np.isfinite(points_m).all(axis=1)])


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    return draw_path(run, outcome, run.scenery) if run.config.has_base else _draw_joints(run)


def _draw_joints(run: Observer) -> Figure:
    figure, series = Figure(figsize=(9, 3.4), layout="constrained"), run.series()
    axes = figure.subplots()
    draw_signals(axes, series.pop("time_s"), series)
    axes.set(xlabel="time (s)", ylabel="position (rad, or m if it slides)")
    return figure


def draw_path(run: Observer, outcome: Outcome, scenery: Scenery | None) -> Figure:
    figure, series = Figure(figsize=(6, 5), layout="constrained"), run.series()
    axes, points_m = figure.subplots(), known_points_m(series)
    axes.plot(*points_m.T, color=BLUE)
    if SIDEWAYS in series and "heading_rad" in series:
        draw_headings(axes, series)
    draw_floor(axes, points_m, scenery, moves_in(outcome))
    return figure
