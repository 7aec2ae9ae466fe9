"""The experiments of Krichmar & Edelman (2005) on Darwin VII, rerun."""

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
from bbd_controller.experiments.darwin7.recorded_views import Films, shoot
from bbd_controller.experiments.darwin7.results import Results
from bbd_controller.experiments.darwin_common.studies import naive
from bbd_controller.jobs.job import Job
from bbd_controller.reproduce.context import (
    Protocol,
    ReproduceContext,
)

SUBJECTS, HISTORY_RUNS = 7, 10
_QUICK = 4  # Of either: the fewest with which a rank-sum test can reach 0.05.
_TRAINING_FILMS, _TEST_FILMS = 16, 8  # Of each class.


@lru_cache(1)
def _anatomy(brain: str) -> Anatomy:
    return anatomy_of(open_brain(Path(brain)))  # Subjects start naive in any case.


@lru_cache(1)
def _films(config: Darwin7Config, filmer: int) -> tuple[Films, Films]:
    """Return those to learn from and to test on. They are too large to send with each job."""
    brain = naive(_anatomy(config.brain), filmer)
    shot = shoot(config, brain, filmer, _TRAINING_FILMS + _TEST_FILMS)
    films = {name: each[:_TRAINING_FILMS] for name, each in shot.items()}
    return films, {name: each[_TRAINING_FILMS:] for name, each in shot.items()}


def _life(config: Darwin7Config, filmer: int, group: str, seed: int) -> conditioning.Life:
    tests = _films(config, filmer)[1] if group == "sight" else {}
    return conditioning.live(config, _anatomy(config.brain), group, seed, tests)


def _perceived(
    config: Darwin7Config, filmer: int, trial: Callable[..., np.ndarray], *arguments: Any
) -> np.ndarray:
    return trial(_anatomy(config.brain), *arguments, *_films(config, filmer))


def _examples(config: Darwin7Config, filmer: int) -> np.ndarray:
    return np.array([each[0][-1] for each in _films(config, filmer)[1].values()])


def protocol(config: Darwin7Config, run: ReproduceContext) -> Protocol:
    _anatomy.cache_clear()  # The file may have changed since an earlier call.
    _films.cache_clear()
    anatomy = _anatomy(config.brain)
    for name in ("Retina", "IT", "Value"):
        require("area", name, anatomy.areas, f"{config.brain}, for the paper's experiments")
    *subjects, filmer = fresh_seeds(run.seed, SUBJECTS + 1).tolist()
    subjects, runs = subjects[: run.size(SUBJECTS, _QUICK)], range(run.size(HISTORY_RUNS, _QUICK))
    life, perceived = partial(_life, config, filmer), partial(_perceived, config, filmer)
    jobs: dict[str, list[Job]] = {
        group: [partial(life, group, seed) for seed in subjects] for group in conditioning.GROUPS
    }
    for trial in (perception.frequency, perception.shuffling):
        jobs[trial.__name__] = [partial(perceived, trial, seed) for seed in subjects]
    for group in perception.HISTORIES:
        jobs[group] = [partial(perceived, perception.history, subjects[0], group, n) for n in runs]
    done = yield jobs | {"examples": [partial(_examples, config, filmer)]}

    patterns = [each.patterns for each in done["sight"]]
    results = Results(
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
