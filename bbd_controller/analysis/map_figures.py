"""Report figures of a brain's 2-D maps, at a few moments."""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis import figures, maps
from bbd_controller.analysis.figures import Drawn
from bbd_controller.core.brain import Plot, Signals

Snapshots = list[tuple[float, Signals]]
_COLUMNS, _ROWS = 5, 8  # The most maps in one figure.
_LEAST_ACTIVITY = 0.2  # Of a moment that is shown, as a share of the most active one's.


def _values(plot: Plot, snapshots: Snapshots) -> np.ndarray:
    return np.array([maps.shown(plot, probes).ravel() for _, probes in snapshots])


def _span(plot: Plot, snapshots: Snapshots) -> tuple[float, float]:
    return plot.span or maps.span_of(_values(plot, snapshots))


def _contrasts(plot: Plot, snapshots: Snapshots) -> np.ndarray:
    """Return how far each snapshot's brightest unit is above the darkest of all, from 0 to 1."""
    levels = maps.levels(_values(plot, snapshots), _span(plot, snapshots))
    return np.asarray(levels.max(axis=1) - levels.min())


def most_active(kept: dict[Plot, Snapshots]) -> dict[Plot, Snapshots]:
    """Keep the most active moment in each fifth of the run, but no blank moment or blank map."""
    contrasts = np.array([_contrasts(plot, snapshots) for plot, snapshots in kept.items()])
    total, count = contrasts.sum(axis=0), contrasts.shape[1]
    parts = np.array_split(np.arange(count), min(count, _COLUMNS))
    best = (part[total[part].argmax()] for part in parts)
    moments = [at for at in best if total[at] > _LEAST_ACTIVITY * total.max()]
    return {
        plot: [snapshots[at] for at in moments]
        for (plot, snapshots), own in zip(kept.items(), contrasts, strict=True)
        if (own[moments] > maps.BLANK).any()
    }


def draw_maps(rows: list[tuple[Plot, Snapshots]]) -> Figure:
    """Draw a row for each map, and a column for each of its snapshots."""
    figure = figures.page_wide(0.3 + 0.85 * len(rows))
    grid = figure.subplots(len(rows), len(rows[0][1]), squeeze=False)
    for panels, (plot, snapshots) in zip(grid, rows, strict=True):
        span = _span(plot, snapshots)
        for axes, (time_s, probes) in zip(panels, snapshots, strict=True):
            picture = maps.coloured(plot, probes, span)
            axes.imshow(picture, interpolation="none", aspect="auto")
            axes.set_box_aspect(np.clip(len(picture) / picture.shape[1], 0.2, 5))
            axes.set(xticks=[], yticks=[], title=f"{time_s:.1f} s" * (plot is rows[0][0]))
        label = f"{figures.wrapped_label(plot.label)}\n{span[0]:.3g} to {span[1]:.3g}"
        panels[0].set_ylabel(label, rotation=0, ha="right", va="center")
    return figure


def pictures(kept: dict[Plot, Snapshots]) -> Iterator[Drawn]:
    rows = list(most_active(kept).items()) if kept else []
    blank = ", ".join(plot.label for plot in kept if plot not in dict(rows))
    for first in range(0, len(rows), _ROWS):
        some = rows[first : first + _ROWS]
        caption = "The brain's maps at active moments, from dark to bright over the range given."
        caption += " Hue is phase." * any(plot.kind == "phase_map" for plot, _ in some)
        caption += f" Blank then, and left out: {blank}." * bool(blank and some[-1] is rows[-1])
        yield Drawn(draw_maps(some), caption)
