"""The experiments of Krichmar & Edelman (2005) on Darwin VII, rerun."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.darwin.subject import anatomy_of
from bbd_controller.brains.forms import require
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.darwin7 import conditioning, perception, verdicts
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.films import shoot
from bbd_controller.experiments.darwin7.results import Results
from bbd_controller.experiments.darwins.studies import naive, run_jobs

LEARNING_FIGURE, MAPS_FIGURE, CATEGORIES_FIGURE = FILES = (
    "learning.png",
    "it_maps.png",
    "categories.png",
)
SUBJECTS, HISTORY_RUNS = 7, 10
_TRAINING_FILMS, _TEST_FILMS = 16, 8  # Of each class.


def reproduce(
    config: Darwin7Config, folder: Path, seed: int, workers: int, on_progress: OnProgress
) -> list[Claim]:
    from bbd_controller.experiments.darwin7 import figures  # matplotlib loads slowly.

    results = measure(config, seed, workers, on_progress)
    on_progress(1.0, "drawing")
    figures.draw_learning(folder / LEARNING_FIGURE, results)
    figures.draw_maps(folder / MAPS_FIGURE, results)
    figures.draw_categories(folder / CATEGORIES_FIGURE, results)
    return verdicts.judge(results)


def measure(config: Darwin7Config, seed: int, workers: int, on_progress: OnProgress) -> Results:
    anatomy = anatomy_of(open_brain(Path(config.brain)))  # Subjects start naive in any case.
    for name in ("Retina", "IT", "Value"):
        require("area", name, anatomy.areas, f"{config.brain}, for the paper's experiments")
    *subjects, filmer = fresh_seeds(seed, SUBJECTS + 1).tolist()
    on_progress(0.0, "filming")
    shot = shoot(config, naive(anatomy, filmer), filmer, _TRAINING_FILMS + _TEST_FILMS)
    films = {name: each[:_TRAINING_FILMS] for name, each in shot.items()}
    tests = {name: each[_TRAINING_FILMS:] for name, each in shot.items()}
    jobs: dict[str, list[Callable[[], Any]]] = {
        group: [partial(conditioning.live, config, anatomy, group, s, tests) for s in subjects]
        for group in conditioning.GROUPS
    }
    for trial in (perception.frequency, perception.shuffling):
        jobs[trial.__name__] = [partial(trial, anatomy, s, films, tests) for s in subjects]
    for group in perception.HISTORIES:
        one_network = partial(perception.history, anatomy, subjects[0], group)
        jobs[group] = [partial(one_network, run, films, tests) for run in range(HISTORY_RUNS)]
    done = run_jobs(jobs, workers, on_progress)
    patterns = [life.patterns for life in done["sight"]]
    return Results(
        phases={
            phase: [life.phases[phase] for life in done[group]]
            for group in conditioning.GROUPS
            for phase in done[group][0].phases
        },
        patterns=np.array(patterns),
        it_shape=anatomy.areas["IT"].shape,
        examples=np.array([each[0][-1] for each in tests.values()]),
        decoding=np.array(list(map(perception.decoding, patterns, subjects))),
        frequency=np.array(done["frequency"]),
        shuffling=np.array(done["shuffling"]),
        history=np.array([done[group] for group in perception.HISTORIES]),
    )
