"""Report figures of the robot's path, commands and joints, and of topics in other tools' bags."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from bbd_controller.analysis import figures
from bbd_controller.analysis.figures import Drawn, Subject, draw_line, drawn, page_wide, stacked
from bbd_controller.analysis.samples import LARGEST
from bbd_controller.analysis.series import Fields
from bbd_controller.core.scene import GOALS
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, RANGE_TOPIC
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import BLUE, COLOURS, ORANGE, RED
from bbd_controller.recording import manifest

_FAINT = "#B5B5B5"
_JOINT_MARGIN = 0.01  # So that a joint at rest is a flat line, and not its noise enlarged.
_COMMANDS = (manifest.REQUESTED, _FAINT, "requested"), (manifest.APPLIED, BLUE, "applied")


def _points_m(pose: Fields | None) -> np.ndarray:
    points_m = np.column_stack([pose["x_m"], pose["y_m"]]) if pose else np.empty((0, 2))
    return np.asarray(points_m[(np.abs(points_m) < LARGEST).all(axis=1)])


def _is_holonomic(subject: Subject) -> bool:
    run = subject.summary.run
    return bool(run and run.manifest.config.get("body.kinematics") == "holonomic")


def _distance(subject: Subject) -> tuple[np.ndarray, np.ndarray] | None:
    """Return times and the true distance to the goal, which only a simulation knows."""
    pose, scenery = subject.series.get(ODOMETRY_TOPIC), subject.scenery
    if not (pose and scenery and scenery.goal_m):
        return None
    moved = [
        (time_s, *place_m[:2])
        for move in subject.moves
        if move.name in GOALS
        for time_s, place_m in zip(move.times_s, move.places_m, strict=True)
    ]
    goals = np.array([(-np.inf, *scenery.goal_m), *moved])
    # A move takes effect after the readings of its tick.
    _, x_m, y_m = goals[np.searchsorted(goals[1:, 0], pose["time_s"])].T
    return pose["time_s"], np.hypot(pose["x_m"] - x_m, pose["y_m"] - y_m)


def path(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    if subject.summary.run is None or subject.is_fixed_arm:
        return
    columns = 2 if RANGE_TOPIC in subject.series else 1
    floor, *others = panels = page_wide(3.1).subplots(1, columns, squeeze=False)[0]
    points_m = _points_m(subject.series.get(ODOMETRY_TOPIC))
    floor.plot(*points_m.T, color=BLUE, linewidth=1.2, zorder=3)
    if len(points_m) and _is_holonomic(subject):
        drawing.draw_headings(floor, subject.series[ODOMETRY_TOPIC])
    drawing.draw_floor(floor, points_m, subject.scenery, subject.moves)
    if not others:
        yield drawn([floor], "The path, from odometry.")
        return
    distance, actual = others[0], _distance(subject)
    if ranges := subject.series.get(RANGE_TOPIC):
        colour = _FAINT if actual else BLUE
        draw_line(distance, ranges["time_s"], ranges["range_m"], color=colour, label="read")
    if actual:
        draw_line(distance, *actual, color=BLUE, label="true")
    distance.set(xlabel="time (s)", ylabel="distance to the goal (m)")
    if span_s[1] > span_s[0]:
        distance.set_xlim(span_s)
    drawing.legend_above(distance)
    truth = ", and the true distance" if actual else ", which may have any offset"
    yield drawn(list(panels), f"(a) The path, from odometry. (b) The range that was read{truth}.")


def commands(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    if subject.summary.run is None or subject.is_fixed_arm:
        return
    fields = {"linear_mps": "speed (m/s)", "angular_radps": "turn (rad/s)"}
    if _is_holonomic(subject):
        fields = {
            "linear_mps": "forward (m/s)",
            "sideways_mps": "left (m/s)",
            "angular_radps": "turn (rad/s)",
        }
    panels = stacked(len(fields), span_s)
    for axes, (field, label) in zip(panels, fields.items(), strict=True):
        for name, colour, source in _COMMANDS:
            if twists := subject.series.get(name):
                draw_line(axes, twists["time_s"], twists[field], color=colour, label=source)
        _shade_stops(axes, subject)
        axes.set_ylabel(label)
    drawing.legend_above(panels[0])
    yield drawn(panels, "What the brain requested, and what the safety gate sent to the wheels.")


def _travel(positions: np.ndarray) -> float:
    known = positions[np.abs(positions) < LARGEST]
    return float(np.ptp(known)) if len(known) else 0.0


def joints(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    """Draw the joints that move most, of a robot with joints.urdf."""
    run = subject.summary.run
    measured = {
        field.removesuffix("_position"): (fields["time_s"], positions)
        for name, fields in subject.series.items()
        for field, positions in fields.items()
        if name.partition("#")[0] == JOINTS_TOPIC and field != "time_s"
    }
    if not (measured and run and run.manifest.config.get("joints.urdf")):
        return
    most = sorted(measured, key=lambda name: -_travel(measured[name][1]))[: figures.MAX_PANELS]
    panels = stacked(len(most), span_s, panel_in=0.9)
    for axes, name in zip(panels, (name for name in measured if name in most), strict=True):
        draw_line(axes, *measured[name], color=BLUE)
        _shade_stops(axes, subject)
        axes.set_title(figures.safe_label(name), fontsize=8.5, pad=3)
        low, high = axes.get_ylim()
        axes.set_ylim(low - _JOINT_MARGIN, high + _JOINT_MARGIN)
    which = f"the {len(most)} joints that move most" if len(most) < len(measured) else "each joint"
    caption = f"The measured position of {which}, in radians, or in metres if it slides."
    yield drawn(panels, caption + " The gate's stops are shaded." * bool(subject.summary.stops))


def _shade_stops(axes: Axes, subject: Subject) -> None:
    for latched, colour, why in ((True, RED, "gate latched"), (False, ORANGE, "obstacle")):
        spans_s = [stop[:2] for stop in subject.summary.stops if stop.latched == latched]
        figures.shade(axes, spans_s, colour, why)


def standard(name: str, fields: Fields, span_s: tuple[float, float]) -> Drawn:
    """Draw a topic of another tool's bag."""
    plotted = [field for field in fields if field != "time_s"][: figures.MAX_PANELS]
    if "x_m" in fields:
        floor, points_m = page_wide(3.1).subplots(), _points_m(fields)
        floor.plot(*points_m.T, color=BLUE)
        drawing.draw_floor(floor, points_m, None)
        return drawn([floor], name)
    panels = stacked(len(plotted), span_s, panel_in=1.1)
    for axes, field in zip(panels, plotted, strict=True):
        marker = "." if len(fields[field]) < 100 else ""
        draw_line(axes, fields["time_s"], fields[field], color=BLUE, marker=marker)
        axes.set_ylabel(figures.safe_label(field))
    more = len(fields) - 1 - len(plotted)
    return drawn(panels, name + f" (and {more} more fields, which --csv exports)" * bool(more))


def comparison(subjects: Sequence[Subject]) -> Iterator[Drawn]:
    runs = [each for each in subjects if each.summary.run and RANGE_TOPIC in each.series]
    if len(runs) < 2:
        return
    figure = page_wide(3.3)
    floor, distance = panels = figure.subplots(1, 2)
    for i, subject in enumerate(runs):
        colour, dashes = COLOURS[i % len(COLOURS)], "-" if i < len(COLOURS) else "--"
        floor.plot(*_points_m(subject.series.get(ODOMETRY_TOPIC)).T, color=colour, linestyle=dashes)
        if (scenery := subject.scenery) and scenery.goal_m:
            drawing.draw_goal(floor, scenery.goal_m, subject.moves, colour)
        ranges = subject.series.get(RANGE_TOPIC)
        if line := _distance(subject) or (ranges and (ranges["time_s"], ranges["range_m"])):
            label = f" {figures.safe_label(subject.label)}{subject.intervention_note}"
            draw_line(distance, *line, label=label, color=colour, linestyle=dashes)
        figures.mark_times(distance, subject.interventions, colour)
    floor.set(xlabel="x (m)", ylabel="y (m)")
    floor.set_aspect("equal", adjustable="datalim")
    floor.margins(0.12)
    distance.set(xlabel="time (s)", ylabel="distance to the goal (m)")
    figure.legend(frameon=False, loc="outside lower center", ncols=2)
    caption = "(a) Paths and goals. (b) The true distance or, for a real robot, the range read."
    caption += " Dotted lines mark interventions." * any(each.interventions for each in runs)
    yield drawn(list(panels), caption)
