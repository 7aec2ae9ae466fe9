"""Report figures of probes that are phases or maps."""

import math
from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.analysis import maps
from bbd_controller.core.brain import Plot, Signals

Snapshots = list[tuple[float, Signals]]
_COLUMNS, _ROWS = 5, 8  # The most in one figure.


def draw_curves(axes: Axes, plot: Plot, snapshots: Snapshots) -> None:
    """Draw a 1-D map, or phases relative to their mean, as a heat map over time."""
    values = np.array([probes[plot.probe].ravel() for _, probes in snapshots], float).T
    low, high = plot.span or maps.span_of(values)
    if is_phases := plot.kind == "phases":
        points = np.exp(1j * values)
        values, low, high = np.angle(points * points.sum(axis=0).conj()), -math.pi, math.pi
    times_s, units = [time_s for time_s, _ in snapshots], np.arange(len(values)) + plot.first
    colours = "twilight" if is_phases else "viridis"
    image = axes.pcolormesh(
        times_s, units, values, shading="nearest", cmap=colours, vmin=low, vmax=high
    )
    image.set_rasterized(True)
    axes.yaxis.get_major_locator().set_params(integer=True, nbins=4)  # type: ignore[call-arg]
    axes.set_ylabel(plot.label.replace(" (", "\n(").replace(" by ", "\nby "))
    bar = axes.figure.colorbar(image, cax=axes.inset_axes((1.01, 0, 0.015, 1)))
    bar.set_label("from their\nmean (rad)" if is_phases else "")


def picture_figures(kept: dict[Plot, Snapshots], width_in: float) -> Iterator[Figure]:
    """Yield figures with a row for each 2-D map, and a column for each of a few snapshots."""
    rows = list(kept.items())
    for some in (rows[first : first + _ROWS] for first in range(0, len(rows), _ROWS)):
        figure = Figure(figsize=(width_in, 0.3 + 0.95 * len(some)), layout="constrained")
        count = min(_COLUMNS, len(some[0][1]))
        for panels, (plot, snapshots) in zip(
            figure.subplots(len(some), count, squeeze=False), some, strict=True
        ):
            span = plot.span or maps.span_of(np.array([maps.shown(plot, p) for _, p in snapshots]))
            for axes, at in zip(panels, np.linspace(0, len(snapshots) - 1, count), strict=True):
                time_s, probes = snapshots[round(at)]
                axes.imshow(maps.coloured(plot, probes, span), interpolation="none")
                axes.set(xticks=[], yticks=[], title=f"{time_s:.1f} s" * (plot is some[0][0]))
            label = f"{plot.label}\n{span[0]:.3g} to {span[1]:.3g}"
            panels[0].set_ylabel(label, rotation=0, ha="right", va="center")
        yield figure
