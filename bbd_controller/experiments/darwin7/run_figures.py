"""The figures of one run."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bbd_controller.core.interventions import moves_in
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.darwin7.encounters import Encounter, Kind, correct
from bbd_controller.plotting.drawing import BLUE, GREY, RED, draw_path, legend_above
from bbd_controller.runtime.observer import Observer

WINDOW = 5
_STYLES: dict[Kind, Any] = {"good": (BLUE, "o"), "bad": (RED, "s"), "unknown": (GREY, "x")}
_RESPONSES = "aversive", "none", "appetitive"


def draw_learning(responses: Axes, curve: Axes, encounters: Sequence[Encounter]) -> None:
    for kind, (colour, marker) in _STYLES.items():
        if not (own := [each for each in encounters if each.kind == kind]):
            continue
        levels = [_RESPONSES.index(each.response) for each in own]
        label = "not tasted" if kind == "unknown" else f"{kind} blocks"
        times_s = [each.time_s for each in own]
        responses.plot(times_s, levels, marker, color=colour, markersize=4, label=label)
        if kind != "unknown":
            right = correct(own, kind)
            shares = [100 * right[: n + 1][-WINDOW:].mean() for n in range(len(right))]
            size = 5 if kind == "good" else 2.5  # So that one does not hide the other.
            blocks = range(1, len(right) + 1)
            curve.plot(blocks, shares, f"{marker}-", color=colour, markersize=size)
    responses.set(xlabel="time (s)", ylabel="response\nbefore tasting", ylim=(-0.4, 2.4))
    responses.set_yticks(range(len(_RESPONSES)), _RESPONSES)
    legend_above(responses)
    curve.set(xlabel="block of its kind", ylabel=f"right, of the\nlast {WINDOW} (%)")
    curve.set_ylim(-5, 105)
    curve.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    figure = Figure(figsize=(11, 4.8), layout="constrained")
    axes = figure.subplot_mosaic("pr;pc", width_ratios=[4, 5])
    draw_path(axes["p"], run.series(), run.scenery, moves_in(outcome), width=0.7)
    draw_learning(axes["r"], axes["c"], [Encounter(**each) for each in outcome["encounters"]])
    return figure
