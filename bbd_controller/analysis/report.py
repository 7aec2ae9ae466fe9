"""Writes a self-contained HTML report of one bag, or of several side by side."""

import base64
import itertools
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timezone
from io import BytesIO
from pathlib import Path
from typing import Any

import matplotlib
from jinja2 import Environment

from bbd_controller import __version__
from bbd_controller.analysis import brain_figures, measures, measures_section, robot_figures
from bbd_controller.analysis.brain_series import LATE_PERIODS
from bbd_controller.analysis.figures import STYLE, Drawn, Sections, Subject
from bbd_controller.analysis.rates import GAP_FACTOR
from bbd_controller.core import interventions
from bbd_controller.core.files import atomic
from bbd_controller.core.joint_settings import DESCRIPTION
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.plotting.drawing import render, write
from bbd_controller.sim.settings import TRACED

MAX_TOPICS_DRAWN = 20
_SECTIONS = {
    "Path": robot_figures.path,
    "Commands and gate stops": robot_figures.commands,
    "Joints": robot_figures.joints,
    "The brain": brain_figures.brain,
    "Tick timing": brain_figures.timing,
}
_SHOWN_ELSEWHERE = {"experiment", "robot", "seed", "summary", "version", "ticks"}
_SHOWN_ELSEWHERE |= {interventions.OUTCOME_KEY, "moves"}
_UNITS = "m", "s"
_EPOCH_NS = 10**18  # In 2001. An earlier time is simulated time.


def _format_value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:,.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
    if isinstance(value, list):
        return ", ".join(map(_format_value, value)) or "none"
    return "never" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def _outcome_label(key: str) -> str:
    name, _, unit = key.rpartition("_")
    if len(name) == 1:  # A symbol and its subscript, as in F_D.
        return key.upper()
    words = f"{name} ({unit})" if name and unit in _UNITS else key
    return words.replace("_", " ").capitalize()


def _overview(subject: Subject) -> dict[str, str]:
    summary = subject.summary
    first_s, last_s = summary.span_s
    facts: dict[str, object] = {}
    if summary.run:
        manifest = summary.run.manifest
        facts |= {"Experiment": manifest.experiment, "Robot": manifest.robot}
        facts |= {"Brain": manifest.config.get("brain"), "Seed": str(manifest.seed)}
        facts["Interventions"] = len(subject.interventions) or "none"
    if summary.start_ns and _EPOCH_NS < summary.start_ns < 2**63:
        start = datetime.fromtimestamp(summary.start_ns / NS_PER_S, timezone.utc)
        facts["Recorded"] = f"{start:%Y-%m-%d %H:%M:%S} UTC"
    facts["Length of the bag (s)"] = float(last_s - first_s)
    facts["Messages"] = sum(summary.counts.values())
    for key, value in summary.outcome.items():
        is_table = isinstance(value, list) and any(isinstance(row, dict) for row in value)
        if key not in _SHOWN_ELSEWHERE and not is_table:  # The experiment draws those.
            facts[_outcome_label(key)] = value
    if summary.neurons:
        verdict, timing = summary.neurons.replayer.verdict, summary.neurons.timing
        facts |= {"Ticks": verdict.ticks, "Ticks missing": verdict.missing_ticks}
        facts["Replays bit for bit"] = verdict.identical
        if timing.count:
            facts["Mean tick interval (ms)"] = 1000 * timing.total_s / timing.count
            facts["Longest tick interval (ms)"] = 1000 * timing.longest_s
            facts[f"Intervals over {LATE_PERIODS:g} periods"] = timing.late
    return {label: _format_value(value) for label, value in facts.items()}


def _settings(subject: Subject) -> dict[str, str]:
    manifest = subject.summary.run.manifest if subject.summary.run else None
    values = {**manifest.config, **manifest.versions} if manifest else {}
    changes = defaultdict(list)
    for change in subject.tunings:
        changes[change.name].append(change)
    return {
        key: str(value) for key, value in values.items() if key not in (TRACED, DESCRIPTION)
    } | {
        key: f"{interventions.shown(each[0].before)}, then set {interventions.details(each)}"
        for key, each in changes.items()
    }


def _side_by_side(columns: list[dict[str, str]]) -> list[tuple[str, list[str]]]:
    keys = dict.fromkeys(key for column in columns for key in column)
    return [(key, [column.get(key, "") for column in columns]) for key in keys]


def _experiment_sections(subject: Subject) -> Sections:
    """Return the experiment's figures, or none if the bag lacks the data that they assume."""
    try:
        return subject.experiment_sections(subject) if subject.experiment_sections else {}
    except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError) as error:
        subject.summary.bag.add_problem(
            f"the bag does not hold what its experiment's own figures need, so they are left out "
            f"({type(error).__name__}: {str(error)[:100]})"
        )
        return {}


def _topic_figures(subject: Subject) -> list[Drawn]:
    series = [] if subject.summary.run else sorted(subject.series.items())[:MAX_TOPICS_DRAWN]
    return [robot_figures.standard(name, fields, subject.summary.span_s) for name, fields in series]


def _sections(
    subjects: Sequence[Subject], measured: Sequence[measures_section.Measured]
) -> Iterator[tuple[str, list[list[Drawn]]]]:
    """Yield each section's title and each bag's figures. Runs share their time axis."""
    ends_s = [subject.summary.span_s[1] for subject in subjects if subject.summary.run]
    span_s = (0.0, max(ends_s, default=0.0))
    yield "Comparison", [list(robot_figures.comparison(subjects))]
    custom = [_experiment_sections(subject) for subject in subjects]
    for title in dict.fromkeys([*(title for sections in custom for title in sections), *_SECTIONS]):
        draw = _SECTIONS.get(title, lambda *_: iter(()))  # An experiment may replace it.
        pairs = zip(subjects, custom, strict=True)
        yield title, [list(sections.get(title, draw(each, span_s))) for each, sections in pairs]
    yield "Standard topics", [_topic_figures(subject) for subject in subjects]
    yield measures_section.TITLE, [each.figures for each in measured]


def _embedded(drawn: Drawn, number: int, folder: Path | None, figure_format: str) -> dict[str, Any]:
    if folder:
        folder.mkdir(exist_ok=True)
        write(drawn.figure, folder / f"figure_{number}.{figure_format}")
    render(drawn.figure, svg := BytesIO(), "svg", 200)
    uri = "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
    return {"number": number, "uri": uri, "caption": drawn.caption}


def write_report(
    subjects: Sequence[Subject], path: Path, figures: Path | None = None, figure_format: str = "png"
) -> None:
    """Each figure also goes to the folder `figures`, if given, under its number in the page."""
    numbers = itertools.count(1)
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # A name in a script that the font lacks.
        measured = [measures_section.measured(subject) for subject in subjects]
        sections = {
            title: [
                [_embedded(drawn, next(numbers), figures, figure_format) for drawn in column]
                for column in columns
            ]
            for title, columns in _sections(subjects, measured)
            if any(columns) or (title == measures_section.TITLE and any(m.rows for m in measured))
        }
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["shown"] = _format_value
    environment.filters["described"] = interventions.describe
    page = environment.from_string(template).render(
        subjects=subjects,
        facts=_side_by_side([_overview(subject) for subject in subjects]),
        settings=_side_by_side([_settings(subject) for subject in subjects]),
        sections=sections,
        measured=measured,
        measures=measures,
        interventions_key=interventions.OUTCOME_KEY,
        measures_title=measures_section.TITLE,
        gap_factor=GAP_FACTOR,
        max_topics_drawn=MAX_TOPICS_DRAWN,
        version=__version__,
    )
    with atomic(path) as partial:
        partial.write_text(page, encoding="utf-8", errors="replace")
