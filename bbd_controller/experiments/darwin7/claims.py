"""Reproduces the experiments of Krichmar & Edelman (2005) on Darwin VII."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.subject import anatomy_of
from bbd_controller.brains.description_errors import require
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.darwin7 import (
    category_verdicts,
    conditioning,
    conditioning_verdicts,
    development,
    figures,
)
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.probing import record_views
from bbd_controller.experiments.darwin7.results import Results
from bbd_controller.experiments.darwin7.sizes import Sizes
from bbd_controller.experiments.darwin_common.subjects import naive_brain
from bbd_controller.jobs.job import Job
from bbd_controller.reproduce.claim import with_figure
from bbd_controller.reproduce.context import Protocol, ReproduceContext


@lru_cache(1)
def _anatomy(brain: str) -> Anatomy:
    return anatomy_of(open_brain(Path(brain)))  # Subjects start naive in any case.


@lru_cache(1)
def _views(config: Darwin7Config, seed: int, each: int) -> np.ndarray:
    """The test images are too large to send with each job."""
    return record_views(config, naive_brain(_anatomy(config.brain), seed), seed, each)


def _subject(
    config: Darwin7Config, view_seed: int, sizes: Sizes, group: str, seed: int
) -> conditioning.SubjectResult:
    anatomy, views = _anatomy(config.brain), _views(config, view_seed, sizes.test_blocks)
    return conditioning.run_subject(config, anatomy, views, sizes, group, seed)


def _trial(
    config: Darwin7Config, view_seed: int, sizes: Sizes, run: Callable[..., np.ndarray], *seeds: int
) -> np.ndarray:
    anatomy, views = _anatomy(config.brain), _views(config, view_seed, sizes.test_blocks)
    return run(config, anatomy, views, sizes.presentations, *seeds)


def _examples(config: Darwin7Config, view_seed: int, sizes: Sizes) -> np.ndarray:
    return _views(config, view_seed, sizes.test_blocks)[:, 0, -1]


def protocol(config: Darwin7Config, run: ReproduceContext) -> Protocol:
    _anatomy.cache_clear()  # The file may have changed since an earlier call.
    _views.cache_clear()
    anatomy, sizes = _anatomy(config.brain), Sizes.of(run)
    for name in ("Retina", "IT", "Aud", "Value", "Mot_app", "Mot_ave"):
        require("area", name, anatomy.areas, f"{config.brain}, for the paper's experiments")
    view_seed, *subjects = fresh_seeds(run.seed, 1 + sizes.subjects).tolist()
    shared = config, view_seed, sizes
    jobs: dict[str, list[Job]] = {"examples": [partial(_examples, *shared)]}
    for group in conditioning.GROUPS:
        seeds = subjects[: conditioning.subjects_in(group, sizes)]
        jobs[group] = [partial(_subject, *shared, group, seed) for seed in seeds]
    for trial in (development.frequency, development.recognition):
        jobs[trial.__name__] = [partial(_trial, *shared, trial, seed) for seed in subjects]
    history = partial(_trial, *shared, development.history, subjects[0])
    done = yield jobs | {"history": [partial(history, each) for each in range(sizes.history_runs)]}

    naive_it, it = np.swapaxes([each.patterns for each in done["sight"]], 0, 1)
    adults, *histories = np.swapaxes(done["history"], 0, 1)
    results = Results(
        sizes=sizes,
        phases={
            phase: [each.phases[phase] for each in done[group]]
            for group in conditioning.GROUPS
            for phase in done[group][0].phases
        },
        naive_it=naive_it,
        it=it,
        it_shape=anatomy.areas["IT"].shape,
        aud=np.array([each.patterns for each in done["sound"]]),
        examples=done["examples"][0],
        frequency=np.array(done["frequency"]),
        recognition=np.array(done["recognition"]),
        adults=adults,
        history=np.array(histories),
    )
    claims = []
    for name, draw, judge in (
        ("learning.png", figures.draw_learning, conditioning_verdicts.judge),
        ("it_maps.png", figures.draw_maps, category_verdicts.judge_patterns),
        ("categories.png", figures.draw_categories, category_verdicts.judge_development),
    ):
        draw(run.folder / name, results)
        claims += with_figure(name, judge(results))
    return claims
