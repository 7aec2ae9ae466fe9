"""The figures of the preference agent."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.core.interventions import Move, moves_in
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.preference.protocols import (
    PAIRS,
    SWAP_SHARES,
    Agent,
    ChoiceStats,
    changes,
)
from bbd_controller.experiments.preference.task import NEITHER, PairResult
from bbd_controller.plotting import drawing
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREY, ORANGE, legend_above, save
from bbd_controller.runtime.observer import Observer

LIGHTS = {"A": ORANGE, "B": BLUE}
_MOST_NUMBERED = 32  # Pairs. More numbers would hide each other.


def draw_path(
    axes: Axes,
    series: Mapping[str, np.ndarray],
    shown: Sequence[Mapping[str, Any]],
    moves: Sequence[Move],
) -> None:
    lights_m = np.reshape([pair["lights_m"] for pair in shown], (-1, len(LIGHTS), 2))
    for places_m, (name, colour) in zip(lights_m.swapaxes(0, 1), LIGHTS.items(), strict=True):
        label = f"light {name}" if shown else None
        axes.plot(*places_m.T, "*", color=colour, markersize=12, label=label)
        for index in range(0, len(shown), len(shown) // _MOST_NUMBERED + 1):
            style: dict[str, Any] = {"textcoords": "offset points", "fontsize": 8}
            axes.annotate(str(index + 1), places_m[index], (5, 5), **style)
    drawing.draw_path(axes, series, None, moves, GREY)


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    figure = Figure(figsize=(9, 6), layout="constrained")
    draw_path(figure.subplots(), run.series(), outcome.get("presentations", []), moves_in(outcome))
    return figure


def draw_series(path: Path, series: Mapping[str, PairResult]) -> None:
    """Draw the first sequence of each condition in a row."""
    figure = Figure(figsize=(11, 6), layout="constrained")
    rows = figure.subplots(len(series), 2, sharex=True, sharey="col", squeeze=False)
    labels = "final distance (m)", "share of neurons in the light's bands"
    for row, (title, shown) in zip(rows, series.items(), strict=True):
        for axes, both, label in zip(row, shown, labels, strict=True):
            for values, (name, colour) in zip(both[:, 0], LIGHTS.items(), strict=True):
                numbers = np.arange(len(values)) + 1
                axes.plot(numbers, values, ".-", color=colour, lw=0.7, label=f"light {name}")
            axes.set(title=title, ylabel=label)
    for axes in rows[-1]:
        axes.set_xlabel("presentation")
    figure.legend(handles=axes.lines, loc="outside upper center", ncols=2, frameon=False)
    save(figure, path)


def draw_maps(path: Path, maps: np.ndarray, commitment: np.ndarray, marks: Sequence[float]) -> None:
    """Draw the most and the least committed state in each half of the sequence."""
    figure = Figure(figsize=(12, 6), layout="constrained")
    axes = figure.subplot_mosaic("abcd;eeee", height_ratios=[3, 2])
    halves = np.array_split(np.arange(1, len(maps)), 2)
    picked = sorted(h[pick(commitment[h])] for h in halves for pick in (np.argmax, np.argmin))
    angles_deg = np.linspace(-180, 180, maps.shape[1], endpoint=False)
    kinds = {0: ("to A", ORANGE), 1: ("to B", BLUE), NEITHER: ("to neither", "black")}
    for letter, number in zip("abcd", picked, strict=True):
        for choice, (label, colour) in kinds.items():
            points_deg = angles_deg[np.argwhere(maps[number] == choice).T]
            axes[letter].plot(*points_deg, "o", color=colour, label=label if letter == "a" else "")
        axes[letter].set(title=f"After {number} pairs", xlabel="bearing of A (°)", aspect=1)
    axes["a"].set_ylabel("bearing of B (°)")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    axes["e"].plot(commitment, ".-", color=GREY)
    for mark in marks:
        axes["e"].axhline(mark, color=GREY, linestyle=":")
    axes["e"].set(xlabel="pairs seen", ylabel="share that leads to one light")
    save(figure, path)


def draw_tests(path: Path, agent: Agent) -> None:
    figure = Figure(figsize=(11, 4), layout="constrained")
    swapped, arrivals = figure.subplots(1, 2)
    swapped.plot(SWAP_SHARES, agent.swaps[:, 0], "o-", color=BLUE, label="follows its light")
    swapped.plot(SWAP_SHARES, agent.swaps[:, 1], "s-", color=ORANGE, label="ends at the other")
    swapped.set(xlabel="share of the way covered at the swap", ylabel="share of agents")
    later = {"as evolved": agent.later, "frozen": agent.frozen, "sensors crossed": agent.crossed}
    for (label, choices), colour in zip(later.items(), COLOURS, strict=False):
        arrivals.plot((choices != NEITHER).mean(axis=0), color=colour, label=label)
    arrivals.set(xlabel="pairs since the change", ylabel="share that ends at a light")
    for axes in (swapped, arrivals):
        axes.set_ylim(-0.02, 1.02)
        legend_above(axes)
    save(figure, path)


def draw_evolutions(
    path: Path, evolved: Sequence[Agent], never_plastic: Sequence[ChoiceStats]
) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    rows = [(a.plastic.changes, changes(a.frozen).mean(), a.fixed.changes) for a in evolved]
    axes.plot(np.transpose(rows), "o-", color=BLUE, linewidth=0.6, alpha=0.6)
    others = [each.changes for each in never_plastic]
    axes.plot(3 + np.linspace(-0.2, 0.2, len(others)), others, "o", color=ORANGE, alpha=0.6)
    axes.set_xticks(range(4), ["as evolved", "frozen later", "off from birth", "evolved without"])
    axes.set_yscale("symlog", linthresh=1)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel="plasticity", ylabel=f"changes of light in {PAIRS} pairs", ylim=(-0.1, PAIRS))
    save(figure, path)
