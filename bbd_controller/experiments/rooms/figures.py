"""The figures of the rooms experiment."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from bbd_controller.brains.predictive.hierarchy import LEVELS
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.rooms import maze
from bbd_controller.plotting.drawing import COLOURS, save
from bbd_controller.runtime.observer import Observer

_PALETTE = [*COLOURS, "#F0E442", "black", *colormaps["tab20b"]([0, 5, 12, 17, 8, 3, 7, 14])]


def maps(
    x_m: np.ndarray, y_m: np.ndarray, winners: Sequence[np.ndarray], width_in: float
) -> Figure:
    """Colour a path by each level's winning expert, counted from 1."""
    figure = Figure(figsize=(width_in, 0.39 * width_in), layout="constrained")
    walls, extent = ~maze.floor(True).T, (0, maze.CELLS.shape[0], 0, maze.CELLS.shape[1])
    for axes, level, own in zip(figure.subplots(1, 2), LEVELS, winners, strict=True):
        axes.imshow(walls, ListedColormap(["white", "0.85"]), origin="lower", extent=extent)
        for expert in np.unique(own[np.isfinite(own)]).astype(int):
            style = {"color": _PALETTE[expert - 1], "label": str(expert), "s": 5}
            axes.scatter(x_m[own == expert], y_m[own == expert], **style)
        spacing = {"columnspacing": 0.4, "handletextpad": 0, "borderaxespad": 0, "markerscale": 2}
        above: dict[str, Any] = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "ncols": 6}
        axes.legend(title=f"{level} expert", frameon=False, **above, **spacing)
        axes.set(xlabel="x (m)", ylabel="y (m)")
    return figure


def draw_travel(path: Path, points_m: np.ndarray, winners: Sequence[np.ndarray]) -> None:
    figure = maps(points_m[:, 0], points_m[:, 1], winners, 11)
    figure.suptitle("A new path, which was not trained on")
    save(figure, path)


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    _, x_m, y_m, *winners = run.series().values()
    return maps(x_m, y_m, winners, 11)
