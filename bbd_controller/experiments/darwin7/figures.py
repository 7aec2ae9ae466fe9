"""The figures of `bbd reproduce darwin7`."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.experiments.darwin7 import perception
from bbd_controller.experiments.darwin7.conditioning import SCORED, TRAINING
from bbd_controller.experiments.darwin7.recorded_views import CLASSES
from bbd_controller.experiments.darwin7.verdicts import CRITERION, TABLE_1, Results
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREY, RED, legend_above, save

_TITLES = {
    "sight": "By sight",
    "sound": "By sound",
    "turtlebot3": "By sight, TurtleBot3",
    "tone after": "Second order: tone alone",
    "swapped sight": "By sight, tastes swapped",
    "swapped sound": "By sound, tastes swapped",
    "no value": "Value lesioned",
}


def draw_learning(path: Path, results: Results) -> None:
    figure = Figure(figsize=(12, 5.6), layout="constrained")
    *panels, value = figure.subplots(2, 4).flat
    for axes, (phase, title) in zip(panels, _TITLES.items(), strict=True):
        blocks = SCORED if phase == "tone after" else TRAINING + SCORED
        good, bad = 100 * results.curves(phase, blocks).mean(axis=1)
        axes.axhline(100 * CRITERION, color=GREY, linestyle=":", linewidth=1)
        axes.plot(range(1, blocks + 1), good, "o-", color=BLUE, markersize=5, label="good blocks")
        axes.plot(range(1, blocks + 1), bad, "s-", color=RED, markersize=2.5, label="bad blocks")
        axes.set(title=title, xlabel="block of its kind", ylabel="right before tasting (%)")
        axes.set(ylim=(-4, 104), xticks=[1, *range(5, blocks + 1, 5)])
    panels[0].legend(frameon=False, loc="lower right")
    subjects = results.phases["sight"]
    count = min(map(len, subjects))
    peaks = np.array([[each.value_before for each in subject[:count]] for subject in subjects])
    value.plot(range(1, count + 1), peaks.mean(axis=0), color=GREY)
    value.set(title="Value at the cue, by sight", xlabel="block", ylabel="peak rate", ylim=(0, 1))
    save(figure, path)


def draw_maps(path: Path, results: Results) -> None:
    maps = perception.gripped(results.patterns)
    figure = Figure(figsize=(12, 4.8), layout="constrained")
    grid = figure.subplots(len(CLASSES), len(maps) + 1, subplot_kw={"xticks": [], "yticks": []})
    for row, name in enumerate(CLASSES):
        grid[row, 0].imshow(results.examples[row], cmap="gray", vmin=0, vmax=1)
        grid[row, 0].set_ylabel(name)
        for subject, patterns in enumerate(maps, 1):
            rates = patterns[row].reshape(results.it_shape)
            shown = grid[row, subject].imshow(rates, vmin=0, vmax=1)
            grid[0, subject].set_title(f"IT, subject {subject}", fontsize=10)
    grid[0, 0].set_title("Retina", fontsize=10)
    figure.colorbar(shown, ax=grid, label="mean rate", shrink=0.8)
    save(figure, path)


def draw_categories(path: Path, results: Results) -> None:
    figure = Figure(figsize=(12, 7), layout="constrained")
    axes = figure.subplot_mosaic("dfs;mmp")
    sizes = perception.SAMPLE_SIZES
    axes["d"].plot(sizes, 100 * results.decoding.T, color=BLUE, linewidth=1)
    axes["d"].axhline(100 / len(CLASSES), color=GREY, linestyle=":", linewidth=1)
    axes["d"].set(xscale="log", xlabel="IT units sampled", ylabel="class decoded (%)")
    axes["d"].set_xticks(sizes, map(str, sizes))
    axes["d"].minorticks_off()
    medians = [np.median(counts, axis=0) for counts in results.common_and_rare]
    _bars(axes["f"], dict(zip(("when common", "when rare"), medians, strict=True)))
    legend_above(axes["f"])
    axes["s"].plot(["in order", "shuffled"], 100 * results.shuffling.T, "o-", color=BLUE, lw=1)
    axes["s"].set(xlabel="frames", ylabel="views recognised (%)", ylim=(0, 102), xlim=(-0.3, 1.3))
    for key, table in (("m", np.median(results.history, axis=1)), ("p", TABLE_1)):
        _bars(axes[key], dict(zip(perception.HISTORIES, table, strict=True)))
    legend_above(axes["m"])
    axes["m"].set_xlabel("Table 1, measured")
    axes["p"].set(xlabel="Table 1, published", ylabel="median IT response")
    save(figure, path)


def _bars(axes: Axes, groups: dict[str, np.ndarray]) -> None:
    width, places = 0.8 / len(groups), np.arange(len(CLASSES))
    for index, (name, heights) in enumerate(groups.items()):
        axes.bar(places + (index + 0.5) * width - 0.4, heights, width, color=COLOURS[index])
        axes.containers[-1].set_label(name)
    axes.set_xticks(places, CLASSES)
    axes.set_ylabel("median of IT units responding")
