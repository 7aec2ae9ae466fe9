"""`evolve`: one evolution, or a study of several seeds and conditions."""

import os
from typing import TYPE_CHECKING, overload

from bbd_controller.api import batches
from bbd_controller.api.brain import Brain
from bbd_controller.api.conditions import Condition, Given, conditions_of
from bbd_controller.api.output import Out, Output
from bbd_controller.api.session import session, whole_number
from bbd_controller.api.study import StudyResult, run_study
from bbd_controller.api.training_runs import Options, Resources, run_one, seeds_of
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import MAX_TRIALS
from bbd_controller.plotting.formats import Format
from bbd_controller.runtime.axes import Over
from bbd_controller.runtime.naming import (
    PathLike,
    SettingsLike,
    assignments,
    brain_name,
    path_text,
    task_name,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack


class _Options(Options, total=False):
    robot: PathLike
    physics: str | None
    format: Format


@overload
def evolve(
    task: object,
    brain: object = ...,
    *,
    runs: None = None,
    over: None = None,
    **options: "Unpack[_Options]",
) -> Brain: ...
@overload
def evolve(
    task: object,
    brain: object = ...,
    *,
    runs: int,
    over: None = None,
    trials: int | None = ...,
    **options: "Unpack[_Options]",
) -> StudyResult: ...
@overload
def evolve(
    task: object,
    brain: object = ...,
    *,
    runs: int | None = ...,
    over: Over,
    trials: int | None = ...,
    **options: "Unpack[_Options]",
) -> StudyResult: ...
def evolve(
    task: object,
    brain: object = None,
    *,
    runs: int | None = None,
    over: Over | None = None,
    trials: int | None = None,
    robot: PathLike = "sim",
    physics: str | None = None,
    config: PathLike | None = None,
    settings: SettingsLike | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    out: Out = None,
    format: Format = "png",
    resume: bool = False,
    progress: bool = True,
) -> Brain | StudyResult:
    """Evolve a brain for a task. With `runs` or `over`, evolve several and compare them.

    Args:
        task: As for `evaluate`.
        brain: A family ("ctrnn", "kuramoto" or "intermittent"), or your own class or object with
            `Parameter`s. By default, the network of the experiment's paper.
        runs: The number of seeds, from `seed` on, in each condition.
        over: The values of one or two settings, such as {"network.neurons": [2, 4, 8]} or
            {"brain": ["ctrnn", "kuramoto"]}. Each combination is a condition. A dict in place of
            a list gives the values labels.
        trials: The held-out trials on which a study scores each brain. By default 1,000, or 100
            if they run in Python.
        robot: The body to simulate: "sim", a robot's name, or its profile's file.
        physics: "kinematic" or "mujoco".
        config: A config file, or a shipped one's name.
        settings: Changes to the config, such as {"evolution.generations": 50}.
        seed: The random seed.
        workers: The cores to use, with the same result. By default all.
        cluster: The address of a Dask scheduler, to use in place of local cores.
        out: A folder for the command's files, or True for a new one under runs/. Without it no
            file is kept, and an interrupted call cannot be resumed.
        format: The format of the figures in `out`.
        resume: Go on with the interrupted work in `out`.
        progress: Whether to show a progress bar.

    Returns:
        A `Brain`; or with `runs` or `over`, a `StudyResult`.

    Raises:
        Failure: If any run of a study fails. Its `finished` is the study of the others.
    """
    with session(progress):
        output, seeds = Output(out, format, resume), seeds_of(seed, runs)
        resources = Resources(batches.cores(workers, cluster), cluster)
        file, changes = path_text(config), assignments(settings, physics)
        given = Given(task_name(task), brain_name(brain), os.fspath(robot), file, changes)
        if runs is None and over is None:
            if trials is not None:
                raise UserError(
                    "--trials counts the held-out trials of a study, so it needs --runs or --over; "
                    "those of an evolution are the setting evolution.trials"
                )
            return run_one(Condition(given).recipe(output), seeds[0], resources, output)
        trials = None if trials is None else whole_number("trials", trials, 1, MAX_TRIALS)
        return run_study(conditions_of(given, over, len(seeds)), seeds, trials, resources, output)
