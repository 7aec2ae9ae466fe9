"""Starts or resumes one or several evolutions or trainings, locally or on a cluster."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from bbd_controller.api import batches, terminal
from bbd_controller.api.brain import Brain, Code
from bbd_controller.api.output import Out, Output
from bbd_controller.api.session import whole_number
from bbd_controller.api.table import Table
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import remove_if_empty, write_json
from bbd_controller.core.seeds import MAX_BATCH_SEED, MAX_RUNS
from bbd_controller.experiments import BRAIN_FILE
from bbd_controller.jobs.job import Plan
from bbd_controller.jobs.scheduler import run_plans
from bbd_controller.jobs.segments import Work, in_segments
from bbd_controller.learning.evolution_log import require_same
from bbd_controller.runtime.naming import PathLike, SettingsLike

SUMMARY = "runs.json"
Result = dict[str, Any]


class Options(TypedDict, total=False):
    """The keyword arguments that `train` and `evolve` share, for type checkers."""

    config: PathLike | None
    settings: SettingsLike | None
    seed: int
    workers: int | None
    cluster: str | None
    out: Out
    resume: bool
    progress: bool


class Recipe(NamedTuple):
    """How to make a brain from a seed."""

    label: str
    kind: str  # "evolution" or "training".
    record: str  # The file from which a run resumes.
    work: Callable[[int, int], Work]  # Takes a seed and a number of cores.
    settings: dict[str, Any]  # Settings that must not change on resuming.
    length: dict[str, Any]  # Settings that may.
    loss: Callable[[Result], float]  # Lowest for the best run.
    code: Code = Code()
    extra_files: tuple[str, ...] = ()  # Those that `write_extras` makes of a finished run.
    write_extras: Callable[[Path], None] = lambda _: None


@dataclass(frozen=True, repr=False, eq=False)
class Runs:
    """Brains that were made from several seeds.

    Attributes:
        brains: One for each row of `scores`. Its `metrics` has its `seed`.
        scores: A row for each run.
        best: The brain with the highest validation fitness, or the lowest error.
        folder: Where the files are, if they were kept.
        failures: Why each of the other runs failed.
    """

    brains: list[Brain]
    scores: Table
    best: Brain
    folder: Path | None
    failures: dict[str, Failure]

    def __repr__(self) -> str:
        return repr(self.scores)

    def _repr_html_(self) -> str:
        return self.scores._repr_html_()


class Resources(NamedTuple):
    cores: int
    cluster: str | None

    def cores_each(self, runs: int) -> int:
        return 1 if self.cluster else self.cores // runs or 1


def seeds_of(seed: int, runs: int | None) -> range:
    seed = whole_number("seed", seed, 0, MAX_BATCH_SEED)
    count = 1 if runs is None else whole_number("runs", runs, 1, MAX_RUNS)
    if seed + count - 1 > MAX_BATCH_SEED:
        raise UserError(f"--seed and --runs should keep every seed within {MAX_BATCH_SEED:,}")
    return range(seed, seed + count)


def run_one(recipe: Recipe, seed: int, resources: Resources, output: Output) -> Brain:
    files = BRAIN_FILE, *recipe.extra_files
    with (
        batches.open_executor(resources.cluster, 1) as executor,
        output.locked_folder(recipe.label, recipe.kind, recipe.record, files) as folder,
    ):
        work = recipe.work(seed, resources.cores_each(1))
        with terminal.progress(f"{recipe.kind.capitalize()}{output.place(folder)}") as show:
            if resources.cluster:
                plan = in_segments(work, folder, recipe.record, lambda x: show(x, f"{x:.0%} done"))
                ((_, metrics),) = run_plans(executor, [(recipe.kind, plan)])
                if isinstance(metrics, Failure):
                    raise metrics
            else:
                metrics = work(folder, show)
        recipe.write_extras(folder)
        return Brain.from_folder(folder, metrics, recipe.code, output.is_kept)


def run_folder(seed: int) -> str:
    return f"seed-{seed}"


def read_summary(path: Path) -> tuple[Result, dict[int, Result]]:
    """Return the settings in a runs.json, and its runs by seed."""
    try:
        summary = json.loads(path.read_bytes())
        return dict(summary["settings"]), {int(run["seed"]): run for run in summary["runs"]}
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged; start again in another folder") from None


def brain_of(folder: Path, run: Result, code: Code, is_kept: bool = True) -> Brain:
    """Return the brain of an entry in a folder's runs.json."""
    metrics = {key: value for key, value in run.items() if key not in ("brain", "length")}
    return Brain.from_folder(folder / run_folder(int(run["seed"])), metrics, code, is_kept)


class SeedSet:
    """The runs of one recipe: a folder for each seed, and runs.json."""

    def __init__(self, recipe: Recipe, seeds: range, folder: Path, name: str = "") -> None:
        self.recipe, self.seeds, self.folder, self._name = recipe, seeds, folder, name
        self._path, self._settings = folder / SUMMARY, {"seed": seeds[0], **recipe.settings}
        self._known: dict[int, Result] = {}
        self._failures: dict[int, Failure] = {}
        if self._path.exists():
            original, self._known = read_summary(self._path)
            require_same(self._path, original, self._settings)
            if not self._known.keys() <= set(seeds):
                raise UserError(f"{self._path} has more than --runs {len(seeds)} already")

    def finished(self) -> dict[int, Result]:
        return {
            seed: run
            for seed, run in sorted(self._known.items())
            if run.get("length") == self.recipe.length
            and (self.folder / run_folder(seed) / BRAIN_FILE).exists()
        }

    def brains(self, is_kept: bool) -> list[Brain]:
        runs = self.finished().values()
        return [brain_of(self.folder, run, self.recipe.code, is_kept) for run in runs]

    @property
    def failures(self) -> dict[str, Failure]:
        where = f"{self._name}, " if self._name else ""
        return {f"{where}seed {seed}": error for seed, error in sorted(self._failures.items())}

    def save(self) -> None:
        best = min(self.finished().values(), key=self.recipe.loss, default=None)
        runs = [run for _, run in sorted(self._known.items())]
        self.folder.mkdir(exist_ok=True)
        summary = {"best": best and best["brain"], "runs": runs, "settings": self._settings}
        write_json(self._path, summary)

    def plan(self, seed: int, cores: int, on_progress: Callable[[float], None]) -> Plan[Result]:
        work, folder = self.recipe.work(seed, cores), self.folder / run_folder(seed)
        return in_segments(work, folder, self.recipe.record, on_progress)

    def add(self, seed: int, outcome: Result | Failure) -> None:
        if isinstance(outcome, Failure):
            self._failures[seed] = outcome
            return
        self.recipe.write_extras(self.folder / run_folder(seed))
        brain = f"{run_folder(seed)}/{BRAIN_FILE}"
        self._known[seed] = {"seed": seed, "brain": brain, **outcome, "length": self.recipe.length}
        self.save()

    def complete_extras(self) -> None:
        """A resumed call may ask for figures in another format."""
        for folder in (self.folder / run_folder(seed) for seed in self.finished()):
            if not all((folder / name).exists() for name in self.recipe.extra_files):
                self.recipe.write_extras(folder)

    def remove_if_unused(self) -> None:
        if self.folder.is_dir() and list(self.folder.iterdir()) == [self._path]:
            self._path.unlink()
            remove_if_empty(self.folder)


def run_all(sets: Sequence[SeedSet], resources: Resources, place: str) -> None:
    """Make the runs that are not finished. One that fails does not stop the others."""
    finished = {each: each.finished() for each in sets}
    # By seed first, so that an interrupted study has runs of every condition.
    runs = [(each, seed) for seed in sets[0].seeds for each in sets]
    fractions = [float(seed in finished[each]) for each, seed in runs]
    waiting = [number for number, fraction in enumerate(fractions) if not fraction]
    cores = resources.cores_each(len(waiting) or 1)
    with (
        batches.open_executor(resources.cluster, min(resources.cores, len(waiting))) as executor,
        _saved(sets),
        terminal.progress(f"{len(runs)} {sets[0].recipe.kind}s{place}") as show,
    ):

        def on_progress(number: int, fraction: float) -> None:
            fractions[number] = fraction
            share = sum(fractions) / len(runs)
            show(share, f"{share:.0%} done; {fractions.count(1)} of {len(runs)} have ended")

        def plan(number: int) -> tuple[str, Plan[Result]]:
            each, seed = runs[number]
            return str(number), each.plan(seed, cores, partial(on_progress, number))

        for name, outcome in run_plans(executor, map(plan, waiting)):
            on_progress(int(name), 1.0)
            each, seed = runs[int(name)]
            each.add(seed, outcome)


@contextmanager
def _saved(sets: Sequence[SeedSet]) -> Iterator[None]:
    try:
        for each in sets:
            each.save()
            each.complete_extras()
        yield
    finally:
        for each in sets:
            each.remove_if_unused()


def raise_first(failures: dict[str, Failure], finished: Runs | None) -> None:
    """Raise the first failure, if any, with the runs that did finish."""
    for name, failure in failures.items():
        (error := batches.labelled(failure, name)).finished = finished
        raise error
