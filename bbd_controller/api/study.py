"""A study: evolutions from several seeds in each condition, compared on held-out trials."""

import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from bbd_controller.api.brain import Brain
from bbd_controller.api.conditions import Condition, condition_folder, condition_name
from bbd_controller.api.output import Output
from bbd_controller.api.sweeps import ENDS, estimate_text, main_scores
from bbd_controller.api.table import Table, aligned, column_of
from bbd_controller.api.training_runs import (
    SUMMARY,
    Resources,
    Runs,
    SeedSet,
    raise_first,
    run_all,
    run_folder,
)
from bbd_controller.core.errors import Failure, UserError, unknown
from bbd_controller.core.files import write_json
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.runtime.sweep import estimate, is_score

if TYPE_CHECKING:
    from matplotlib.figure import Figure

RECORD, PICTURE = "study.json", "study.png"
TABLES = {"scores": "scores.csv", "summary": "summary.csv", "curves": "curves.csv"}
Labels = Mapping[str, str]  # A condition's values, by setting.


@dataclass(frozen=True, repr=False, eq=False)
class StudyResult(Runs):
    """Evolutions from several seeds, in one or more conditions.

    Each table begins with a column for each setting that was varied.

    Attributes:
        scores: A row for each run: its `seed`, its `validation_fitness`, and its held-out scores.
        summary: A row for each condition: each score's mean over the runs, with the `_low` and
            `_high` of its 95% interval across seeds.
        curves: A row for each generation of each run.
        brains: One for each row of `scores`.
        best: The brain with the highest validation fitness, in any condition.
        conditions: Each condition's values, as text, with its brains.
    """

    summary: Table
    curves: Table
    conditions: list[tuple[Labels, list[Brain]]]
    experiment: str

    @property
    def _score_names(self) -> list[str]:
        return main_scores(name for name in self.summary if f"{name}_low" in self.summary)

    @property
    def _measures(self) -> list[str]:
        return self._score_names[:2]

    def figure(self, *measures: str) -> "Figure":
        """Return the fitness curves and held-out scores; by default success rate and fitness."""
        from bbd_controller.analysis.fitness_figures import Group, draw_study

        for name in measures:
            if name not in self._score_names:
                raise unknown("score", name, self._score_names)
        names, groups, first = list(measures) or self._measures, [], 0
        for (labels, brains), row in zip(self.conditions, self.summary.rows(), strict=True):
            curves = np.array([brain.history["validation_fitness"] for brain in brains])
            scores = {name: self.scores[name][first : first + len(brains)] for name in names}
            estimates = {name: [row[name + end] for end in ENDS] for name in names}
            groups.append(Group(", ".join(labels.values()), curves, scores, estimates))
            first += len(brains)
        runs = " to ".join(map(str, sorted({min(n := self.summary["runs"]), max(n)})))
        keys, trials = ", ".join(self.conditions[0][0]), self.best.metrics["scores"]["trials"]
        seeds = f"{runs} seed{'s' * (runs != '1')}{' a condition' * bool(keys)}"
        return draw_study(f"{self.experiment}: {seeds}, {trials:,} held-out trials", keys, groups)

    def lines(self) -> list[str]:
        """Return the main scores of `summary` as a table of text."""
        headings = [text for name in self._measures for text in (name, "95% interval")]
        rows = [[*self.conditions[0][0], "runs", *headings]]
        for (labels, _), row in zip(self.conditions, self.summary.rows(), strict=True):
            each = (estimate_text(*(row[name + end] for end in ENDS)) for name in self._measures)
            rows.append([*labels.values(), str(row["runs"]), *itertools.chain(*each)])
        return aligned(rows)

    def __repr__(self) -> str:
        return "\n".join(self.lines())

    def _repr_html_(self) -> str:
        names = [name + end for name in self._measures for end in ENDS]
        shown = [*self.conditions[0][0], "runs", *names]
        return Table((name, self.summary[name]) for name in shown)._repr_html_()


def run_study(
    conditions: Sequence[Condition],
    seeds: range,
    trials: int | None,
    resources: Resources,
    output: Output,
) -> StudyResult:
    held_out = fresh_seeds(seeds[0], trials or min(each.usual_trials for each in conditions))
    recipes = [condition.recipe(output, held_out) for condition in conditions]
    labels, experiment = [each.labels for each in conditions], conditions[0].setup.label
    names, picture = list(map(condition_folder, labels)), output.figure(PICTURE)
    # With no --over, the seeds' folders and runs.json are at the top.
    record, folders = (RECORD, [SUMMARY, *names]) if labels[0] else (SUMMARY, [RECORD])
    files = [*folders, *map(run_folder, seeds), *TABLES.values(), picture]
    with output.locked_folder(recipes[0].label, "study", record, files) as folder:
        if (folder / RECORD).exists():
            _require_conditions(folder / RECORD, labels)
        sets = [
            SeedSet(recipe, seeds, folder / name, condition_name(each))
            for recipe, name, each in zip(recipes, names, labels, strict=True)
        ]
        write_json(folder / RECORD, {"experiment": experiment, "conditions": labels})
        try:
            run_all(sets, resources, output.place(folder))
        finally:
            if list(folder.iterdir()) == [folder / RECORD]:
                (folder / RECORD).unlink()
        failures = {name: error for each in sets for name, error in each.failures.items()}
        made = list(zip(labels, (each.brains(output.is_kept) for each in sets), strict=True))
        study = study_of(experiment, made, folder if output.is_kept else None, failures)
        if study and output.is_kept:
            from bbd_controller.plotting.drawing import save

            for table, name in TABLES.items():
                getattr(study, table).to_csv(folder / name)
            save(study.figure(), folder / picture)
    raise_first(failures, study)
    assert study
    return study


def read_record(path: Path) -> tuple[str, list[dict[str, str]]]:
    """Return the experiment and the conditions in a study.json."""
    try:
        record = json.loads(path.read_bytes())
        conditions = [{key: str(v) for key, v in each.items()} for each in record["conditions"]]
        return str(record["experiment"]), conditions
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{path} is damaged; start again in another folder") from None


def _require_conditions(path: Path, labels: Sequence[Labels]) -> None:
    """A resumed study may gain conditions, but its tables must not lose any."""
    names = set(map(condition_name, labels))
    for name in map(condition_name, read_record(path)[1]):
        if name not in names:
            begun_with = f"with the condition {name}" if name else "without --over"
            raise UserError(f"{path} was begun {begun_with}; resume with the options that began it")


def study_of(
    experiment: str,
    made: Sequence[tuple[Labels, list[Brain]]],
    folder: Path | None,
    failures: dict[str, Failure],
) -> StudyResult | None:
    """Return the tables of the runs that finished, or None if none did."""
    if not (made := [(labels, brains) for labels, brains in made if brains]):
        return None
    brains, counts = [brain for _, own in made for brain in own], [len(own) for _, own in made]
    settings = {key: column_of(labels[key] for labels, _ in made) for key in made[0][0]}
    held_out = Table.from_rows([_scores(brain, settings) for brain in brains])
    of_run = {key: np.repeat(column, counts) for key, column in settings.items()}
    of_run["seed"] = np.array([brain.metrics["seed"] for brain in brains])
    validation = np.array([brain.metrics["fitness"] for brain in brains])
    scores = Table(of_run | {"validation_fitness": validation} | held_out)
    summary = Table(settings | {"runs": np.array(counts)})
    for name, column in held_out.items():
        trials, parts = brains[0].metrics["scores"]["trials"], np.cumsum(counts)[:-1]
        each = [_across_seeds(name, values, trials) for values in np.split(column, parts)]
        summary |= {name + end: v for end, v in zip(ENDS, np.transpose(each), strict=True)}
    lengths = [brain.history.row_count for brain in brains]
    curves = Table((key, np.repeat(column, lengths)) for key, column in of_run.items())
    curves |= {
        name: np.concatenate([b.history[name] for b in brains]) for name in brains[0].history
    }
    best = brains[int(validation.argmax())]
    return StudyResult(brains, scores, best, folder, failures, summary, curves, made, experiment)


def _scores(brain: Brain, taken: Mapping[str, Any]) -> dict[str, Any]:
    found = brain.metrics["scores"].items()
    return {name + "_" * (name in taken): value for name, value in found if is_score(value)}


def _across_seeds(name: str, values: np.ndarray, trials: int) -> tuple[Any, ...]:
    """The runs share their trials, so a rate's interval is never narrower than that of one run."""
    if len(values) == 1:
        return values[0], np.nan, np.nan
    return tuple(estimate(name, values, [trials / len(values)] * len(values)))
