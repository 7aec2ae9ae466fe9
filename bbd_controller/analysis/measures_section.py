"""The report's section of measures: a table row for each signal, and a figure for one."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked
from bbd_controller.analysis.measures import MEASURES, FieldMeasures
from bbd_controller.analysis.samples import Unmeasurable
from bbd_controller.analysis.series import Fields
from bbd_controller.plotting.drawing import BLUE

TITLE = "Coordination and information"
MAX_ROWS = 12
_NOT_SIGNALS = ("time_s", "tick", "interval_s")


class Row(NamedTuple):
    name: str
    step_s: float | str
    cells: list[tuple[float | str, int]]  # Value and column span; equal reasons are merged.


class Measured(NamedTuple):
    rows: list[Row]
    left_out: int
    figures: list[Drawn]


def _fields(subject: Subject) -> Iterator[tuple[str, Fields, str]]:
    """Yield (label, series, field name) for the brain's signals, or else for each topic."""
    if ticks := subject.series.get(BRAIN_SERIES) if subject.summary.run else None:
        for name, values in ticks.items():
            if name not in _NOT_SIGNALS and not name.endswith("_age_s") and values.size:
                yield name, ticks, name
        return
    for topic, fields in sorted(subject.series.items()):
        columns = [v for name, v in fields.items() if name != "time_s" and np.isfinite(v).any()]
        if columns:
            yield topic, {"time_s": fields["time_s"], "fields": np.column_stack(columns)}, "fields"


def measured(subject: Subject) -> Measured:
    fields, rows, by_label = list(_fields(subject)), [], {}
    for label, series, name in fields[:MAX_ROWS]:
        try:
            by_label[label] = measures = FieldMeasures(series, name)
        except Unmeasurable as reason:
            rows.append(Row(label, "", [(str(reason), len(MEASURES))]))
            continue
        cells: list[tuple[float | str, int]] = []
        for value, same in itertools.groupby(measures.summary().values()):
            count = len(list(same))
            cells += [(value, count)] if isinstance(value, str) else [(value, 1)] * count
        rows.append(Row(label, measures.dt_s, cells))
    figure = next((_draw(label, each) for label, each in by_label.items() if each.is_phase), None)
    return Measured(rows, len(fields) - len(rows), [figure] if figure else [])


def _draw(label: str, measures: FieldMeasures) -> Drawn | None:
    lines = {}
    for name, title in (
        ("order", "order\nparameter $r$"),
        ("storage_bits", "storage\n(bits)"),
        ("transfer_bits", "transfer\n(bits)"),
    ):
        with suppress(Unmeasurable):  # The table gives the reason.
            lines[title] = getattr(measures, name)
    if not lines:
        return None
    panels = stacked(len(lines), (measures.time_s[0], measures.time_s[-1]), panel_in=1.0)
    for axes, (title, values) in zip(panels, lines.items(), strict=True):
        known = np.isfinite(values)
        points = measures.time_s[known], values[known]
        axes.plot(*points, ".", color=BLUE, markersize=1.5, rasterized=True)
        axes.set_ylabel(title)
    return drawn(panels, f"The measures of {label} at each moment, averaged over its columns.")
