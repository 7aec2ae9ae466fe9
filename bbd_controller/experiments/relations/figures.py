"""Marked pictures and mental maps. matplotlib loads slowly, so import this only to draw."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.colors import is_color_like
from matplotlib.figure import Figure

from bbd_controller.experiments.relations.listener import Reply
from bbd_controller.messages.images import shrunk
from bbd_controller.plotting.drawing import BLUE, GREY, save
from bbd_controller.plotting.fields import draw_field

_OUTLINED = [patheffects.withStroke(linewidth=4, foreground="black")]
_DRAWN_PX = 1000
# For each field: the axes along which its highest u is drawn, and the labels of the others.
_STAGES: dict[str, tuple[tuple[int, ...], str, str]] = {
    "target_search": ((1,), "x", "hue"),
    "targets": ((), "x", "y"),
    "body": ((), "x", "y"),
    "transform_x": ((1,), "x", "rx"),
    "transform_y": ((2,), "y", "ry"),
    "centred": ((), "dx", "dy"),
    "match": ((), "dx", "dy"),
}


def draw_reply(axes: Axes, picture: np.ndarray, cell_px: float, reply: Reply) -> None:
    """The target gets a solid frame, and the reference a dotted one."""
    rows, columns = picture.shape[:2]
    axes.imshow(shrunk(picture, _DRAWN_PX), extent=(0, columns, rows, 0))
    for mask, style in ((reply.target, "-"), (reply.reference, ":")):
        if len(cells := np.argwhere(mask)):
            top, left = (cells.min(0) - 1) * cell_px
            bottom, right = (cells.max(0) + 2) * cell_px
            frame = [left, right, right, left, left], [top, top, bottom, bottom, top]
            axes.plot(*frame, style, color="white", linewidth=2, path_effects=_OUTLINED)
    is_where = reply.sentence.relation is None and reply.is_match
    title = reply.where if is_where else f"{reply.sentence}{'' if reply.is_match else ': no match'}"
    axes.set(xlim=(0, columns), ylim=(rows, 0))
    axes.set_title(title, fontsize=10)
    axes.set_axis_off()


def draw_replies(path: Path, shown: Sequence[tuple[np.ndarray, float, Reply]]) -> None:
    columns = min(len(shown), 3)
    rows, width_in = -(-len(shown) // columns), 7 if columns == 1 else 3.5
    figure = Figure(figsize=(width_in * columns, 0.82 * width_in * rows), layout="constrained")
    for number, each in enumerate(shown, 1):
        draw_reply(figure.add_subplot(rows, columns, number), *each)
    save(figure, path)


def draw_stages(
    path: Path, picture: np.ndarray, cell_px: float, reply: Reply, u: Mapping[str, np.ndarray]
) -> None:
    first, *panels = (figure := Figure(figsize=(12, 6), layout="constrained")).subplots(2, 4).flat
    draw_reply(first, picture, cell_px, reply)
    for axes, (name, (hidden, *labels)) in zip(panels, _STAGES.items(), strict=True):
        draw_field(axes, u[name].max(axis=hidden), name, *labels)
        axes.set_aspect("auto")
    save(figure, path)


def draw_angles(path: Path, cans: Sequence[tuple[float, bool]], edge_deg: float) -> None:
    """Draw each can of the target's colour by its angle, and whether it was marked."""
    axes = (figure := Figure(figsize=(8, 2.2), layout="constrained")).subplots()
    axes.plot(*np.reshape(cans, (-1, 2)).T, "|", color=BLUE, markersize=18)
    axes.axvline(edge_deg, color=GREY, linestyle=":")
    axes.set(xlim=(0, 180), xticks=range(0, 181, 15), ylim=(-0.6, 1.6))
    axes.set_yticks([0, 1], ["not marked", "marked"])
    axes.set_xlabel("a can's least angle from the relation's axis through a reference (degrees)")
    save(figure, path)


def draw_map(path: Path, objects: Mapping[str, np.ndarray]) -> None:
    axes = (figure := Figure(figsize=(5, 4), layout="constrained")).subplots()
    for colour, mask in objects.items():
        y, x = np.argwhere(mask).mean(axis=0)
        axes.plot(x, y, "o", markersize=22, color=colour if is_color_like(colour) else GREY)
        axes.annotate(colour, (x, y), (0, -24), textcoords="offset points", ha="center")
    axes.set(xlabel="x (cells)", ylabel="y (cells)")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.25)
    axes.invert_yaxis()
    save(figure, path)
