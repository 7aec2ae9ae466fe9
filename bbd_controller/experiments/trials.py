"""Scoring and evolving a user's brain: each trial is a live run, with no files, in a process."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from bbd_controller.brains.own import parameters
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import flatten, validate
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.watch import Diverged, in_batch
from bbd_controller.experiments.base import Effected, OnProgress, Outcome, Score
from bbd_controller.experiments.finding import open_experiment
from bbd_controller.experiments.in_process import answer
from bbd_controller.experiments.setup import Setup
from bbd_controller.learning.evolution import Problem
from bbd_controller.safety.gate import Gate

_Job: TypeAlias = tuple[Mapping[str, np.ndarray], int]  # The brain's parameters, and a seed.
_AT_ONCE = 256
_FAILURES_LISTED = 10
_worker_setup: list[Setup] = []


def run_trial(setup: Setup, file: BrainFile, seed: int) -> Outcome:
    """Return the world's part of what `bbd run --seed` would."""
    config, experiment = setup.config, setup.experiment
    runner, world = experiment.make_runner(config, file, seed), experiment.make_world(config, seed)
    gate = Gate(config, config.period_ns, armed=True)
    set_effectors = world.set_effectors if isinstance(world, Effected) else None
    for tick in range(config.ticks):
        request, command = answer(runner, gate, world.sense(), tick * config.period_ns)
        if gate.faulted:
            raise Failure(f"the gate stopped the robot at seed {seed}: {gate.reason}")
        if gate.effectors and set_effectors:
            set_effectors(gate.effectors)
        if world.advance(command, request.halted):
            break
    return world.outcome()


def _score(setup: Setup, job: _Job) -> Score | Diverged:
    assert setup.experiment.judge
    file = replace(setup.brain_file, arrays=job[0])
    try:
        with in_batch():
            outcome = run_trial(setup, file, job[1])
    except Diverged as error:
        return error
    return Score(*map(float, setup.experiment.judge(setup.config, outcome)))


def _start_worker(name: str, settings: dict[str, Any], robot: str) -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears it too, and ends us.
    threading.Thread(target=end_with_parent, daemon=True).start()
    _, experiment = open_experiment(name)
    _worker_setup.append(Setup(name, experiment, validate(settings, experiment.config_type), robot))
    threadpool_limits(1)


def _score_in_worker(job: _Job) -> Score | Diverged:
    return _score(_worker_setup[0], job)


class Trials:
    def __init__(self, setup: Setup, workers: int) -> None:
        if setup.experiment.judge is None:
            raise UserError(f"{setup.label} has no `judge`, so it cannot score your own brain")
        self._setup, self._file, self._pool = setup, setup.brain_file, None
        assert self._file.code
        self._parameters = parameters.declared(self._file.code)
        self._divergence: Diverged | None = None
        if workers > 1:  # Not forked: we have threads, and the user's libraries may.
            given = setup.name, flatten(setup.config), setup.robot
            context = multiprocessing.get_context("spawn")
            self._pool = ProcessPoolExecutor(workers, context, _start_worker, given)

    def _scores(self, jobs: Sequence[_Job]) -> Iterator[Score | Diverged]:
        for first in range(0, len(jobs), _AT_ONCE):
            some = jobs[first : first + _AT_ONCE]
            if self._pool is None:
                with threadpool_limits(1):  # As in a worker, since BLAS rounds by its threads.
                    yield from map(partial(_score, self._setup), some)
                continue
            try:
                yield from self._pool.map(_score_in_worker, some)
            except BrokenProcessPool:
                raise Failure(f"a process that ran {self._setup.brain_label} has died") from None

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
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
