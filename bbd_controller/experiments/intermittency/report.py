"""The toad's path, for a run's picture and for a bag's report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.analysis.figures import WIDTH_IN, Drawn, Subject, drawn
from bbd_controller.core.interventions import Move, moves_in
from bbd_controller.core.signals import ODOMETRY_TOPIC, Outcome
from bbd_controller.plotting.drawing import BLUE, ORANGE, RED, draw_floor, save


def _draw_path(
    axes: Axes, pose: Mapping[str, np.ndarray], outcome: Outcome, moves: Sequence[Move]
) -> None:
    points_m = np.column_stack([pose["x_m"], pose["y_m"]])
    points_m = points_m[np.isfinite(points_m).all(axis=1)]
    stops_m = points_m[1:][(points_m[1:] == points_m[:-1]).all(axis=1)]
    axes.plot(*points_m.T, color=BLUE, linewidth=1)
    axes.plot(*np.unique(stops_m, axis=0).T, ".", color=ORANGE, markersize=3, label="looks")
    if caught_m := [(each["x_m"], each["y_m"]) for each in outcome.get("caught", [])]:
        axes.plot(*np.transpose(caught_m), "*", color=RED, markersize=11, label="catches")
    draw_floor(axes, points_m, None, moves)


def draw_run(path: Path, pose: Mapping[str, np.ndarray], outcome: Outcome, title: str) -> None:
    figure = Figure(figsize=(7.5, 5.5), layout="constrained")
    figure.suptitle(title)
    _draw_path(figure.subplots(), pose, outcome, moves_in(outcome))
    save(figure, path)


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    if not (pose := subject.series.get(ODOMETRY_TOPIC)):
        return {}
    floor = Figure(figsize=(WIDTH_IN, 4.2), layout="constrained").subplots()
    _draw_path(floor, pose, subject.survey.outcome, subject.moves)
    return {"Path": [drawn([floor], "The path, and where the toad stopped to look.")]}
