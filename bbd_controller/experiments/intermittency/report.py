"""The toad's path, for a run's figure and for a bag's report."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.analysis.figures import Drawn, Fact, Subject, drawn, page_wide
from bbd_controller.core.interventions import Move, moves_in
from bbd_controller.core.signals import ODOMETRY_TOPIC, Outcome
from bbd_controller.plotting.drawing import ORANGE, RED, draw_path, positions_m
from bbd_controller.runtime.observer import Observer


def _draw_path(
    axes: Axes, pose: Mapping[str, np.ndarray], outcome: Outcome, moves: Sequence[Move]
) -> None:
    points_m = positions_m(pose)
    stops_m = points_m[1:][(points_m[1:] == points_m[:-1]).all(axis=1)]
    axes.plot(*np.unique(stops_m, axis=0).T, ".", color=ORANGE, markersize=5, label="stops to look")
    if caught_m := [(each["x_m"], each["y_m"]) for each in outcome.get("caught", [])]:
        axes.plot(*np.transpose(caught_m), "*", color=RED, markersize=11, label="catches")
    draw_path(axes, pose, None, moves)


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    figure = Figure(figsize=(7.5, 5.5), layout="constrained")
    _draw_path(figure.subplots(), run.series(), outcome, moves_in(outcome))
    return figure


def sections(subject: Subject) -> dict[str, list[Drawn]]:
    if not (pose := subject.series.get(ODOMETRY_TOPIC)):
        return {}
    floor = page_wide(4.2).subplots()
    _draw_path(floor, pose, subject.summary.outcome, subject.moves)
    return {"Path": [drawn([floor], "The path, and where the toad stopped to look.")]}


def facts(_: Subject) -> dict[str, Fact]:
    return {
        "performance": Fact(
            "Performance",
            "the mean of its aim at the prey, from 0 to 1, counted as 0 while it is still.",
        ),
        "deploying_share": Fact("Share of the time moving"),
    }
