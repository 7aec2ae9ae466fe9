"""`train`."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, overload

from bbd_controller.api import batches, terminal
from bbd_controller.api.brain import Brain
from bbd_controller.api.output import Out, Output
from bbd_controller.api.session import session
from bbd_controller.api.table import Table
from bbd_controller.api.training_runs import (
    SUMMARY,
    Options,
    Recipe,
    Resources,
    Runs,
    SeedSet,
    raise_first,
    run_all,
    run_folder,
    run_one,
    seeds_of,
)
from bbd_controller.core.errors import Failure
from bbd_controller.core.robot import as_simulated
from bbd_controller.core.signals import Outcome
from bbd_controller.jobs.segments import Work
from bbd_controller.learning.training_run import CHECKPOINT
from bbd_controller.runtime import train as training
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.naming import PathLike, SettingsLike, assignments, path_text

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Paths = PathLike | Sequence[PathLike]


@overload
def train(
    task: str,
    demonstrations: _Paths = ...,
    *,
    runs: None = None,
    robot: PathLike = ...,
    **options: "Unpack[Options]",
) -> Brain: ...
@overload
def train(
    task: str,
    demonstrations: _Paths = ...,
    *,
    runs: int,
    robot: PathLike = ...,
    **options: "Unpack[Options]",
) -> Runs: ...
def train(
    task: str,
    demonstrations: _Paths = (),
    *,
    runs: int | None = None,
    robot: PathLike = "sim",
    config: PathLike | None = None,
    settings: SettingsLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    out: Out = None,
    resume: bool = False,
    progress: bool = True,
) -> Brain | Runs:
    """Train a predictive brain on demonstrations.

    The arguments that are not listed are those of `evolve`.

    Args:
        task: "imitation", "primitives" or "rooms".
        demonstrations: Bags, CSV or Webots .motion files, or folders of them. By default, those
            of a simulated tutor.
        runs: Train this many brains, from `seed` on, and return them as `Runs`.
        robot: Whose joints and limits they are: "sim", a robot's name, or its profile's file.

    Returns:
        A `Brain`, whose `metrics` has its `error` and its `held_out_error`; or `Runs`.
    """
    with session(progress):
        output, seeds = Output(out, resume=resume), seeds_of(seed, runs)
        resources = Resources(batches.cores(workers, cluster), cluster)
        given = (
            [demonstrations] if isinstance(demonstrations, str | os.PathLike) else demonstrations
        )
        paths, file = [Path(each) for each in given], path_text(config)
        recipe = _recipe(str(task), paths, os.fspath(robot), file, assignments(settings))
        if runs is None:
            return run_one(recipe, seeds[0], resources, output)
        with output.locked_folder(
            recipe.label, recipe.kind, SUMMARY, map(run_folder, seeds)
        ) as folder:
            run_all([made := SeedSet(recipe, seeds, folder)], resources, output.place(folder))
            brains = made.brains(output.is_kept)
        kept = folder if output.is_kept else None
        result = trained_runs(brains, kept, made.failures) if brains else None
        raise_first(made.failures, result)
        assert result
        return result


def trained_runs(brains: list[Brain], folder: Path | None, failures: dict[str, Failure]) -> Runs:
    names = "seed", "error", "held_out_error"
    scores = Table.from_rows([{name: each.metrics[name] for name in names} for each in brains])
    return Runs(brains, scores, min(brains, key=lambda b: _error(b.metrics)), folder, failures)


def _error(run: Outcome) -> float:
    return float(run["held_out_error" if run["held_out"] else "error"])


def _recipe(
    name: str, paths: list[Path], robot: str, config: str | None, changes: list[str]
) -> Recipe:
    training.require_trained(name)
    setup = configure(name, config, changes, as_simulated(robot), makes_brain=True)
    with terminal.progress("Reading the demonstrations") if paths else nullcontext():
        setup, loaded = training.given_demonstrations(
            setup, paths, lambda text: terminal.notify(f"warning: {text}")
        )
    more = ["--robot", Path(robot).name] * (robot != "sim")
    command = batches.command(["train", name, *(p.name for p in paths)], config, more, changes)

    def work(seed: int, cores: int) -> Work:
        return partial(training.train_in, setup, loaded, seed, f"{command} --seed {seed}")

    return Recipe(
        label=f"train-{name}",
        kind="training",
        record=CHECKPOINT,
        work=work,
        settings=training.identity(setup, loaded),
        length={key: setup.origin_settings[key] for key in training.LENGTH},
        loss=_error,
    )
