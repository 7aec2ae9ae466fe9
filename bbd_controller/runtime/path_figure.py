"""The default figure of a run: the robot's path. matplotlib loads slowly, so import this late."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.core.interventions import moves_in
from bbd_controller.core.signals import Outcome, Scenery
from bbd_controller.plotting.drawing import BLUE, draw_floor
from bbd_controller.runtime.observer import Observer


def known_points_m(series: Mapping[str, np.ndarray]) -> np.ndarray:
    points_m = np.column_stack([series["x_m"], series["y_m"]])
    return np.asarray(points_m[np.isfinite(points_m).all(axis=1)])


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    return draw_path(run, outcome, run.scenery)


def draw_path(run: Observer, outcome: Outcome, scenery: Scenery | None) -> Figure:
    figure, points_m = Figure(figsize=(6, 5), layout="constrained"), known_points_m(run.series())
    axes = figure.subplots()
    axes.plot(*points_m.T, color=BLUE)
    draw_floor(axes, points_m, scenery, moves_in(outcome))
    return figure
