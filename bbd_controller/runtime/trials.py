"""Scoring and evolving a user's brain: each trial is a live run, with no files, in a process."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from bbd_controller.brains.own import parameters
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.log import OnProgress
from bbd_controller.core.signals import Outcome
from bbd_controller.core.user_calls import Diverged, in_batch
from bbd_controller.experiments.base import Score
from bbd_controller.jobs.job import in_pieces
from bbd_controller.jobs.local_executor import local_executor
from bbd_controller.jobs.scheduler import in_order
from bbd_controller.learning.evolution import Problem
from bbd_controller.runtime.episode import Loop
from bbd_controller.runtime.setup import Setup

_Trial: TypeAlias = tuple[Mapping[str, np.ndarray], int]  # The brain's parameters, and a seed.
_MOST_IN_A_JOB, _JOBS_FOR_EACH_WORKER = 8, 4
_FAILURES_LISTED = 10


def _score(setup: Setup, values: Mapping[str, np.ndarray], seed: int) -> Score | str:
    """Judge the world's part of what `bbd run --seed` would give, or say how it diverged."""
    config, experiment = setup.config, setup.experiment
    assert experiment.judge
    file = replace(setup.brain_file, arrays=values)
    try:
        with in_batch():
            runner = experiment.make_runner(config, file, seed)
            Loop(config, runner, world := experiment.make_world(config, seed)).run(config.ticks)
    except Diverged as error:
        return str(error)
    except UserError:
        raise
    except Failure as error:
        raise Failure(f"{error} (seed {seed})") from None
    return Score(*map(float, experiment.judge(config, world.outcome())))


def _scored(setup: Setup, trials: list[_Trial]) -> list[Score | str]:
    return [_score(setup, *trial) for trial in trials]


class Trials:
    def __init__(self, setup: Setup, workers: int) -> None:
        if setup.experiment.judge is None:
            raise UserError(f"{setup.label} has no `judge`, so it cannot score your own brain")
        self._setup, self._file, self._crew = setup, setup.brain_file, local_executor(workers)
        assert self._file.code
        self._parameters = parameters.declared(self._file.code)
        self._divergence: Diverged | None = None

    def _scores(self, trials: list[_Trial]) -> Iterator[Score | Diverged]:
        size = len(trials) // (_JOBS_FOR_EACH_WORKER * self._crew.capacity)
        pieces = in_pieces(trials, min(max(size, 1), _MOST_IN_A_JOB))
        with threadpool_limits(1):  # As in a job's process, since BLAS rounds by its threads.
            for scores in in_order(self._crew, (partial(_scored, self._setup, p) for p in pieces)):
                yield from (Diverged(each) if isinstance(each, str) else each for each in scores)

    def evaluate(self, seeds: np.ndarray, show: OnProgress) -> Outcome:
        scores: list[Score] = []
        for score in self._scores([(self._file.arrays, seed) for seed in seeds.tolist()]):
            if isinstance(score, Diverged):
                raise Diverged(f"{score} (seed {seeds[len(scores)]})")
            scores.append(score)
            show(len(scores) / len(seeds), f"trial {len(scores)} of {len(seeds)}")
        success, fitness = np.transpose(scores)
        return {
            "success_rate": success.mean().item(),
            "fitness": fitness.mean().item() if np.isfinite(fitness).all() else None,
            "first_failed_seeds": seeds[success < 1][:_FAILURES_LISTED].tolist(),
        }

    def problem(self) -> Problem:
        if not self._parameters:
            raise UserError(
                f"{self._setup.brain_label} has nothing to evolve: give it class attributes such "
                "as `gain = Parameter(1.0, low=-5, high=5)`"
            )
        first = parameters.encode(self._parameters, self._file.arrays)
        # CMA-ES needs two dimensions, so a lone parameter has an idle neighbour.
        first = np.append(first, [0.5] * (len(first) == 1))
        return Problem(len(first), self._fitness, first)

    def _fitness(self, genes: np.ndarray, seeds: np.ndarray) -> np.ndarray:
        """One whose numbers run away is the worst. If all do, the fault is the code's."""
        values = [parameters.decode(self._parameters, each) for each in genes]
        scores = list(self._scores([(each, seed) for each in values for seed in seeds.tolist()]))
        self._divergence = next((s for s in scores if isinstance(s, Diverged)), self._divergence)
        each = [np.nan if isinstance(score, Diverged) else score.fitness for score in scores]
        fitness = np.reshape(each, (len(genes), -1)).mean(axis=1)
        if len(genes) > 1 and np.isnan(fitness).all():
            raise self.why_unfit()
        return np.asarray(fitness)

    def why_unfit(self) -> UserError:
        return self._divergence or UserError(f"the judge of {self._setup.label} gives NaN")

    def express(self, genes: np.ndarray, origin: dict[str, Any]) -> BrainFile:
        header = self._file.header.model_copy(update={"origin": origin})
        return BrainFile(header, parameters.decode(self._parameters, genes))

    def close(self) -> None:
        self._crew.close()
