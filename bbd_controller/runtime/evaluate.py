"""Scores brains on trials: in one fused kernel if all parts have kernels, or else as episodes."""

import math
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from threadpoolctl import threadpool_limits

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.log import OnProgress
from bbd_controller.core.signals import Outcome
from bbd_controller.core.user_calls import Diverged, in_batch
from bbd_controller.experiments.base import Experiment, RunContext, Score
from bbd_controller.jobs.job import in_pieces
from bbd_controller.jobs.local_executor import local_executor
from bbd_controller.jobs.scheduler import in_order
from bbd_controller.runtime.episode import Episode
from bbd_controller.runtime.fused_trial import FusedTrial
from bbd_controller.runtime.fusion import Fusion, batch_family
from bbd_controller.runtime.setup import Setup
from bbd_controller.runtime.vector_task import CompiledTask, Mode

_Trial: TypeAlias = tuple[BrainFile, int, int]  # A brain, a seed and a variant.
_MOST_IN_A_JOB, _JOBS_FOR_EACH_WORKER = 8, 4
_FAILURES_LISTED = 10
STEPS = "steps_per_trial"


def _with_code(setup: Setup, file: BrainFile) -> BrainFile:
    """A user's class is not sent with a job: each process imports it."""
    code = setup.brain_file.code if file.header.source else None
    return BrainFile(file.header, file.arrays, code)


def _score_episode(
    setup: Setup, mode: Mode, trial: _Trial, fused: FusedTrial | None = None
) -> dict[str, float] | str:
    """Return an episode's numbers, or how its brain diverged."""
    file, seed, variant = trial
    context = RunContext(_with_code(setup, file), seed)
    if issubclass(setup.experiment.task, CompiledTask):
        context = context._replace(evolving=mode == "evolve")
    try:
        score = fused and fused.score(lambda: setup.make_runner(context).brain, seed, variant)
        success, fitness, metrics = score or _run_episode(setup, mode, context, variant)
    except Diverged as error:
        return f"{error} (seed {seed})"
    except UserError:
        raise
    except Failure as error:
        raise Failure(f"{error} (seed {seed})") from None
    numbers = {"success": success, "fitness": fitness, **metrics}
    return {name: float(value) for name, value in numbers.items()}


def finished_episode(setup: Setup, context: RunContext) -> Episode:
    """Return an episode of a plain task, which is ready to be scored."""
    run_fused = setup.experiment.run_fused
    if not (run_fused and run_fused(episode := setup.episode(context))):
        (episode := setup.episode(context)).run(setup.config.ticks)
    return episode


def _run_episode(setup: Setup, mode: Mode, context: RunContext, variant: int) -> Score:
    experiment, config = setup.experiment, setup.config
    with in_batch():
        if issubclass(experiment.task, CompiledTask):  # Its stages say when it ends.
            episode = setup.episode(context, experiment.task(config, context.seed, mode, variant))
            episode.run(2**62)
            steps = {}
        else:
            episode = finished_episode(setup, context)
            steps = {STEPS: episode.simulation.tick}
    success, fitness, metrics = experiment.score(episode.task)
    return Score(success, fitness, {**metrics, **steps})


def _score_episodes(setup: Setup, mode: Mode, trials: list[_Trial]) -> list[Any]:
    header = trials[0][0].header
    is_plain = header.source and not batch_family(setup, header)
    fused = FusedTrial.of(setup, header, mode) if is_plain else None
    return [_score_episode(setup, mode, trial, fused) for trial in trials]


def _score_together(setup: Setup, mode: Mode, trials: list[_Trial]) -> list[Any]:
    (files, seeds, _), config = zip(*trials, strict=True), setup.config
    arrays = {name: np.stack([f.arrays[name] for f in files], axis=-1) for name in files[0].arrays}
    brains = BrainBatch(_with_code(setup, files[0]), arrays)
    kernel = batch_family(setup, files[0].header).kernel(brains, config.tuning, config.dt_s)
    return list(setup.experiment.together.score(config, kernel, np.array(seeds, np.uint64), mode))


class Scorer:
    """Scores brains that are like `template`. No result depends on the number of workers."""

    def __init__(
        self, setup: Setup, template: BrainFile, mode: Mode, workers: int, defer: bool = False
    ) -> None:
        if setup.experiment.score is None:
            name = setup.label
            raise UserError(f"{name} has no `score` or `judge`, so it cannot score this brain")
        self._setup, self._mode, self._workers = setup, mode, workers
        self.fusion = Fusion.of(setup, template.header, mode)
        self._together = batch_family(setup, template.header) and setup.experiment.together
        self._executor = local_executor(1 if self.fusion else workers, defer)
        self.divergence: Diverged | None = None  # The latest.

    def score(
        self, brains: BrainBatch, seeds: np.ndarray, show: OnProgress = lambda *_: None
    ) -> Score:
        """Return arrays of (brains, trials). In evolution, a brain that diverges gets NaN."""
        if self.fusion:
            score = self.fusion.score(brains, seeds, self._workers)
            self._explain_divergence(brains, seeds, score)
            return score
        task, rows = self._setup.experiment.task, list[dict[str, float]]()
        has_variants = issubclass(task, CompiledTask) and self._mode == "evolve"
        variants = range(task.vector_type.variants if has_variants else 1)
        header = brains.template.header
        files = [BrainFile(header, brains.select(n).parameters) for n in range(brains.size)]
        trials = list(product(files, seeds.tolist(), variants))
        for result in self._episodes(trials):
            if isinstance(result, str):
                self.divergence, result = Diverged(result), {}
                if self._mode != "evolve":
                    raise self.divergence
            rows.append(result)
            show(len(rows) / len(trials), f"trial {len(rows)} of {len(trials)}")
        names = dict.fromkeys(["success", "fitness", *(name for row in rows for name in row)])
        table = {
            name: np.reshape([row.get(name, math.nan) for row in rows], (brains.size, -1))
            for name in names
        }
        score = Score(table.pop("success"), table.pop("fitness"), table)
        if self._together:
            self._explain_divergence(brains, seeds, score)
        return score

    def _explain_divergence(self, brains: BrainBatch, seeds: np.ndarray, score: Score) -> None:
        """A kernel cannot say where a user's brain gave NaN, so that trial is run again."""
        is_nan = np.isnan(score.fitness)
        is_fatal = is_nan.any(axis=1).all() if self._mode == "evolve" else is_nan.any()
        if brains.template.code and is_fatal:
            brain, trial = np.argwhere(is_nan)[0]
            seed, variant = divmod(int(trial), is_nan.shape[1] // len(seeds))
            again = brains.file(brain), int(seeds[seed]), variant
            if isinstance(result := _score_episode(self._setup, self._mode, again), str):
                self.divergence = Diverged(result)
                if self._mode != "evolve":
                    raise self.divergence

    def _episodes(self, trials: list[_Trial]) -> Iterator[dict[str, float] | str]:
        size = len(trials) // (_JOBS_FOR_EACH_WORKER * self._executor.capacity)
        size, score = min(max(size, 1), _MOST_IN_A_JOB), _score_episodes
        if self._together:  # Its results may depend on the jobs, so those ignore the workers.
            size, score = self._together.size(self._mode), _score_together
        jobs = (partial(score, self._setup, self._mode, piece) for piece in in_pieces(trials, size))
        with threadpool_limits(1):  # As in a worker process: BLAS rounds by its number of threads.
            for results in in_order(self._executor, jobs):
                yield from results

    def close(self) -> None:
        self._executor.close()


def usual_trials(setup: Setup, file: BrainFile) -> int:
    return 1000 if Fusion.of(setup, file.header) else 100


def evaluate(setup: Setup, file: BrainFile, seeds: np.ndarray, workers: int = 1) -> Outcome:
    """Return a brain's scores as JSON. A time that never came is None."""
    return evaluate_each(setup, file, seeds, workers)[0]


def evaluate_each(
    setup: Setup,
    file: BrainFile,
    seeds: np.ndarray,
    workers: int = 1,
    show: OnProgress = lambda *_: None,
    defer: bool = False,
) -> tuple[Outcome, Score | None]:
    """Return the scores, and each trial's numbers if the trials are separate episodes.

    With `defer`, worker processes start only if the trials take a while.
    """
    experiment: Experiment = setup.experiment
    if experiment.evaluate and not (experiment.score and file.code):
        return experiment.evaluate(setup.config, file, seeds), None
    with closing(Scorer(setup, file, "evaluate", min(workers, len(seeds)), defer)) as scorer:
        if scorer.fusion:
            brain = scorer.fusion.family.batch_of(file, setup.config.dt_s)
        else:
            brain = BrainBatch(file, {name: one[..., None] for name, one in file.arrays.items()})
        score = scorer.score(brain, seeds, show).map(lambda values: values[0])
    result: Outcome = {}
    for name, value in experiment.summarise(setup.config, score).items():
        if isinstance(value, int) or name == STEPS:
            result[name] = round(float(value))
        elif name == "fitness" or not np.isnan(value):  # NaN is a case that no trial met.
            result[name] = float(value) if np.isfinite(value) else None
    result["first_failed_seeds"] = seeds[score.success < 1][:_FAILURES_LISTED].tolist()
    return result, score
