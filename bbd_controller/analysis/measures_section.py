"""The measures' part of a report: a row for each probe, and a figure for one."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked
from bbd_controller.analysis.measures import MEASURES, Probe
from bbd_controller.analysis.samples import Unmeasurable
from bbd_controller.analysis.series import Fields
from bbd_controller.plotting.drawing import BLUE

TITLE = "Coordination and information"
MOST_ROWS = 12
_BOOKKEEPING = ("time_s", "tick", "interval_s")


class Row(NamedTuple):
    name: str
    step_s: float | str
    cells: list[tuple[float | str, int]]  # Neighbours that share a reason share a cell this wide.


class Measured(NamedTuple):
    rows: list[Row]
    left_out: int
    figures: list[Drawn]


def _fields(subject: Subject) -> Iterator[tuple[str, Fields, str]]:
    """Yield a label, a series and a name: a brain's signals, or else each topic's fields."""
    if ticks := subject.series.get(BRAIN_SERIES) if subject.survey.run else None:
        for name, values in ticks.items():
            if name not in _BOOKKEEPING and not name.endswith("_age_s") and values.size:
                yield name, ticks, name
        return
    for topic, fields in sorted(subject.series.items()):
        own = [v for name, v in fields.items() if name != "time_s" and np.isfinite(v).any()]
        if own:
            yield topic, {"time_s": fields["time_s"], "fields": np.column_stack(own)}, "fields"


def measured(subject: Subject) -> Measured:
    fields, rows, probes = list(_fields(subject)), [], {}
    for label, series, name in fields[:MOST_ROWS]:
        try:
            probes[label] = probe = Probe(series, name)
        except Unmeasurable as reason:
            rows.append(Row(label, "", [(str(reason), len(MEASURES))]))
            continue
        cells: list[tuple[float | str, int]] = []
        for value, same in itertools.groupby(probe.summary().values()):
            count = len(list(same))
            cells += [(value, count)] if isinstance(value, str) else [(value, 1)] * count
        rows.append(Row(label, probe.dt_s, cells))
    figures = [_draw(label, probe) for label, probe in probes.items() if probe.is_phase][:1]
    return Measured(rows, len(fields) - len(rows), [each for each in figures if each])


def _draw(label: str, probe: Probe) -> Drawn | None:
    lines = {}
    for name, title in (
        ("order", "order\nparameter $r$"),
        ("storage_bits", "storage\n(bits)"),
        ("transfer_bits", "transfer\n(bits)"),
    ):
        with suppress(Unmeasurable):  # The table gives the reason.
            lines[title] = getattr(probe, name)
    if not lines:
        return None
    panels = stacked(len(lines), (probe.time_s[0], probe.time_s[-1]), panel_in=1.0)
    for axes, (title, values) in zip(panels, lines.items(), strict=True):
        known = np.isfinite(values)
        axes.plot(
            probe.time_s[known], values[known], ".", color=BLUE, markersize=1.5, rasterized=True
        )
        axes.set_ylabel(title)
    return drawn(panels, f"The measures of {label} at each moment, averaged over its columns.")
