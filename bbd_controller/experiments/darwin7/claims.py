"""Reproduces the experiments of Krichmar & Edelman (2005) on Darwin VII."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.subject import anatomy_of
from bbd_controller.brains.description_errors import require
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.darwin7 import conditioning, figures, perception, verdicts
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.recorded_views import Clips, record_clips
from bbd_controller.experiments.darwin_common.subjects import naive_brain
from bbd_controller.jobs.job import Job
from bbd_controller.reproduce.context import Protocol, ReproduceContext

SUBJECTS, HISTORY_RUNS = 7, 10
_QUICK = 4  # Subjects or runs: the fewest with which a rank-sum test can reach 0.05.
_TRAINING_CLIPS, _TEST_CLIPS = 16, 8  # Of each class.


@lru_cache(1)
def _anatomy(brain: str) -> Anatomy:
    return anatomy_of(open_brain(Path(brain)))  # Subjects start naive in any case.


@lru_cache(1)
def _clips(config: Darwin7Config, clip_seed: int) -> tuple[Clips, Clips]:
    """Return the training clips and the test clips. They are too large to send with each job."""
    brain = naive_brain(_anatomy(config.brain), clip_seed)
    recorded = record_clips(config, brain, clip_seed, _TRAINING_CLIPS + _TEST_CLIPS)
    clips = {name: each[:_TRAINING_CLIPS] for name, each in recorded.items()}
    return clips, {name: each[_TRAINING_CLIPS:] for name, each in recorded.items()}


def _run_subject(
    config: Darwin7Config, clip_seed: int, group: str, seed: int
) -> conditioning.SubjectResult:
    tests = _clips(config, clip_seed)[1] if group == "sight" else {}
    return conditioning.run_subject(config, _anatomy(config.brain), group, seed, tests)


def _perception_trial(
    config: Darwin7Config, clip_seed: int, trial: Callable[..., np.ndarray], *arguments: Any
) -> np.ndarray:
    return trial(_anatomy(config.brain), *arguments, *_clips(config, clip_seed))


def _examples(config: Darwin7Config, clip_seed: int) -> np.ndarray:
    return np.array([each[0][-1] for each in _clips(config, clip_seed)[1].values()])


def protocol(config: Darwin7Config, run: ReproduceContext) -> Protocol:
    _anatomy.cache_clear()  # The file may have changed since an earlier call.
    _clips.cache_clear()
    anatomy = _anatomy(config.brain)
    for name in ("Retina", "IT", "Value"):
        require("area", name, anatomy.areas, f"{config.brain}, for the paper's experiments")
    *subjects, clip_seed = fresh_seeds(run.seed, SUBJECTS + 1).tolist()
    subjects, runs = subjects[: run.size(SUBJECTS, _QUICK)], range(run.size(HISTORY_RUNS, _QUICK))
    conditioned = partial(_run_subject, config, clip_seed)
    perceived = partial(_perception_trial, config, clip_seed)
    jobs: dict[str, list[Job]] = {}
    for group in conditioning.GROUPS:
        jobs[group] = [partial(conditioned, group, seed) for seed in subjects]
    for trial in (perception.frequency, perception.shuffling):
        jobs[trial.__name__] = [partial(perceived, trial, seed) for seed in subjects]
    for group in perception.HISTORIES:
        jobs[group] = [partial(perceived, perception.history, subjects[0], group, n) for n in runs]
    done = yield jobs | {"examples": [partial(_examples, config, clip_seed)]}

    patterns = [each.patterns for each in done["sight"]]
    results = verdicts.Results(
        phases={
            phase: [each.phases[phase] for each in done[group]]
            for group in conditioning.GROUPS
            for phase in done[group][0].phases
        },
        patterns=np.array(patterns),
        it_shape=anatomy.areas["IT"].shape,
        examples=done["examples"][0],
        decoding=np.array(list(map(perception.decoding, patterns, subjects))),
        frequency=np.array(done["frequency"]),
        shuffling=np.array(done["shuffling"]),
        history=np.array([done[group] for group in perception.HISTORIES]),
    )
    figures.draw_learning(run.folder / verdicts.LEARNING_FIGURE, results)
    figures.draw_maps(run.folder / verdicts.MAPS_FIGURE, results)
    figures.draw_categories(run.folder / verdicts.CATEGORIES_FIGURE, results)
    return verdicts.judge(results)
