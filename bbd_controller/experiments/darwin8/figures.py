"""The figures of a run and of a reproduction."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize, hsv_to_rgb, to_rgba
from matplotlib.figure import Figure, SubFigure

from bbd_controller.core.brain import Signals
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments.darwin8 import groups
from bbd_controller.experiments.darwin8.presentations import Trial
from bbd_controller.experiments.darwin8.synchrony import GAPS_DEG
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREY, RED, legend_above, save
from bbd_controller.runtime.observer import Observer
from bbd_controller.sim.cards import KINDS

SHOWN = "V2_red", "V2_green", "V2_0", "V2_45", "V4_red", "V4_green", "IT", "Goal", "Salience"
_GROUP_COLOURS = BLUE, *(to_rgba(c, a) for c in COLOURS[1:3] for a in (1, 0.5)), GREY, COLOURS[3]


def draw_trials(axes: Axes, trials: Sequence[Trial]) -> None:
    starts_s, ends_s, target, other = np.transpose(
        [(t.start_s, t.end_s, 100 * t.on_target, 100 * t.on_distractor) for t in trials]
    )
    spans = (starts_s + ends_s) / 2, ends_s - starts_s
    axes.bar(spans[0], target, spans[1], color=BLUE, label="on the target")
    axes.bar(spans[0], other, spans[1], bottom=target, color=RED, label="on the distractor")
    axes.set(xlabel="time (s)", ylabel="gaze (% of trial)", ylim=(0, 100))
    legend_above(axes)


def draw_run(run: Observer, outcome: Outcome) -> Figure:
    series, trials = run.series(), [Trial(**each) for each in outcome.get("trials", ())]
    times_s = series["time_s"]
    gaze_rad = series["asked_yaw_rad" if "head" in run.config.offers else "heading_rad"]
    figure = Figure(figsize=(10, 6), layout="constrained")
    drives = "head" not in run.config.offers
    gaze, *others = figure.subplots(1 + drives + bool(trials), sharex=True, squeeze=False)[:, 0]
    gaze.plot(times_s, gaze_rad, color=GREY, label="gaze")
    gaze.set(ylabel="direction of gaze (rad)")
    if drives:
        x_m, y_m = (series[name] - series[name][:1] for name in ("x_m", "y_m"))
        others[0].plot(times_s, np.hypot(x_m, y_m), color=GREY)
        others[0].set(ylabel="distance from\nthe start (m)")
    figure.axes[-1].set(xlabel="time (s)")
    if trials:
        ends_s = [trial.end_s for trial in trials]
        gaze.plot(ends_s, [t.target_rad for t in trials], "o", color=BLUE, label="target")
        gaze.plot(ends_s, [t.distractor_rad for t in trials], "x", color=RED, label="distractor")
        legend_above(gaze)
        draw_trials(others[-1], trials)
    return figure


def draw_phase_maps(
    figure: Figure | SubFigure, moments: Mapping[str, Signals], areas: Sequence[str] = SHOWN
) -> None:
    """Draw a column for each moment, from the brain's probes at that moment."""
    first = next(iter(moments.values()))
    names = [name for name in areas if f"{name}_phases" in first]
    bare: dict[str, Any] = {"xticks": [], "yticks": []}
    grid = figure.subplots(1 + len(names), len(moments), squeeze=False, subplot_kw=bare)
    for (retina, *panels), (title, seen) in zip(grid.T, moments.items(), strict=True):
        red, green = seen["Red_rates"], seen["Green_rates"]
        retina.imshow(np.dstack([red, green, 0 * red]), aspect="auto")
        retina.set_title(title, fontsize=8)
        for axes, name in zip(panels, names, strict=True):
            rates, hues = seen[f"{name}_rates"], seen[f"{name}_phases"] / (2 * np.pi) % 1
            pixels = hsv_to_rgb(np.dstack([hues, np.ones_like(rates), np.sqrt(rates)]))
            axes.imshow(pixels, aspect="auto", interpolation="nearest")
    for axes, name in zip(grid[:, 0], ["retina", *names], strict=True):
        axes.set_ylabel(name, rotation=0, ha="right", va="center")
    key = ScalarMappable(Normalize(0, 360), "hsv")
    figure.colorbar(key, ax=grid, label="phase (°)", ticks=range(0, 361, 90), shrink=0.5)


def draw_tracking(path: Path, runs: list[groups.SubjectResult], criterion: float) -> None:
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    axes, width = figure.subplots(), 0.84 / len(groups.GROUPS)
    for index, (group, colour) in enumerate(zip(groups.GROUPS, _GROUP_COLOURS, strict=True)):
        scores = 100 * groups.column(runs, group, "on_target").reshape(len(KINDS), -1)
        places = np.arange(len(KINDS)) + (index + 0.5) * width - 0.42
        axes.bar(places, scores.mean(axis=1), width, color=colour, label=group)
        axes.plot(places, scores, ".", color="black", markersize=4)
    axes.axhline(100 * criterion, color=GREY, linestyle=":", linewidth=1)
    axes.set_xticks(range(len(KINDS)), [kind.replace("_", " ") for kind in KINDS])
    axes.set(xlabel="target (a dot is a subject)", ylabel="gaze on the target (%)", ylim=(0, 100))
    figure.legend(frameon=False, loc="outside upper center", ncols=4)
    save(figure, path)


def draw_paths(path: Path, runs: list[groups.SubjectResult]) -> None:
    """Each trial is drawn from where it began, mirrored so that the target is on the left."""
    figure = Figure(figsize=(10, 3), layout="constrained")
    compared = groups.INTACT, groups.WITH_GAIN[groups.CUT_LATE], groups.UNTAUGHT
    for axes, group in zip(figure.subplots(1, 3, sharex=True, sharey=True), compared, strict=True):
        trials = np.concatenate(groups.column(runs, group, "places_m")) @ [1, 1j]
        trials -= trials[:, :1, :1]
        trials /= np.exp(1j * np.angle(trials[:, :1, 1:].sum(axis=2, keepdims=True)))
        ahead_m, left_m = trials.real, trials.imag * np.sign(trials.imag[:, :1, 1:2])
        axes.plot(ahead_m[..., 0].T, left_m[..., 0].T, color=GREY, linewidth=0.5)
        axes.plot(ahead_m[:, 0, 1], left_m[:, 0, 1], "o", color=BLUE, label="target")
        axes.plot(ahead_m[:, 0, 2], left_m[:, 0, 2], "x", color=RED, label="distractor")
        axes.set(title=group, xlabel="ahead (m)")
    figure.axes[0].set(ylabel="the camera's path, sideways (m)")
    figure.axes[0].legend(frameon=False, loc="lower left")
    save(figure, path)


def draw_phases(path: Path, runs: list[groups.SubjectResult]) -> None:
    figure, compared = Figure(figsize=(9, 6.6), layout="constrained"), (groups.INTACT, groups.CUT)
    halves = figure.add_gridspec(1, 2)
    left, right = (figure.add_subfigure(halves[side]) for side in (0, 1))
    draw_phase_maps(left, {group: runs[0].tests[group].example for group in compared})
    for axes, group in zip(right.subplots(2, sharey=True), compared, strict=True):
        counts = groups.column(runs, group, "pairs").sum(axis=0)
        one, two = 100 * counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.plot(GAPS_DEG, one, "o-", color=BLUE, markersize=6, label="of one object")
        axes.plot(GAPS_DEG, two, "s-", color=RED, markersize=2.5, label="of different objects")
        axes.set(title=group, xlabel="gap in phase (°)", ylabel="colour-edge pairs (%)")
        axes.set_xticks(range(0, 181, 45))
        axes.legend(frameon=False)
    save(figure, path)
