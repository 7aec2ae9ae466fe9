"""A run's path among the cans, and its fields over time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from bbd_controller.core.interventions import moves_in
from bbd_controller.core.signals import Outcome, Scenery
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import GREY, save
from bbd_controller.runtime.observer import Observer
from bbd_controller.sim.cans import RADIUS_M


def draw_path(
    axes: Axes,
    poses: Mapping[str, np.ndarray],
    arrivals: np.ndarray,
    scenery: Scenery | None,
    outcome: Outcome,
) -> None:
    """`arrivals` are indices of poses. Cans are drawn where they ended."""
    points_m = drawing.positions_m(poses)
    for can in outcome.get("cans", ()):
        axes.add_patch(Circle((can["x_m"], can["y_m"]), RADIUS_M, fc=can["colour"], ec="black"))
    stops_m = points_m[arrivals[arrivals < len(points_m)]]
    for number, at_m in enumerate(stops_m):
        earlier = np.sum(np.linalg.norm(stops_m[:number] - at_m, axis=1) < 0.2)  # Labels here.
        offset = 4 + 12 * int(earlier), 4
        axes.annotate(str(number + 1), at_m, offset, textcoords="offset points", weight="bold")
    drawing.draw_path(axes, poses, scenery, moves_in(outcome), GREY)


def arrival_rows(poses: Mapping[str, np.ndarray], outcome: Outcome) -> np.ndarray:
    times_s = [event["time_s"] for event in outcome["events"] if event["kind"] == "reached"]
    return np.searchsorted(poses["time_s"], times_s)


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    figure, series = Figure(figsize=(6, 6), layout="constrained"), run.series()
    (axes := figure.subplots()).plot([], [], ls="", marker="$1$", color="black", label="arrivals")
    draw_path(axes, series, arrival_rows(series, outcome), run.scenery, outcome)
    return figure


def draw_trial(
    path: Path, series: Mapping[str, np.ndarray], dt_s: float, scenery: Scenery, outcome: Outcome
) -> None:
    """`series` has `points_m`, the output `arrived`, and the outputs of fields, at each tick."""
    figure = Figure(figsize=(11, 4.6), layout="constrained")
    floor, fields = figure.subfigures(1, 2, squeeze=False, width_ratios=[2, 3])[0]
    arrivals = np.flatnonzero(np.diff((series["arrived"] > 0.5).ravel().astype(int)) > 0)
    poses = dict(zip(("x_m", "y_m"), series["points_m"].T, strict=True))
    draw_path(floor.subplots(), poses, arrivals, scenery, outcome)
    rows = {
        "ordinal": ("ordinal\nnode", 0.5, series["ordinal"].shape[1] + 0.5),
        "intention": ("intention\n(degrees)", 0, 360),
        "satisfaction": ("satisfaction\n(degrees)", 0, 360),
        "target": ("target\n(column)", 0, series["target"].shape[1]),
    }
    panels = fields.subplots(len(rows), sharex=True)
    for axes, (name, (label, low, high)) in zip(panels, rows.items(), strict=True):
        extent = 0, len(series[name]) * dt_s, low, high
        style: Any = {"aspect": "auto", "origin": "lower", "interpolation": "nearest"}
        axes.imshow(series[name].T, "Greys", extent=extent, **style)
        axes.set_ylabel(label)
    panels[-1].set_xlabel("time (s)")
    save(figure, path)
