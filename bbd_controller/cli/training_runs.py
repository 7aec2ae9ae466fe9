"""Starts or resumes one or several evolutions or trainings, locally or on a cluster."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from bbd_controller.cli import batches, terminal
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import write_json
from bbd_controller.core.log import OnProgress
from bbd_controller.core.seeds import MAX_BATCH_SEED
from bbd_controller.experiments import BRAIN_FILE
from bbd_controller.jobs.job import Plan
from bbd_controller.jobs.scheduler import Executor, run_plans
from bbd_controller.jobs.segments import Work, in_segments
from bbd_controller.learning.evolution_log import require_same

SUMMARY = "runs.json"
Result = dict[str, Any]


class TrainingCommand(NamedTuple):
    label: str
    kind: str  # "evolution" or "training".
    record: str  # The file from which a run resumes.
    work: Callable[[int, int], Work]  # Takes a seed and a number of cores.
    settings: dict[str, Any]  # Settings that must not change on resuming.
    length: dict[str, Any]  # Settings that may.
    loss: Callable[[Result], float]  # Lowest for the best run.
    describe: Callable[[Result], str]
    completed: Callable[[Result], tuple[Result, str]]  # Returns the final JSON result and text.


class TrainingOptions(NamedTuple):
    seed: int
    runs: int | None
    resume: bool
    workers: int | None
    cluster: str | None
    out: Path | None
    as_json: bool


def run_training(task: TrainingCommand, given: TrainingOptions) -> None:
    cores, runs = batches.cores(given.workers, given.cluster), given.runs or 1
    if given.seed + runs - 1 > MAX_BATCH_SEED:
        raise UserError(f"--seed and --runs should keep every seed within {MAX_BATCH_SEED:,}")
    seeds, each = range(given.seed, given.seed + runs), 1 if given.cluster else cores // runs or 1
    label, record, files = task.label, task.record, [BRAIN_FILE]
    if given.runs:
        record, files = SUMMARY, [_run_folder(seed) for seed in seeds]
    with (
        batches.open_executor(given.cluster, min(cores, runs)) as executor,
        batches.locked_folder(given.out, given.resume, label, task.kind, record, files) as folder,
    ):
        if given.runs:
            _run_several(task, seeds, each, executor, folder, given.as_json)
            return
        work = task.work(given.seed, each)
        with terminal.progress(f"{task.kind.capitalize()} in {folder}") as show:
            if given.cluster:
                metrics = _run_remotely(task, work, executor, folder, show)
            else:
                metrics = work(folder, show)
    result, text = task.completed({"brain": str(folder / BRAIN_FILE), **metrics})
    terminal.result(result, given.as_json, task.describe(result), text)


def _run_folder(seed: int) -> str:
    return f"seed-{seed}"


def _brain_file(seed: int) -> str:
    return f"{_run_folder(seed)}/{BRAIN_FILE}"


def _run_remotely(
    task: TrainingCommand, work: Work, executor: Executor, folder: Path, show: OnProgress
) -> Result:
    plan = in_segments(work, folder, task.record, lambda done: show(done, f"{done:.0%} done"))
    ((_, outcome),) = run_plans(executor, [(task.kind, plan)])
    if isinstance(outcome, Failure):
        raise outcome
    return dict(outcome)


def _read_summary(path: Path, settings: Result, seeds: range) -> dict[int, Result]:
    try:
        summary = json.loads(path.read_bytes())
        original, runs = dict(summary["settings"]), {int(r["seed"]): r for r in summary["runs"]}
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged; start again in another folder") from None
    require_same(path, original, settings)
    if not runs.keys() <= set(seeds):
        raise UserError(f"{path} has more than --runs {len(seeds)} already")
    return runs


def _run_several(
    task: TrainingCommand, seeds: range, cores: int, executor: Executor, folder: Path, as_json: bool
) -> None:
    path, settings = folder / SUMMARY, {"seed": seeds[0], **task.settings}
    known = _read_summary(path, settings, seeds) if path.exists() else {}
    failures: dict[int, Failure] = {}

    def finished() -> dict[int, Result]:
        current = ((s, run) for s, run in sorted(known.items()) if run.get("length") == task.length)
        return {seed: run for seed, run in current if (folder / _brain_file(seed)).exists()}

    def summarise() -> Result | None:
        best = min(finished().values(), key=task.loss, default=None)
        runs = [run for _, run in sorted(known.items())]
        write_json(path, {"best": best and best["brain"], "runs": runs, "settings": settings})
        return best

    summarise()
    fractions = dict.fromkeys(seeds, 0.0) | dict.fromkeys(finished(), 1.0)
    try:
        with terminal.progress(f"{len(seeds)} {task.kind}s in {folder}") as show:

            def on_progress(seed: int, fraction: float) -> None:
                fractions[seed] = fraction
                done = sum(each == 1 for each in fractions.values())
                show(sum(fractions.values()) / len(seeds), f"{done} of {len(seeds)} have ended")

            def plan(seed: int) -> Plan[Result]:
                work, own_folder = task.work(seed, cores), folder / _run_folder(seed)
                return in_segments(work, own_folder, task.record, partial(on_progress, seed))

            plans = [(str(seed), plan(seed)) for seed in seeds if fractions[seed] < 1]
            for name, outcome in run_plans(executor, plans):
                on_progress(seed := int(name), 1.0)
                if isinstance(outcome, Failure):
                    failures[seed] = outcome
                    continue
                brain = _brain_file(seed)
                known[seed] = {"seed": seed, "brain": brain, **outcome, "length": task.length}
                summarise()
    finally:
        if list(folder.iterdir()) == [path]:
            path.unlink()
    if finished() and (best := summarise()):
        _print_results(task, folder, finished(), best["seed"], failures, as_json)
    for seed, failure in sorted(failures.items()):
        raise batches.labelled(failure, f"seed {seed}")


def _print_results(
    task: TrainingCommand,
    folder: Path,
    finished: dict[int, Result],
    best: int,
    failures: dict[int, Failure],
    as_json: bool,
) -> None:
    runs = {}
    for seed, run in finished.items():
        values = {key: value for key, value in run.items() if key != "length"}
        runs[seed] = task.completed(values | {"brain": str(folder / _brain_file(seed))})
    describe = {seed: task.describe(run) for seed, run in finished.items()} | failures
    lines = [f"Seed {seed}: {text}" for seed, text in sorted(describe.items())]
    result = runs[best][0] | {"runs": [run for run, _ in runs.values()]}
    result["summary"] = str(folder / SUMMARY)
    terminal.result(result, as_json, *lines, f"The best is seed {best}.", runs[best][1])
