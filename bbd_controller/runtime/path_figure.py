"""The default figure of a run: a base's path, or an arm's joints. Import it late: it is slow."""

from matplotlib.figure import Figure

from bbd_controller.core.interventions import moves_in
from bbd_controller.core.signals import Outcome, Scenery
from bbd_controller.plotting import drawing
from bbd_controller.runtime.observer import SIDEWAYS, Observer


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    return draw_path(run, outcome, run.scenery) if run.config.has_base else _draw_joints(run)


def _draw_joints(run: Observer) -> Figure:
    figure, series = Figure(figsize=(9, 3.4), layout="constrained"), run.series()
    axes = figure.subplots()
    drawing.draw_signals(axes, series.pop("time_s"), series)
    axes.set(xlabel="time (s)", ylabel="position (rad, or m if it slides)")
    return figure


def draw_path(run: Observer, outcome: Outcome, scenery: Scenery | None) -> Figure:
    figure, series = Figure(figsize=(6, 5), layout="constrained"), run.series()
    axes = figure.subplots()
    if SIDEWAYS in series and "heading_rad" in series:
        drawing.draw_headings(axes, series)
    drawing.draw_path(axes, series, scenery, moves_in(outcome))
    return figure
