"""Which trials score and evolve a brain: an experiment's compiled ones, or a user's live ones."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bbd_controller import __version__
from bbd_controller.brains import own_spec
from bbd_controller.core import user_code
from bbd_controller.core.brain_file import BrainFile, save_brain
from bbd_controller.core.errors import UserError
from bbd_controller.core.log import OnProgress
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments import BRAIN_FILE
from bbd_controller.learning.evolution import WORST_FITNESS, Generation, Problem, evolve
from bbd_controller.learning.evolution_log import FILE_NAME, EvolutionLog
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.trials import Trials


class Evolvable(NamedTuple):
    problem: Problem
    express: Callable[[Generation, dict[str, Any]], BrainFile]  # With its origin.
    identity: dict[str, Any]  # What must not change, beside the settings, if it is to resume.


def scored(
    setup: Setup, file: BrainFile, seeds: np.ndarray, workers: int, show: OnProgress
) -> Outcome:
    experiment = setup.experiment
    if file.code and (experiment.judge or not experiment.has("evaluate")):
        with closing(Trials(setup, min(workers, len(seeds)))) as trials:
            return trials.evaluate(seeds, show)
    if not experiment.has("evaluate"):
        raise UserError(f"{setup.name} has no trials for this brain; try `bbd run {setup.name}`")
    return experiment.evaluate(setup.config, file, seeds, workers)


@contextmanager
def evolvable(setup: Setup, workers: int, is_brain_given: bool = False) -> Iterator[Evolvable]:
    if own_spec(setup.config.brain):
        with _own(setup, workers) as subject:
            yield subject
        return
    name, config = setup.name, setup.config
    make_problem, express = setup.experiment.make_problem, setup.experiment.express
    if is_brain_given:
        raise UserError("evolve takes --brain only for your own, as file.py:Class")
    if not (make_problem and express):
        raise UserError(f"{name} is not evolved: it learns in `bbd run {name}`, which saves it")
    problem = make_problem(config, workers)
    yield Evolvable(problem, lambda last, origin: express(config, last.champion, origin), {})


@contextmanager
def _own(setup: Setup, workers: int) -> Iterator[Evolvable]:
    if not hasattr(setup.config, "evolution"):
        raise UserError(f"{setup.label} has no `evolution` settings, so it cannot evolve a brain")

    def express(last: Generation, origin: dict[str, Any]) -> BrainFile:
        if last.validation == WORST_FITNESS:
            raise trials.why_unfit()
        return trials.express(last.champion, origin)

    with closing(Trials(setup, workers)) as trials:
        source, spec = setup.brain_file.header.source, user_code.parse(setup.name)
        assert source
        identity = {"brain": source.name, "the brain's source": source.digest[:12]}
        if spec:
            digest = user_code.source_digest(user_code.file_of(spec))
            identity["the experiment's source"] = digest[:12]
        yield Evolvable(trials.problem(), express, identity)


def identity(setup: Setup, subject: Evolvable) -> dict[str, Any]:
    """The number of generations is left out, so that an evolution can be made longer."""
    found = {"experiment": setup.label, **subject.identity, **setup.origin_settings}
    return found | {"evolution.generations": None}


def evolve_in(
    setup: Setup, seed: int, command: str, workers: int, folder: Path, show: OnProgress
) -> Outcome:
    """Begin an evolution in a folder, or go on with the one there, and save its brain."""
    total = setup.config.evolution.generations
    with evolvable(setup, workers) as subject:
        begun_with = {"experiment": setup.label, "seed": seed} | identity(setup, subject)
        with closing(EvolutionLog(folder / FILE_NAME, begun_with)) as record:
            if len(record.entries) > total:
                raise UserError(f"{record.path} is past evolution.generations={total} already")
            for last in evolve(subject.problem, setup.config.evolution, seed, record):
                best = f"best fitness {last.validation:.3f}"
                show(last.number / total, f"generation {last.number} of {total}, {best}")
    origin = {"command": command, "version": __version__, "config": setup.origin_settings}
    save_brain(folder / BRAIN_FILE, subject.express(last, origin))
    return {"generations": total, "fitness": last.validation}
