"""One evolution or training, or several: here or on a cluster, begun or resumed."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from bbd_controller.cli import batches, terminal
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import write_json
from bbd_controller.core.seeds import MAX_BATCH_SEED
from bbd_controller.experiments import BRAIN_FILE

if TYPE_CHECKING:
    from bbd_controller.jobs.scheduler import Executor
    from bbd_controller.jobs.segments import Work

SUMMARY = "runs.json"
Result = dict[str, Any]


class TrainingCommand(NamedTuple):
    label: str
    kind: str  # "evolution" or "training".
    record: str  # The file from which a run goes on.
    work: Callable[[int, int], "Work"]  # For a seed and a number of cores.
    settings: dict[str, Any]  # What a resumed command must share with the first.
    length: dict[str, Any]  # The settings that it may change.
    loss: Callable[[Result], float]  # The best run has the least.
    words: Callable[[Result], str]
    completed: Callable[[Result], tuple[Result, str]]  # Given `brain` too: all the keys and lines.


class Asked(NamedTuple):
    seed: int
    runs: int | None
    resume: bool
    workers: int | None
    cluster: str | None
    out: Path | None
    as_json: bool


def run_training(task: TrainingCommand, asked: Asked) -> None:
    cores, runs = batches.cores(asked.workers, asked.cluster), asked.runs or 1
    if asked.seed + runs - 1 > MAX_BATCH_SEED:
        raise UserError(f"--seed and --runs should keep every seed within {MAX_BATCH_SEED:,}")
    seeds, each = range(asked.seed, asked.seed + runs), 1 if asked.cluster else cores // runs or 1
    record, files = task.record, [BRAIN_FILE]
    if asked.runs:
        record, files = SUMMARY, [_name(seed) for seed in seeds]
    with (
        batches.crew(asked.cluster, min(cores, runs)) as crew,
        batches.own_folder(asked.out, asked.resume, task.label, task.kind, record, files) as folder,
    ):
        if asked.runs:
            _several(task, seeds, each, crew, folder, asked.as_json)
            return
        work = task.work(asked.seed, each)
        with terminal.progress(f"{task.kind.capitalize()} in {folder}") as show:
            found = _away(task, work, crew, folder, show) if asked.cluster else work(folder, show)
    result, text = task.completed({"brain": str(folder / BRAIN_FILE), **found})
    terminal.result(result, asked.as_json, f"{task.words(result)}\n{text}")


def _name(seed: int) -> str:
    return f"seed-{seed}"


def _away(
    task: TrainingCommand,
    work: "Work",
    crew: "Executor",
    folder: Path,
    show: Callable[[float, str], None],
) -> Result:
    from bbd_controller.jobs.scheduler import follow
    from bbd_controller.jobs.segments import in_segments

    plan = in_segments(work, folder, task.record, lambda share: show(share, f"{share:.0%} done"))
    ((_, ending),) = follow(crew, [(task.kind, plan)])
    if isinstance(ending, Failure):
        raise ending
    return dict(ending)


def _finished_before(path: Path, settings: Result, seeds: range) -> dict[int, Result]:
    from bbd_controller.learning.evolution_log import require_same

    try:
        summary = json.loads(path.read_bytes())
        begun_with, runs = dict(summary["settings"]), {int(r["seed"]): r for r in summary["runs"]}
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path} is damaged; start anew in another folder") from None
    require_same(path, begun_with, settings)
    if not runs.keys() <= set(seeds):
        raise UserError(f"{path} has more than --runs {len(seeds)} already")
    return runs


def _several(
    task: TrainingCommand, seeds: range, cores: int, crew: "Executor", folder: Path, as_json: bool
) -> None:
    from bbd_controller.jobs.scheduler import follow
    from bbd_controller.jobs.segments import in_segments

    path, settings = folder / SUMMARY, {"seed": seeds[0], **task.settings}
    known = _finished_before(path, settings, seeds) if path.exists() else {}
    failures: dict[int, Failure] = {}

    def finished() -> dict[int, Result]:
        own = ((s, run) for s, run in sorted(known.items()) if run.get("length") == task.length)
        return {seed: run for seed, run in own if (folder / _name(seed) / BRAIN_FILE).exists()}

    def summarise() -> Result | None:
        best = min(finished().values(), key=task.loss, default=None)
        runs = [run for _, run in sorted(known.items())]
        write_json(path, {"best": best and best["brain"], "runs": runs, "settings": settings})
        return best

    summarise()
    shares = dict.fromkeys(seeds, 0.0) | dict.fromkeys(finished(), 1.0)
    try:
        with terminal.progress(f"{len(seeds)} {task.kind}s in {folder}") as show:

            def tell(seed: int, share: float) -> None:
                shares[seed] = share
                done = sum(each == 1 for each in shares.values())
                show(sum(shares.values()) / len(seeds), f"{done} of {len(seeds)} have ended")

            plans = {
                str(s): in_segments(
                    task.work(s, cores), folder / _name(s), task.record, partial(tell, s)
                )
                for s, share in shares.items()
                if share < 1
            }
            for name, ending in follow(crew, plans.items()):
                tell(seed := int(name), 1.0)
                if isinstance(ending, Failure):
                    failures[seed] = ending
                    continue
                brain = f"{_name(seed)}/{BRAIN_FILE}"
                known[seed] = {"seed": seed, "brain": brain, **ending, "length": task.length}
                summarise()
    finally:
        if list(folder.iterdir()) == [path]:
            path.unlink()
    if finished() and (best := summarise()):
        _tell(task, folder, finished(), best["seed"], failures, as_json)
    for seed, failure in sorted(failures.items()):
        raise batches.named(failure, f"seed {seed}")


def _tell(
    task: TrainingCommand,
    folder: Path,
    finished: dict[int, Result],
    best: int,
    failures: dict[int, Failure],
    as_json: bool,
) -> None:
    runs = {}
    for seed, run in finished.items():
        own = {key: value for key, value in run.items() if key != "length"}
        runs[seed] = task.completed(own | {"brain": str(folder / _name(seed) / BRAIN_FILE)})
    words = {seed: task.words(run) for seed, run in finished.items()} | failures
    lines = [f"Seed {seed}: {text}" for seed, text in sorted(words.items())]
    result = runs[best][0] | {"runs": [run for run, _ in runs.values()]}
    result["summary"] = str(folder / SUMMARY)
    terminal.result(
        result, as_json, "\n".join([*lines, f"The best is seed {best}.", runs[best][1]])
    )
