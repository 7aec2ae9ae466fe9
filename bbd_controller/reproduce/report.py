"""Writes all claims, by paper and experiment, as a self-contained HTML page and as Markdown."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment

from bbd_controller import __version__
from bbd_controller.core.files import atomic
from bbd_controller.experiments import EXPERIMENTS, PAPERS
from bbd_controller.reproduce.claim import Claim
from bbd_controller.reproduce.protocols import Reproduction

QUICK = (
    "This is a quick run: it has fewer samples than the protocols ask for, and the same criteria. "
    "Its intervals are wider, and a verdict may differ from that of a full run."
)
METHOD = (
    "A verdict compares the measured value with the criterion in the claim. Its 95% interval names "
    "its method and its number of independent units; where it spans the criterion, another "
    "seed may give the other verdict. A claim with a control is reproduced only if the control "
    "fails to show the effect. An effect that a paper shows in one agent must recur in two or more "
    "independent agents, and a tenth of them. Our own checks are counted apart. Where the paper "
    "prints no value, the place is given."
)
_COLUMNS = (
    "Claim",
    "Source",
    "Published",
    "Measured",
    "95% interval",
    "Control",
    "Verdict",
    "Figure",
)
_TALLIES = "Paper's claims", "Those with a control", "Those with a fitted value", "Our checks"


class Tally(NamedTuple):
    """How many of some claims are reproduced, as text. All but the last are of papers' claims."""

    papers: str
    with_control: str
    fitted: str
    ours: str

    @classmethod
    def of(cls, reproductions: Sequence[Reproduction]) -> "Tally":
        claims = [claim for each in reproductions for claim in each.claims]
        papers = [claim for claim in claims if claim.source == "paper"]
        groups = (
            papers,
            [claim for claim in papers if claim.control],
            [claim for claim in papers if claim.fitted],
            [claim for claim in claims if claim.source != "paper"],
        )
        return cls(
            *(f"{sum(c.holds for c in g)} of {len(g)}" if g else "none tested" for g in groups)
        )


class Report(NamedTuple):
    command: str
    is_quick: bool
    reproductions: Sequence[Reproduction]

    @property
    def papers(self) -> dict[str, list[Reproduction]]:
        found: dict[str, list[Reproduction]] = {paper: [] for paper in PAPERS}
        for each in self.reproductions:
            paper = next((p for p, names in PAPERS.items() if each.label in names), "Your own")
            found.setdefault(paper, []).append(each)
        return {paper: reproductions for paper, reproductions in found.items() if reproductions}

    @property
    def summary(self) -> str:
        tally = Tally.of(self.reproductions)
        failed = ", ".join(each.label for each in self.reproductions if each.failure)
        text = (
            f"Papers' claims reproduced: {tally.papers}. Of those with a control: "
            f"{tally.with_control}. Our own checks: {tally.ours}."
        )
        return text + (f" These failed to run, and are not counted: {failed}." if failed else "")


def _by_figure(reproduction: Reproduction) -> list[tuple[str, str, list[Claim]]]:
    """Return each figure's name and data, with the claims that it shows."""
    files = {figure.name: figure for figure in reproduction.figures}
    return [
        (
            name,
            b64encode(files[name].read_bytes()).decode() if name else "",
            [claim for claim in reproduction.claims if claim.figure == name],
        )
        for name in dict.fromkeys([*(claim.figure for claim in reproduction.claims), *files])
    ]


def _write(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="replace")


def write_page(path: Path, report: Report) -> None:
    environment = Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters["steps"] = lambda text: re.split(r"(?<=\.) (?=At [\d.e-]+ s: )", text)
    variables = {"quick": QUICK, "method": METHOD, "ideas": EXPERIMENTS, "version": __version__}
    page = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    _write(
        path,
        page.render(
            report=report, by_figure=_by_figure, tally=Tally.of, tallies=_TALLIES, **variables
        ),
    )


def as_text(text: str) -> str:
    """Escape text for Markdown."""
    return re.sub(r"[\\`*\[\]|&$~]|<(?=\S)|(?<!\w)_|_(?!\w)", r"\\\g<0>", " ".join(text.split()))


def _row(cells: Sequence[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _grid(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join([_row(headings), "|---" * len(headings) + "|", *map(_row, rows)])


def _cells(claim: Claim) -> list[str]:
    measured = claim.measured + (f" (fitted: {claim.fitted})" if claim.fitted else "")
    texts = claim.claim, claim.source, claim.published, measured, claim.interval or "not given"
    verdict = claim.verdict if claim.holds else f"**{as_text(claim.verdict)}**"
    return [*map(as_text, (*texts, claim.control)), verdict, as_text(claim.figure)]


def _table(each: Reproduction) -> str:
    if each.failure:
        return f"It failed to run: {as_text(str(each.failure))}"
    return _grid(_COLUMNS, map(_cells, each.claims))


def write_table(path: Path, report: Report) -> None:
    parts = ["# Results", *[f"**{QUICK}**"] * report.is_quick]
    parts += [f"From {as_text(report.command)}, version {__version__}. {report.summary}"]
    by_paper = ([paper, *Tally.of(each)] for paper, each in report.papers.items())
    parts += [_grid(["Reproduced", *_TALLIES], by_paper), METHOD]
    for paper, reproductions in report.papers.items():
        parts.append(f"## {paper}")
        parts += [
            part for each in reproductions for part in (f"### {as_text(each.label)}", _table(each))
        ]
    _write(path, "\n\n".join(parts) + "\n")
