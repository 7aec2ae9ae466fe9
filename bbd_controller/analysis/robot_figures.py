"""Report figures of the robot's path, commands and joints, and of topics in other tools' bags."""

from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.axes import Axes

from bbd_controller.analysis import figures
from bbd_controller.analysis.figures import Drawn, Subject, drawn, page_wide, stacked
from bbd_controller.analysis.series import Fields
from bbd_controller.core.scene import GOALS
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, RANGE_TOPIC
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import BLUE, COLOURS, ORANGE, RED
from bbd_controller.recording import manifest

_FAINT = "#B5B5B5"
_LEAST_TRAVEL_M = 0.05  # The odometry of a robot that stands still may drift by less.
_LEAST_JOINT_TRAVEL = 0.002  # In radians or metres.
_JOINT_MARGIN = 0.01  # So that a joint's noise is not enlarged to fill a panel.
_COMMANDS = (manifest.REQUESTED, _FAINT, "requested"), (manifest.APPLIED, BLUE, "applied")
_VELOCITIES = {
    "linear_mps": "forward (m/s)",
    "sideways_mps": "left (m/s)",
    "angular_radps": "turn (rad/s)",
}


def _range_of(values: np.ndarray) -> float:
    known = values[np.isfinite(values)]
    return float(np.ptp(known)) if len(known) else 0.0


def _commanded(subject: Subject) -> list[str]:
    """Return the components of the base's velocity that were ever other than zero."""
    twists = [subject.series[name] for name, _, _ in _COMMANDS if name in subject.series]
    return [key for key in _VELOCITIES if any(np.nan_to_num(each[key]).any() for each in twists)]


def _path(subject: Subject) -> Fields | None:
    """Return the odometry, unless the base stood still, as a NAO that only moves its arms does."""
    pose = subject.series.get(ODOMETRY_TOPIC)
    if not (pose and subject.summary.run):
        return None
    has_moved = max(_range_of(pose["x_m"]), _range_of(pose["y_m"])) > _LEAST_TRAVEL_M
    return pose if has_moved or _commanded(subject) else None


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


def _range_read(subject: Subject) -> tuple[np.ndarray, np.ndarray] | None:
    ranges = subject.series.get(RANGE_TOPIC) if subject.summary.run else None
    return (ranges["time_s"], ranges["range_m"]) if ranges else None


def path(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    pose, actual, read = _path(subject), _distance(subject), _range_read(subject)
    count, captions = bool(pose) + bool(actual or read), []
    if not count:
        return
    panels = list(page_wide(3.3 if count > 1 else 4.2).subplots(1, count, squeeze=False)[0])
    if pose:
        assert subject.summary.run
        if subject.summary.run.manifest.config.get("body.kinematics") == "holonomic":
            drawing.draw_headings(panels[0], pose)
        drawing.draw_path(panels[0], pose, subject.scenery, subject.moves)
        broken = ", and broken where the bag has none" * bool(np.isnan(pose["x_m"]).any())
        captions.append(f"The path, from odometry{broken}.")
    if actual or read:
        captions.append(_draw_distance(panels[-1], actual, read))
        figures.set_times(panels[-1], span_s)
    yield drawn(panels, "(a) {} (b) {}".format(*captions) if count > 1 else captions[0])


def _draw_distance(
    axes: Axes, actual: Sequence[np.ndarray] | None, read: Sequence[np.ndarray] | None
) -> str:
    """Return the caption."""
    if read:
        axes.plot(*read, color=_FAINT if actual else BLUE, label="sensor")
    if actual:
        axes.plot(*actual, color=BLUE, label="true")
    axes.set_ylabel("distance to the goal (m)")
    if actual and read:
        drawing.legend_above(axes)
        return "The true distance, and in grey what the range sensor read."
    return "The true distance." if actual else "What the range sensor read; it may have an offset."


def commands(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    if not (subject.summary.run and (keys := _commanded(subject))):
        return
    panels = stacked(len(keys), span_s)
    for axes, key in zip(panels, keys, strict=True):
        axes.update_datalim([(0, 0)], updatex=False)  # Or a steady speed shows its rounding.
        for name, colour, source in _COMMANDS:
            if twists := subject.series.get(name):
                axes.plot(twists["time_s"], twists[key], color=colour, label=source)
        _shade_stops(axes, subject)
        axes.set_ylabel(_VELOCITIES[key])
    drawing.legend_above(panels[0])
    caption = "The velocity that the brain requested, and what the safety gate sent to the base."
    yield drawn(panels, caption + " Grey shows only where they differ.")


def joints(subject: Subject, span_s: tuple[float, float]) -> Iterator[Drawn]:
    """Draw the joints that move most, of a robot with joints.urdf."""
    run = subject.summary.run
    moving = {
        field.removesuffix("_position"): (fields["time_s"], positions)
        for name, fields in subject.series.items()
        if name.partition("#")[0] == JOINTS_TOPIC
        for field, positions in fields.items()
        if field != "time_s" and _range_of(positions) > _LEAST_JOINT_TRAVEL
    }
    if not (moving and run and run.manifest.config.get("joints.urdf")):
        return
    most = sorted(moving, key=lambda name: -_range_of(moving[name][1]))[: figures.MAX_PANELS]
    panels = stacked(len(most), span_s, panel_in=0.9)
    for axes, name in zip(panels, (name for name in moving if name in most), strict=True):
        axes.plot(*moving[name], color=BLUE)
        _shade_stops(axes, subject)
        axes.set_title(figures.safe_label(name), fontsize=8.5, pad=3)
        low, high = axes.get_ylim()
        axes.set_ylim(low - _JOINT_MARGIN, high + _JOINT_MARGIN)
    which = "each joint that moved"
    which = f"the {len(most)} joints that moved most" if len(most) < len(moving) else which
    caption = f"The measured position of {which}, in radians, or in metres if it slides."
    yield drawn(panels, caption + " The gate's stops are shaded." * bool(subject.summary.stops))


def _shade_stops(axes: Axes, subject: Subject) -> None:
    for latched, colour, why in ((True, RED, "gate latched"), (False, ORANGE, "obstacle")):
        spans_s = [stop[:2] for stop in subject.summary.stops if stop.latched == latched]
        figures.shade(axes, spans_s, colour, why)


def standard(name: str, fields: Fields, span_s: tuple[float, float]) -> Drawn:
    """Draw a topic of another tool's bag. Constant fields are left out, unless all are."""
    keys = [key for key in fields if key != "time_s"]
    varying = [key for key in keys if _range_of(fields[key])]
    if {"x_m", "y_m"} <= {*keys} and {"x_m", "y_m"} & {*varying}:
        drawing.draw_path(floor := page_wide(3.3).subplots(), fields, None)
        return drawn([floor], name)
    plotted = (varying or keys)[: figures.MAX_PANELS]
    panels = stacked(len(plotted), span_s, panel_in=1.1)
    for axes, key in zip(panels, plotted, strict=True):
        marker = "." if len(fields[key]) < 100 else ""
        axes.plot(fields["time_s"], fields[key], color=BLUE, marker=marker)
        axes.set_ylabel(figures.safe_label(key))
    which = "constant " * (len(varying) == len(plotted))
    more = f" ({which}fields not drawn: {len(keys) - len(plotted)}; --csv exports all)"
    return drawn(panels, name + more * (len(keys) > len(plotted)))


def comparison(subjects: Sequence[Subject]) -> Iterator[Drawn]:
    runs = [(each, line) for each in subjects if (line := _distance(each) or _range_read(each))]
    if len(runs) < 2:
        return
    figure, has_paths = page_wide(3.3), any(_path(subject) for subject, _ in runs)
    *floors, distance = panels = list(figure.subplots(1, 1 + has_paths, squeeze=False)[0])
    for i, (subject, line) in enumerate(runs):
        colour, dashes = COLOURS[i % len(COLOURS)], "-" if i < len(COLOURS) else "--"
        if pose := _path(subject):
            floors[0].plot(pose["x_m"], pose["y_m"], color=colour, linestyle=dashes)
            if (scenery := subject.scenery) and scenery.goal_m:
                drawing.draw_goal(floors[0], scenery.goal_m, subject.moves, colour)
        label = f" {figures.safe_label(subject.label)}{subject.intervention_note}"
        distance.plot(*line, label=label, color=colour, linestyle=dashes)
        figures.mark_times(distance, subject.interventions, colour)
    for floor in floors:
        floor.set(xlabel="x (m)", ylabel="y (m)")
        floor.set_aspect("equal", adjustable="datalim")
        floor.margins(0.12)
    distance.set(xlabel="time (s)", ylabel="distance to the goal (m)")
    figure.legend(frameon=False, loc="outside lower center", ncols=2)
    caption = "(a) Each path, with a star at its goal. (b) " * has_paths
    caption += "The true distance or, for a real robot, the range read."
    caption += " Dotted lines mark interventions." * any(each.interventions for each, _ in runs)
    yield drawn(panels, caption)
