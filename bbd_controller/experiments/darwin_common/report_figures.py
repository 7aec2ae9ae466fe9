"""A report's figures of any Darwin network."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import WIDTH_IN, Drawn, Subject, drawn, mark_times
from bbd_controller.brains.darwin.network import Network
from bbd_controller.experiments.darwin_common.anatomy_figure import draw_anatomy
from bbd_controller.plotting.drawing import legend_above

_MOST_PATHWAYS, _COLUMNS = 24, 4


def page_figure(height_in: float) -> Figure:
    return Figure(figsize=(WIDTH_IN, height_in), layout="constrained")


def anatomy_table(network: Network) -> Drawn:
    anatomy = network.anatomy
    axes = page_figure(min(1.4 + 0.22 * len(anatomy.areas), 12)).subplots()
    draw_anatomy(axes, network)
    legend_above(axes)
    counts = f"{len(anatomy.areas)} areas, {anatomy.units:,} units"
    return drawn(
        [axes], f"{counts} and {network.count_synapses():,} synapses. Larger dots have more."
    )


def activity(subject: Subject, network: Network) -> Iterator[Drawn]:
    ticks, names = subject.series.get(BRAIN_SERIES), list(network.anatomy.areas)
    if not ticks or len(ticks["time_s"]) < 2:
        return
    means = np.array([ticks[f"{name}_mean"].ravel() for name in names])
    peaks = np.nan_to_num(means).max(axis=1)
    figure = page_figure(min(0.9 + 0.17 * len(names), 12))
    axes, shares = figure.subplots(), means / np.maximum(peaks, 1e-9)[:, None]
    times_s = np.maximum.accumulate(ticks["time_s"])
    mesh = axes.pcolormesh(times_s, range(len(names)), shares, vmin=0, vmax=1, rasterized=True)
    axes.set_yticks(
        range(len(names)), [f"{n} ({p:.2g})" for n, p in zip(names, peaks, strict=True)]
    )
    axes.set(xlabel="time (s)", ylabel="area (its peak)", ylim=(len(names) - 0.5, -0.5))
    figure.colorbar(mesh, label="mean rate, as a share of its peak", fraction=0.04)
    mark_times(axes, subject.tunings, "white")
    yield drawn([axes], "Each area's mean rate, recomputed by replay. Dots mark changes of tuning.")


def weight_changes(network: Network) -> Iterator[Drawn]:
    pathways = dict(zip(network.synapses, network.anatomy.pathways(), strict=True))
    names = network.plastic_pathways[:_MOST_PATHWAYS]
    if not names:
        return
    rows = -(-len(names) // _COLUMNS)
    figure = page_figure(1.5 * rows)
    for place, name in enumerate(names, 1):
        source, synapses = network.anatomy.areas[pathways[name].source], network.synapses[name]
        sources, change = synapses.sources.ravel(), network.weights(name) - synapses.weights
        total, count = (np.bincount(sources, w, source.units + 1) for w in (change.ravel(), None))
        mean = (total / np.maximum(count, 1))[:-1].reshape(source.shape)
        axes, most = figure.add_subplot(rows, _COLUMNS, place), max(np.abs(mean).max(), 1e-6)
        shown = axes.imshow(mean, cmap="RdBu_r", vmin=-most, vmax=most, aspect="auto")
        axes.set(xticks=[], yticks=[])
        axes.set_title(name.replace("->", " → "), fontsize=8)
        figure.colorbar(shown, ticks=[-most, 0, most], format="%.1g", pad=0.02)
    yield Drawn(figure, "How weights have changed since birth: the mean over each source unit's.")
