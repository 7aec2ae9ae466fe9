"""Types and helpers for report figures, which have the width of a journal page."""

import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.brain_series import MAX_EVENTS
from bbd_controller.analysis.gaps import with_gaps
from bbd_controller.analysis.series import Fields
from bbd_controller.core import interventions
from bbd_controller.core.interventions import Intervention, Move, TuningChange
from bbd_controller.core.signals import Scenery
from bbd_controller.plotting import drawing

STYLE: Any = {
    "font.size": 8.5,
    "lines.linewidth": 1.0,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "svg.hashsalt": "bbd",  # So that a bag gives the same report each time.
}
LETTERS = "abcdefgh"
MAX_PANELS = len(LETTERS)
WIDTH_IN = 7.0
_LABEL_COLUMNS = 19  # Characters that fit beside a panel.


@dataclass(frozen=True)
class Subject:
    """One analysed bag: its summary, and its samples downsampled by up to `stride`."""

    label: str
    summary: BagSummary
    samples: Mapping[str, Fields]
    stride: int
    experiment_sections: Callable[["Subject"], "Sections"] | None = None
    experiment_facts: Callable[["Subject"], Mapping[str, "Fact"]] | None = None

    @cached_property
    def series(self) -> dict[str, Fields]:
        """The samples as figures draw them: with rows of NaN in their gaps."""
        return {name: with_gaps(fields) for name, fields in self.samples.items()}

    @property
    def scenery(self) -> Scenery | None:
        return self.summary.run.manifest.scenery if self.summary.run else None

    @property
    def is_simulated(self) -> bool:
        return self.scenery is not None

    @property
    def interventions(self) -> list[Intervention]:
        return self.summary.interventions.entries

    @property
    def intervention_note(self) -> str:
        """Return a suffix for the label, such as " (2 interventions)", or an empty string."""
        count = len(self.interventions)
        return f" ({count:,} intervention{'s' * (count > 1)})" if count else ""

    @property
    def moves(self) -> list[Move]:
        return interventions.moves_among(self.interventions)

    @property
    def tunings(self) -> list[TuningChange]:
        return interventions.tunings_among(self.interventions)

    @property
    def tuning_note(self) -> str:
        return " Dotted lines mark changes of tuning." * bool(self.tunings)


class Fact(NamedTuple):
    """How a report words an entry of the outcome."""

    label: str
    meaning: str = ""
    value: object = None  # Instead of the outcome's own.


class Drawn(NamedTuple):
    figure: Figure
    caption: str


Sections = Mapping[str, list[Drawn]]  # By title.


def safe_label(text: str) -> str:
    """Shorten text from a bag, and keep matplotlib from parsing it as maths."""
    return drawing.literal(text.replace("\\", "/")[:40])


def wrapped_label(text: str) -> str:
    return "\n".join(textwrap.wrap(text, _LABEL_COLUMNS, break_long_words=False))


def page_wide(height_in: float) -> Figure:
    return Figure(figsize=(WIDTH_IN, height_in), layout="constrained")


def stacked(count: int, span_s: tuple[float, float], panel_in: float = 1.25) -> list[Axes]:
    figure = page_wide(0.5 + panel_in * count)
    panels: list[Axes] = list(figure.subplots(count, sharex=True, squeeze=False)[:, 0])
    for axes in panels:  # Ticks that changed with the layout would push a label off the page.
        axes.locator_params(axis="y", nbins=4)
    set_times(panels[-1], span_s)
    return panels


def set_times(axes: Axes, span_s: tuple[float, float]) -> None:
    axes.set_xlabel("time (s)")
    if span_s[1] > span_s[0]:
        axes.set_xlim(span_s)


def drawn(panels: Sequence[Axes], caption: str) -> Drawn:
    figure = panels[0].get_figure()
    assert isinstance(figure, Figure)
    for letter, axes in zip(LETTERS, panels if len(panels) > 1 else (), strict=False):
        axes.set_title(letter, loc="left", fontweight="bold", fontsize=9, pad=3)
    figure.align_ylabels(panels)
    drawing.despine(figure)
    return Drawn(figure, caption)


def mark_times(axes: Axes, events: Sequence[Intervention], colour: str) -> None:
    for event in events[:MAX_EVENTS]:
        axes.axvline(event.time_s, color=colour, linestyle=":")


def shade(axes: Axes, spans_s: Sequence[tuple[float, float]], colour: str, label: str) -> None:
    if spans_s:
        bars = [(start_s, end_s - start_s) for start_s, end_s in spans_s]
        style: dict[str, Any] = {"color": colour, "alpha": 0.22, "linewidth": 0.5, "label": label}
        axes.broken_barh(bars, (0, 1), transform=axes.get_xaxis_transform(), **style)
