"""The toad's path, for a run's figure and for a bag's report."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.analysis.figures import WIDTH_IN, Drawn, Subject, drawn
from bbd_controller.core.interventions import Move, moves_in
from bbd_controller.core.signals import ODOMETRY_TOPIC, Outcome
from bbd_controller.plotting.drawing import BLUE, ORANGE, RED, draw_floor
from bbd_controller.runtime.observer import Observer
from bbd_controller.runtime.path_figure import known_points_m


def _draw_path(
    axes: Axes, pose: Mapping[str, np.ndarray], outcome: Outcome, moves: Sequence[Move]
) -> None:
    points_m = known_points_m(pose)
    stops_m = points_m[1:][(points_m[1:] == points_m[:-1]).all(axis=1)]
    axes.plot(*points_m.T, color=BLUE, linewidth=1)
    axes.plot(*np.unique(stops_m, axis=0).T, ".", color=ORANGE, markersize=3, label="looks")
    if caught_m := [(each["x_m"], each["y_m"]) for each in outcome.get("caught", [])]:
        axes.plot(*np.transpose(caught_m), "*", color=RED, markersize=11, label="catches")
    draw_floor(axes, points_m, None, moves)


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    figure = Figure(figsize=(7.5, 5.5), layout="constrained")
    _draw_path(figure.subplots(), run.series(), outcome, moves_in(outcome))
    return figure


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    if not (pose := subject.series.get(ODOMETRY_TOPIC)):
        return {}
    floor = Figure(figsize=(WIDTH_IN, 4.2), layout="constrained").subplots()
    _draw_path(floor, pose, subject.summary.outcome, subject.moves)
    return {"Path": [drawn([floor], "The path, and where the toad stopped to look.")]}
