"""The figures of `bbd reproduce darwin7`."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.experiments.darwin7 import perception
from bbd_controller.experiments.darwin7.category_verdicts import TABLE_1
from bbd_controller.experiments.darwin7.development import HISTORIES
from bbd_controller.experiments.darwin7.presentations import CLASSES
from bbd_controller.experiments.darwin7.results import CRITERION, Results
from bbd_controller.plotting.drawing import BLUE, COLOURS, GREEN, GREY, RED, legend_above, save

_TITLES = {
    "sight": "By sight",
    "sound": "By sound",
    "turtlebot3": "By sight, TurtleBot3",
    "tone paired": "Second order: tone alone",
    "swapped sight": "By sight, swapped",
    "swapped sound": "By sound, swapped",
    "no value": "Value lesioned",
}


def draw_learning(path: Path, results: Results) -> None:
    figure = Figure(figsize=(13, 5.6), layout="constrained")
    *panels, value = figure.subplots(2, 5).flat
    titles = _TITLES | {results.best_frozen(area): f"{area} frozen" for area in ("IT", "Aud")}
    for axes, (phase, title) in zip(panels, titles.items(), strict=True):
        good, bad = 100 * results.curves(phase).mean(axis=1)
        blocks = range(1, len(good) + 1)
        axes.axhline(100 * CRITERION, color=GREY, linestyle=":", linewidth=1)
        axes.plot(blocks, good, "o-", color=BLUE, markersize=5, label="good blocks")
        axes.plot(blocks, bad, "s-", color=RED, markersize=2.5, label="bad blocks")
        axes.set(title=title, xlabel="block of its kind", ylabel="right before tasting (%)")
        axes.set(ylim=(-4, 104), xticks=[1, *blocks[4::5]])
    panels[0].legend(frameon=False, loc="lower right")
    _draw_value(value, results)
    save(figure, path)


def _draw_value(axes: Axes, results: Results) -> None:
    """Only good blocks go on being tasted."""
    good = [[each for each in one if each.kind == "good"] for one in results.phases["sight"]]
    blocks = list(zip(*good, strict=False))
    cue = [np.mean([each.value_before for each in block]) for block in blocks]
    taste = [np.mean([e.value_after for e in block if e.tasted] or np.nan) for block in blocks]
    for peaks, label, colour in ((cue, "at the cue", GREEN), (taste, "at the taste", GREY)):
        axes.plot(range(1, len(blocks) + 1), peaks, color=colour, label=label)
    axes.set(title="Value, by sight", xlabel="good block", ylabel="peak rate", ylim=(0, 1.04))
    axes.set_xticks([1, *range(5, len(blocks) + 1, 5)])
    axes.legend(frameon=False)


def draw_maps(path: Path, results: Results) -> None:
    maps = perception.gripped(results.it)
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
    medians = np.median([results.when_common, results.when_rare.mean(axis=0)], axis=1)
    _bars(axes["f"], dict(zip(("when common", "when rare"), medians, strict=True)))
    legend_above(axes["f"])
    behaving, shuffled, *frozen = 100 * results.recognition.T
    shares = behaving, max(frozen, key=np.mean), shuffled
    axes["s"].plot(["behaving", "frozen", "shuffled"], shares, "o-", color=BLUE, linewidth=1)
    axes["s"].axhline(100 / len(CLASSES), color=GREY, linestyle=":", linewidth=1)
    axes["s"].set(xlabel="development", ylabel="views named (%)", ylim=(0, 102), xlim=(-0.3, 2.3))
    for key, table in (("m", np.median(results.history, axis=1)), ("p", TABLE_1)):
        _bars(axes[key], dict(zip(HISTORIES, table, strict=True)))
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
