"""The figures of the catcher."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.brains.ctrnn.portrait import draw_portrait
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.catcher import oscillator
from bbd_controller.plotting.drawing import BLUE, GREEN, GREY, RED, legend_above, save
from bbd_controller.runtime.observer import Observer


def draw_position(
    axes: Axes, series: Mapping[str, np.ndarray], drops: Sequence[Mapping[str, Any]]
) -> None:
    axes.plot(series["time_s"], series["x_m"], color=BLUE, label="agent")
    for drop in drops:
        place, marker = (drop["time_s"], drop["x_m"]), "D" if drop["shape"] == "diamond" else "o"
        is_wrong = drop["told"] and drop["caught"] != drop["told"].startswith(drop["shape"])
        colour, fill = RED if is_wrong else GREEN, "full" if drop["caught"] else "none"
        axes.plot(*place, marker, color=colour, fillstyle=fill, markersize=9)
        label = f"told: catch {drop['told']}\n" if drop["told"] else ""
        label += f"{'caught' if drop['caught'] else 'avoided'} a {drop['shape']}"
        above = axes.get_xaxis_transform()
        axes.text(drop["time_s"], 1, label, transform=above, ha="right", va="top", fontsize=7.5)
    low_m, high_m = axes.get_ylim()
    axes.set(ylabel="x (m)", ylim=(low_m - 0.05, high_m + 0.4 * (high_m - low_m)))


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    series = run.series()
    figure = Figure(figsize=(10, 5), layout="constrained")
    position, rays = figure.subplots(2, sharex=True, height_ratios=[3, 1])
    draw_position(position, series, outcome["drops"])
    rays.step(series["time_s"], series["rays_hit"], color=GREY, linewidth=0.8)
    rays.set(xlabel="time (s)", ylabel="rays hit")
    return figure


def draw_sizes(
    path: Path, size_m: tuple[float, float], success: np.ndarray, marks: Mapping[str, float]
) -> None:
    figure = Figure(figsize=(8, 4), layout="constrained")
    axes, edges_m = figure.subplots(), np.linspace(*size_m, success.shape[1] + 1)
    for by_size, told, colour in zip(success, ("circles", "diamonds"), (BLUE, RED), strict=True):
        axes.stairs(100 * by_size, edges_m, baseline=None, color=colour, label=f"told {told}")
    for (label, mark), style in zip(marks.items(), (":", "--"), strict=True):
        axes.axhline(100 * mark, color=GREY, linestyle=style, label=label)
    axes.set(xlabel="diameter or side (m)", ylabel="drops done as told (%)", ylim=(50, 100))
    legend_above(axes)
    save(figure, path)


def draw_focus(path: Path, generations: np.ndarray, by_focus: Mapping[str, np.ndarray]) -> None:
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for (label, runs), colour in zip(by_focus.items(), (BLUE, RED, GREEN), strict=True):
        axes.plot(generations, 100 * runs.T, color=colour, linewidth=0.6, alpha=0.4)
        mean = 100 * runs.mean(axis=0)
        axes.plot(generations, mean, color=colour, linewidth=2.5, label=label)
    axes.set(xlabel="generation", ylabel="fresh drops done as told (%)")
    legend_above(axes)
    save(figure, path)


def draw_circuit(path: Path) -> None:
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    for axes, in_sight in zip(figure.subplots(1, 2), (False, True), strict=True):
        draw_portrait(axes, oscillator.circuit(in_sight))
        axes.set_title("An object in sight" if in_sight else "Nothing in sight", pad=26)
        legend_above(axes)
    save(figure, path)


def draw_drops(path: Path, traces: Sequence[np.ndarray]) -> None:
    figure = Figure(figsize=(11, 5), layout="constrained")
    columns = figure.subplots(2, 2, sharex=True, height_ratios=[3, 1]).T
    for (above, below), trace, shape in zip(columns, traces, ("Circles", "Diamonds"), strict=True):
        time_s, agent_m, object_m, instruction = trace
        above.plot(time_s, object_m, color=RED, linewidth=3, alpha=0.6, label="falling object")
        above.plot(time_s, agent_m, color=BLUE, label="agent")
        above.set_title(shape, pad=26)
        above.set_ylabel("x (m)")
        legend_above(above)
        below.plot(time_s, instruction, color=GREY)
        below.set(xlabel="time (s)", ylabel="own instruction")
        below.set_yticks([0, 1], ["circles", "diamonds"])
    save(figure, path)
