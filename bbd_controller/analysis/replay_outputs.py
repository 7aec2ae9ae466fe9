"""Writes a brain's outputs in a replay as a CSV file and a figure."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from bbd_controller.analysis.gaps import with_gaps
from bbd_controller.analysis.tables import as_text
from bbd_controller.core.files import atomic
from bbd_controller.plotting.decimation import Decimated

TABLE, PICTURE = "replay.csv", "replay.png"
_MAX_PANELS = 6


def _varying_columns(table: np.ndarray) -> list[int]:
    """Return the distinct columns that vary, or all if none does."""
    firsts: dict[bytes, int] = {}
    for column in np.flatnonzero(np.fmax.reduce(table) > np.fmin.reduce(table)).tolist():
        firsts.setdefault(table[:, column].tobytes(), column)
    return list(firsts.values() or range(table.shape[1]))


def headings(names: Sequence[str], versions: Sequence[str]) -> list[str]:
    return ["time_s", *(as_text(f"{v} {n}".strip()) for v in versions for n in names)]


def write_outputs(
    folder: Path,
    picture: str,
    names: Sequence[str],
    versions: Sequence[str],
    rows: Iterable[Sequence[float]],
) -> None:
    """Write rows of a time and then each version's outputs."""
    from matplotlib.figure import Figure

    from bbd_controller.plotting import drawing

    kept: Decimated[Sequence[float]] = Decimated()
    with atomic(folder / TABLE) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(headings(names, versions))
        for row in rows:
            table.writerow(row)
            kept.add(row)
    values = np.array(kept.items()).reshape(-1, 1 + len(names) * len(versions))
    time_s, values = with_gaps({"time_s": values[:, 0], "outputs": values[:, 1:]}).values()
    shown = _varying_columns(values.reshape(-1, len(names)))[:_MAX_PANELS]
    figure = Figure(figsize=(8, 0.8 + 1.5 * len(shown)), layout="constrained")
    panels = figure.subplots(len(shown), sharex=True, squeeze=False)[:, 0]
    for axes, i in zip(panels, shown, strict=True):
        for j, version in enumerate(versions):
            column = values[:, j * len(names) + i]
            axes.plot(time_s, column, color=drawing.COLOURS[j], linewidth=1, label=version)
        axes.set_ylabel(names[i], parse_math=False)
    drawing.legend_above(panels[0])
    panels[-1].set_xlabel("time (s)")
    drawing.save(figure, folder / picture)
