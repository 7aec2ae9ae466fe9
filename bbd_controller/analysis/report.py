"""Writes a self-contained HTML report of one bag, or of several side by side."""

import base64
import itertools
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import matplotlib
from jinja2 import Environment

from bbd_controller import __version__
from bbd_controller.analysis import brain_figures, facts, measures, measures_section, robot_figures
from bbd_controller.analysis.figures import STYLE, Drawn, Subject
from bbd_controller.analysis.rates import GAP_FACTOR
from bbd_controller.core import interventions
from bbd_controller.core.files import atomic
from bbd_controller.plotting.drawing import render, write

MAX_TOPICS_DRAWN = 20
_SECTIONS = {
    "Path": robot_figures.path,
    "Commands": robot_figures.commands,
    "Joints": robot_figures.joints,
    "The brain": brain_figures.brain,
    "Tick timing": brain_figures.timing,
}
_Part = TypeVar("_Part")


def _experiment_part(
    subject: Subject, make: Callable[[Subject], Mapping[str, _Part]] | None
) -> Mapping[str, _Part]:
    """Return the experiment's figures or facts, or none if the bag lacks the data for them."""
    try:
        return make(subject) if make else {}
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
    custom = [_experiment_part(each, each.experiment_sections) for each in subjects]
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
            if any(columns) or (title == measures_section.TITLE and any(m.tables for m in measured))
        }
    outcomes = [facts.outcome(s, _experiment_part(s, s.experiment_facts)) for s in subjects]
    template = Path(__file__).with_name("report.html").read_text(encoding="utf-8")
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["shown"] = facts.formatted
    environment.filters["described"] = interventions.describe
    page = environment.from_string(template).render(
        subjects=subjects,
        outcome=facts.side_by_side([{fact.label: fact.value for fact in own} for own in outcomes]),
        meanings=dict.fromkeys(fact[:2] for own in outcomes for fact in own if fact.meaning),
        recording=facts.side_by_side(list(map(facts.recording, subjects))),
        settings=facts.side_by_side(list(map(facts.settings, subjects))),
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
