"""Evolves a brain for a task: the paper's network, a family's general one, or a user's class."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from bbd_controller import __version__
from bbd_controller.adapters.wheels import for_new_brain
from bbd_controller.brains import EVOLVABLE, family_type, own_spec
from bbd_controller.brains.batch import BatchFamily, BrainBatch, Genome
from bbd_controller.brains.own import parameters
from bbd_controller.core import held, user_code
from bbd_controller.core.brain import HALTED, TUNING, VELOCITY
from bbd_controller.core.brain_file import BrainFile, save_brain
from bbd_controller.core.config import flatten
from bbd_controller.core.errors import UserError
from bbd_controller.core.log import OnProgress
from bbd_controller.core.signals import Outcome
from bbd_controller.experiments import BRAIN_FILE
from bbd_controller.experiments.base import Experiment, RunContext
from bbd_controller.learning.evolution import WORST_FITNESS, Generation, Problem, evolve
from bbd_controller.learning.evolution_log import FILE_NAME, EvolutionLog
from bbd_controller.runtime.config_types import GENERAL_GENOME, without
from bbd_controller.runtime.evaluate import Scorer, evaluate
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.vector_task import rewards_halting

_MOST_GENES = 10_000  # CMA-ES keeps several matrices of this size squared: 0.8 GB each.
_HALTING = "halts", "halting_units"  # The `network` settings that ask for the output `halted`.


def genome_of(setup: Setup) -> Genome:
    config, name = setup.config, setup.label
    experiment: Experiment = setup.experiment
    if not hasattr(config, "evolution"):
        if setup.brain_learns:
            raise UserError(f"{name} is not evolved: it learns in `bbd run {name}`, which saves it")
        raise UserError(f"{name} has no `evolution` settings, so it cannot evolve a brain")
    if own_spec(config.brain):
        return parameters.genome(setup.brain_file)
    adapters, task = experiment.adapters(config, RunContext(evolving=True)), experiment.task
    inputs, outputs = tuple(each.channel for each in adapters.inputs), adapters.output.channels
    halting = [key for key in _HALTING if getattr(getattr(config, "network", None), key, 0)]
    if halting and HALTED not in outputs:
        raise UserError(f"network.{halting[0]} needs the output `halted`, which {name} lacks")
    if not (halting or rewards_halting(task)):
        outputs = tuple(each for each in outputs if each != HALTED)
    for_wheels = tuple(each for each in outputs if each != VELOCITY)  # As in the papers.
    if config.brain in EVOLVABLE:
        family = cast(type[BatchFamily], family_type(config.brain))
        outputs = for_wheels if family.has_two_wheels else for_new_brain(outputs)
        return family.genome(config.network, inputs, outputs, config.dt_s)
    if experiment.genome is None:
        raise UserError(f"give --brain with a family ({', '.join(EVOLVABLE)}) or as file.py:Class")
    return experiment.genome(config, inputs, for_wheels)


class Evolution:
    """A genome, and its fitness on a setup's task."""

    def __init__(self, setup: Setup, workers: int = 1) -> None:
        self._setup, self.genome = setup, genome_of(setup)
        if self.genome.genes < 2:
            raise UserError("the `network` settings leave fewer than two numbers to evolve")
        if self.genome.genes > _MOST_GENES and setup.config.evolution.optimiser == "cmaes":
            raise UserError(
                f"that brain has {self.genome.genes:,} numbers to evolve, and CMA-ES takes at "
                f"most {_MOST_GENES:,}; make it smaller, or set evolution.optimiser=ga"
            )
        self._scorer = Scorer(setup, self.genome.template, "evolve", workers)
        self.problem = Problem(self.genome.genes, self._fitness, self.genome.first)
        example = self.brain(np.full(self.genome.genes, 0.5), {})
        setup.adapters_for(example.header, RunContext())  # Refuses one that could not then run.

    def _fitness(self, genes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """A brain that diverges is the worst. If all do, the fault is in the code."""
        fitness = self._scorer.score(self.genome.brains(genes), seeds).fitness.mean(axis=1)
        if len(genes) > 1 and np.isnan(fitness).all():
            raise self.why_unfit()
        return np.asarray(fitness)

    def why_unfit(self) -> UserError:
        return self._scorer.divergence or UserError(f"the judge of {self._setup.label} gives NaN")

    def generations(
        self, seed: int, log: EvolutionLog | None = None, validate_every: int = 1
    ) -> Iterator[Generation]:
        return evolve(self.problem, self._setup.config.evolution, seed, log, validate_every)

    def champion(self, seed: int, validate_every: int = 1) -> BrainBatch:
        *_, last = self.generations(seed, validate_every=validate_every)
        return self.genome.brains(last.champion[None])

    def brain(self, genes: np.ndarray, origin: dict[str, Any]) -> BrainFile:
        file = self.genome.finish(self.genome.brains(genes[None]).file())
        return replace(file, header=file.header.model_copy(update={"origin": origin}))

    def close(self) -> None:
        self._scorer.close()


def identity(setup: Setup) -> dict[str, Any]:
    """Return what must not change if an evolution is to resume. It may get more generations."""
    found: dict[str, Any] = {"experiment": setup.label}
    if setup.config.brain in EVOLVABLE:
        found["brain"] = setup.config.brain
    elif (own := own_spec(setup.config.brain)) and (source := setup.brain_file.header.source):
        digest = user_code.digest(own) if held.find(own.place) else source.digest
        found |= {"brain": source.name, "the brain's source": digest[:12]}
    if spec := user_code.parse(setup.name):
        found["the experiment's source"] = user_code.digest(spec)[:12]
    return found | setup.origin_settings | {"evolution.generations": None}


def evolve_in(
    setup: Setup, seed: int, command: str, workers: int, folder: Path, show: OnProgress
) -> Outcome:
    """Begin an evolution in a folder, or resume the one there, and save its brain."""
    total = setup.config.evolution.generations
    begun_with = {"experiment": setup.label, "seed": seed} | identity(setup)
    with (
        closing(Evolution(setup, workers)) as evolution,
        closing(EvolutionLog(folder / FILE_NAME, begun_with)) as log,
    ):
        if len(log.entries) > total:
            raise UserError(f"{log.path} is past evolution.generations={total} already")
        for last in evolution.generations(seed, log):
            best = f"best fitness {last.validation:.3f}"
            show(last.number / total, f"generation {last.number} of {total}, {best}")
    if last.validation == WORST_FITNESS:
        raise evolution.why_unfit()
    save_brain(folder / BRAIN_FILE, evolution.brain(last.champion, origin_of(setup, command)))
    return {"generations": total, "fitness": last.validation}


def origin_of(setup: Setup, command: str) -> dict[str, Any]:
    origin = {"command": command, "version": __version__, "config": setup.origin_settings}
    return origin | (GENERAL_GENOME if setup.config.brain in EVOLVABLE else {})


class HeldOut(NamedTuple):
    """The trials on which a study scores each brain."""

    seeds: np.ndarray
    changes: dict[str, Any]  # The settings in which `bbd evaluate` differs from the evolution.


def evolve_and_score(
    held_out: HeldOut,
    setup: Setup,
    seed: int,
    command: str,
    workers: int,
    folder: Path,
    show: OnProgress,
) -> Outcome:
    result = evolve_in(setup, seed, command, workers, folder, show)
    values, brain = flatten(setup.config) | held_out.changes, str(folder / BRAIN_FILE)
    if own := own_spec(setup.config.brain):  # Its tuning was where its evolution began.
        values, brain = without(values, (TUNING,)), str(own._replace(values=brain))
    scored = Setup.from_settings(setup.name, values | {"brain": brain}, setup.robot)
    scores = evaluate(scored, scored.load(0)[0], held_out.seeds, workers)
    return result | {"scores": {"trials": len(held_out.seeds), **scores}}
