"""Shared colours and plotting helpers. Import this only to draw: matplotlib loads slowly."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.backend_bases import get_registered_canvas_class
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from bbd_controller.core.files import atomic
from bbd_controller.core.interventions import Move
from bbd_controller.core.scene import GOALS
from bbd_controller.core.signals import Scenery
from bbd_controller.plotting.formats import COPY_FORMAT

# The Okabe-Ito palette, which is safe for colour-blind readers.
COLOURS = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"
BLUE, RED, GREEN, PURPLE, ORANGE = COLOURS[:5]
GREY = "#555555"
_HEADINGS = 25
_MAX_LABELS = 12  # Time labels on one map.
_MAX_LABEL = 30  # Characters of a category's name.
_CHARACTER_IN, _SLANTED_IN = 0.085, 0.18  # The width of a character, and of a slanted label.
# Journals refuse Type 3 fonts. Without a salt, an SVG's ids are random.
_VECTOR_STYLE: Any = {"pdf.fonttype": 42, "svg.hashsalt": "bbd_controller"}
_NO_DATE = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}
_DPI, _VECTOR_DPI = 130, 300  # The second is for the images within.
_Place = tuple[float, float]


def despine(figure: Figure) -> None:
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)


class NotebookFigure(Figure):
    """A figure that a notebook shows, although pyplot does not know of it."""

    def _repr_png_(self) -> bytes:
        self.savefig(picture := BytesIO(), format="png", dpi=100)
        return picture.getvalue()


def save(figure: Figure, path: Path) -> None:
    """Write a figure in the format of the path's suffix. The same figure gives the same bytes."""
    despine(figure)
    write(figure, path)
    if COPY_FORMAT.get() not in ("", path.suffix[1:]):
        write(figure, path.with_suffix(f".{COPY_FORMAT.get()}"))


def write(figure: Figure, path: Path) -> None:
    with atomic(path) as partial, rc_context(_VECTOR_STYLE):
        render(figure, partial, path.suffix[1:], _DPI if path.suffix == ".png" else _VECTOR_DPI)


def render(figure: Figure, target: Path | BytesIO, figure_format: str, dpi: float) -> None:
    """Like `savefig`, which would draw the whole figure once more only to lay it out."""
    canvas, engine, screen_dpi = figure.canvas, figure.get_layout_engine(), figure.dpi
    figure.set_dpi(get_registered_canvas_class(figure_format)(figure).fixed_dpi or dpi)
    try:
        if engine:
            engine.execute(figure)
        figure.set_layout_engine(None)
        figure.savefig(target, format=figure_format, dpi=dpi, metadata=_NO_DATE.get(figure_format))
    finally:
        figure.set_layout_engine(engine)
        figure.set_dpi(screen_dpi)
        figure.set_canvas(canvas)


def literal(text: str) -> str:
    """Return a user's text so that matplotlib does not read it as mathematics."""
    return text.replace("$", r"\$")


def category_labels(labels: Sequence[str]) -> list[str]:
    """Return tick labels. A long one keeps its end, where file names differ."""
    cut = (text if len(text) <= _MAX_LABEL else f"...{text[3 - _MAX_LABEL :]}" for text in labels)
    return list(map(literal, cut))


def label_categories(axes: Axes, labels: Sequence[str]) -> None:
    """Put categories at x = 0, 1, ..., with slanted labels if level ones would collide."""
    texts, width_in = category_labels(labels), axes.get_position().width * axes.figure.bbox.width
    width_in /= axes.figure.dpi
    is_crowded = len(texts) * (max(map(len, texts)) + 1) * _CHARACTER_IN > width_in
    style: dict[str, Any] = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"}
    step = -(-len(texts) // max(1, int(width_in / _SLANTED_IN))) if is_crowded else 1
    axes.set_xticks(range(0, len(texts), step), texts[::step], **(style if is_crowded else {}))
    axes.set_xlim(-0.6, len(texts) - 0.4)


def positions_m(poses: Mapping[str, np.ndarray]) -> np.ndarray:
    return np.column_stack([poses["x_m"], poses["y_m"]])


def draw_path(
    axes: Axes,
    poses: Mapping[str, np.ndarray],
    scenery: Scenery | None,
    moves: Sequence[Move] = (),
    colour: str = BLUE,
    width: float = 1.2,
) -> None:
    """Draw a path on its map. It breaks wherever a pose is NaN."""
    axes.plot(poses["x_m"], poses["y_m"], color=colour, linewidth=width, zorder=1.9)
    draw_floor(axes, positions_m(poses), scenery, moves)


def draw_floor(
    axes: Axes, points_m: np.ndarray, scenery: Scenery | None, moves: Sequence[Move] = ()
) -> None:
    """Draw a map's scenery and the ends of a path of shape (points, 2), but not the path itself."""
    if len(points_m := points_m[np.isfinite(points_m).all(axis=1)]):
        axes.plot(*points_m[0], "o", color=GREY, label="start", zorder=4)
        axes.plot(*points_m[-1], "s", color="black", markersize=4, label="end", zorder=6)
    else:
        axes.text(0.5, 0.7, "no odometry", ha="center", transform=axes.transAxes)
    if scenery and scenery.goal_m:
        for place_m in draw_goal(axes, scenery.goal_m, moves, RED, scenery.goal_name):
            axes.add_patch(Circle(place_m, scenery.goal_radius_m, color=RED, alpha=0.12, lw=0))
        moves = [move for move in moves if move.name not in GOALS]
    for number, move in enumerate(moves):
        _draw_drag(axes, move, PURPLE, None if number else "moved by hand")
        axes.plot(*move.from_m[:2], "D", color=PURPLE, markersize=4, markerfacecolor="none")
        axes.plot(*move.places_m[-1][:2], "D", color=PURPLE, markersize=4)
        if number < _MAX_LABELS:
            _label(axes, move.places_m[-1], f"{move.name}, {move.times_s[-1]:.1f} s", GREY)
    if scenery:
        _draw_walls(axes, scenery)
    legend_above(axes)
    axes.set(xlabel="x (m)", ylabel="y (m)")
    # A room sets the axes' limits. On an open floor, a straight path would leave them no height.
    axes.set_aspect("equal", adjustable="box" if scenery and scenery.walls_m else "datalim")
    axes.margins(0.08)


def draw_headings(axes: Axes, poses: Mapping[str, np.ndarray]) -> None:
    """Draw which way a holonomic base faced, at equal times: its path does not show that."""
    every = len(poses["x_m"]) // _HEADINGS + 1
    x_m, y_m, heading_rad = (poses[name][::every] for name in ("x_m", "y_m", "heading_rad"))
    style: dict[str, Any] = {"units": "inches", "scale": 5, "width": 0.012, "zorder": 4}
    axes.quiver(x_m, y_m, np.cos(heading_rad), np.sin(heading_rad), color=ORANGE, **style)
    axes.plot([], [], marker="$\\rightarrow$", ls="", markersize=10, color=ORANGE, label="facing")


def _draw_walls(axes: Axes, scenery: Scenery) -> None:
    if len(ends_m := scenery.ends_m):
        apart_m = np.pad(ends_m, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        axes.plot(*apart_m.reshape(-1, 2).T, color="black", linewidth=2, solid_capstyle="round")
    for corners_m in filter(None, scenery.objects_m):
        axes.fill(*np.transpose(corners_m), facecolor="#DDDDDD", edgecolor=GREY)


def draw_goal(
    axes: Axes, first_m: _Place, moves: Sequence[Move], colour: str, label: str | None = None
) -> list[_Place]:
    """Draw a star at each place where the goal stood, with its times. Return those places."""
    style: dict[str, Any] = {"color": colour, "markersize": 12, "zorder": 5}
    places_m, place_m, since_s = [], first_m, 0.0
    for move in (move for move in moves if move.name in GOALS):
        if move.time_s > since_s:
            places_m.append(place_m)
            axes.plot(*place_m, "*", markerfacecolor="none", **style)
            if len(places_m) < _MAX_LABELS:
                _label(axes, place_m, f"{since_s:.1f} to {move.time_s:.1f} s", colour)
        if move.times_s[-1] > 0:  # Otherwise it was moved before the run began.
            _draw_drag(axes, move, colour)
        (x_m, y_m, *_), since_s = move.places_m[-1], move.times_s[-1]
        place_m = x_m, y_m
    axes.plot(*place_m, "*", label=label, **style)
    if since_s:
        _label(axes, place_m, f"from {since_s:.1f} s", colour)
    return [*places_m, place_m]


def _draw_drag(axes: Axes, move: Move, colour: str, label: str | None = None) -> None:
    track_m = [place_m[:2] for place_m in (move.from_m, *move.places_m)]
    axes.plot(*np.transpose(track_m), ":", color=colour, linewidth=1, label=label)


def _label(axes: Axes, place_m: Sequence[float], text: str, colour: str) -> None:
    style: dict[str, Any] = {"color": colour, "fontsize": 8, "ha": "center", "parse_math": False}
    at_m = place_m[0], place_m[1]
    axes.annotate(text, at_m, (0, -15), textcoords="offset points", zorder=7, **style)


def legend_above(axes: Axes, columns: int = 5) -> None:
    if axes.get_legend_handles_labels()[0]:
        spacing = {"borderaxespad": 0.1, "columnspacing": 1.0, "handletextpad": 0.4}
        style: dict[str, Any] = {"frameon": False, "ncols": columns, **spacing}
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), **style)


def broken_at_wraps(angle_rad: np.ndarray) -> np.ndarray:
    """Insert NaN where an angle wraps, so that a plotted line breaks there."""
    wraps = np.abs(np.diff(angle_rad, axis=0, prepend=angle_rad[:1])) > np.pi
    return np.where(wraps, np.nan, angle_rad)


def draw_signals(axes: Axes, time_s: np.ndarray, signals: Mapping[str, np.ndarray]) -> None:
    for index, (name, values) in enumerate(signals.items()):
        axes.plot(time_s, values, color=COLOURS[index % len(COLOURS)], label=name, linewidth=1.2)
    legend_above(axes)
