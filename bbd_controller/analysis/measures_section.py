"""The report's section of measures: a table of synchrony, one of information, and a figure."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from bbd_controller.analysis.brain_series import BRAIN_SERIES
from bbd_controller.analysis.figures import Drawn, Subject, drawn, stacked
from bbd_controller.analysis.measures import HISTORY, FieldMeasures
from bbd_controller.analysis.samples import Unmeasurable
from bbd_controller.analysis.series import Fields
from bbd_controller.plotting.drawing import BLUE

TITLE = "Coordination and information"
MAX_SIGNALS = 12
_NOT_SIGNALS = ("time_s", "tick", "interval_s")
_STEP = "step_s"
# For each table, each measure's heading and meaning.
_SYNCHRONY = {
    "order_parameter": ("Order r", "1 if a signal's columns are in phase, 0 if evenly spread."),
    "phase_locking": ("Locking", "1 if two columns keep any fixed lag, 0 if they drift."),
    "dwell_s": ("Dwell (s)", "how long a lag stays near its mean."),
    "assemblies": ("Assemblies", "how many times a group of columns locked together."),
}
_INFORMATION = {
    "storage_bits": ("Storage (bits)", f"what a column's last {HISTORY} samples tell of its next."),
    "transfer_bits": ("Transfer (bits)", "what another column adds to that, if there is one."),
    _STEP: ("Step (s)", "the time between samples. Compare only at equal steps."),
}


class Table(NamedTuple):
    columns: list[tuple[str, str]]  # Heading and meaning.
    rows: dict[str, list[str]]  # By signal.


class Measured(NamedTuple):
    tables: list[Table]
    unmeasurable: dict[str, list[str]]  # The signals that have no measure, by reason.
    left_out: int
    figures: list[Drawn]


def _signals(subject: Subject) -> Iterator[tuple[str, Fields, str]]:
    """Yield (label, series, field name) for the brain's signals, or else for each topic."""
    if ticks := subject.samples.get(BRAIN_SERIES) if subject.summary.run else None:
        for name, values in ticks.items():
            if name not in _NOT_SIGNALS and not name.endswith("_age_s") and values.size:
                yield name, ticks, name
        return
    for topic, fields in sorted(subject.samples.items()):
        columns = [v for name, v in fields.items() if name != "time_s" and np.isfinite(v).any()]
        if columns:
            yield topic, {"time_s": fields["time_s"], "fields": np.column_stack(columns)}, "fields"


def measured(subject: Subject) -> Measured:
    signals, unmeasurable = list(_signals(subject)), defaultdict(list)
    numbers: dict[str, dict[str, float]] = {}
    figure = None
    for label, series, name in signals[:MAX_SIGNALS]:
        try:
            results = (measures := FieldMeasures(series, name)).summary()
            if not (found := {k: v for k, v in results.items() if not isinstance(v, str)}):
                raise Unmeasurable(str(results["storage_bits"]))
        except Unmeasurable as reason:
            unmeasurable[str(reason).partition(":")[0]].append(label)
            continue
        numbers[label] = found | {_STEP: measures.dt_s} if "storage_bits" in found else found
        figure = figure or (_draw(label, measures) if measures.is_phase else None)
    tables = [table for own in (_SYNCHRONY, _INFORMATION) if (table := _table(own, numbers)).rows]
    return Measured(tables, unmeasurable, len(signals[MAX_SIGNALS:]), [figure] if figure else [])


def _table(columns: dict[str, tuple[str, str]], numbers: dict[str, dict[str, float]]) -> Table:
    """Only the signals and the measures that have a number are in it."""
    keys = [key for key in columns if any(key in found for found in numbers.values())]
    rows = {
        label: [_cell(key, found[key]) if key in found else "" for key in keys]
        for label, found in numbers.items()
        if found.keys() & keys
    }
    return Table([columns[key] for key in keys], rows)


def _cell(key: str, value: float) -> str:
    if key == _STEP:
        return f"{value:.3g}"
    return str(value) if isinstance(value, int) else f"{round(value, 2) + 0:.2f}"  # Not -0.00.


def _draw(label: str, measures: FieldMeasures) -> Drawn | None:
    lines = {}
    for name, title in (
        ("order", "order\nparameter $r$"),
        ("storage_bits", "storage\n(bits)"),
        ("transfer_bits", "transfer\n(bits)"),
    ):
        with suppress(Unmeasurable):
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
