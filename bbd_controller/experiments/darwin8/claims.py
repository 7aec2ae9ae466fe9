"""The experiment of Krichmar & Edelman (2005) on Darwin VIII, rerun, with controls of our own."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.darwin.subject import anatomy_of
from bbd_controller.brains.forms import require
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.darwin8 import groups
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin8.synchrony import FEATURES, mean_gap_deg
from bbd_controller.experiments.darwins.studies import rank_sum_p, run_jobs
from bbd_controller.world.cards import KINDS

TRACKING_FIGURE, PHASES_FIGURE = FILES = "tracking.png", "phases.png"
SUBJECTS, ENOUGH, ALPHA = 3, 0.8, 0.01
_ONE_MAP_BELOW, _ALL_MAPS_ABOVE = 0.75, 0.9  # A colour or an outline alone gives 0.5.


def reproduce(
    config: Darwin8Config, folder: Path, seed: int, workers: int, on_progress: OnProgress
) -> list[Claim]:
    from bbd_controller.experiments.darwin8 import figures  # matplotlib loads slowly.

    lives = measure(config, seed, workers, on_progress)
    on_progress(1.0, "drawing")
    figures.draw_tracking(folder / TRACKING_FIGURE, lives, ENOUGH)
    figures.draw_phases(folder / PHASES_FIGURE, lives)
    return judge(lives)


def measure(
    config: Darwin8Config, seed: int, workers: int, on_progress: OnProgress
) -> list[groups.Life]:
    """Return each subject's life with the first target, then with the second, and so on."""
    anatomy = anatomy_of(open_brain(Path(config.brain)))  # Subjects start naive in any case.
    place = f"{config.brain}, for the paper's experiment"
    for name in (*groups.FEATURE_MAPS, "Red", "Green"):
        require("area", name, anatomy.areas, place)
    for name in (*groups.PHASE_MAPS, "IT", "Goal", "Salience"):
        require("phased area", name, anatomy.phased, place)
    if config.protocol.lessons < 2:
        raise UserError("protocol.lessons should be 2 or more: one round is held out for decoding")
    jobs: dict[str, list[Callable[[], Any]]] = {
        kind: [
            partial(groups.live, changed(config, {"protocol.target": kind}, kind), anatomy, subject)
            for subject in fresh_seeds(seed, SUBJECTS).tolist()
        ]
        for kind in KINDS
    }
    return [life for lives in run_jobs(jobs, workers, on_progress).values() for life in lives]


def judge(lives: list[groups.Life]) -> list[Claim]:
    return [_tracking(lives), *_controls(lives), _synchrony(lives), _features(lives)]


def _tracking(lives: list[groups.Life]) -> Claim:
    means = groups.column(lives, groups.INTACT, "on_target").reshape(len(KINDS), -1).mean(axis=1)
    return Claim.judge(
        "Beside a distractor of its colour or outline, each target has over 80% of the gaze",
        "over 80%",
        ", ".join(
            f"{k.replace('_', ' ')} {mean:.1%}" for k, mean in zip(KINDS, means, strict=True)
        ),
        bool(means.min() > ENOUGH),
    )


def _controls(lives: list[groups.Life]) -> Iterator[Claim]:
    intact = groups.column(lives, groups.INTACT, "on_target")
    for group, published in (
        (groups.CUT_LATE, "p < 0.01"),
        (groups.CUT, "p < 0.01"),
        (groups.SCRAMBLED, "not tried"),
    ):
        scores = groups.column(lives, group, "on_target")
        p = rank_sum_p(scores, intact).item()
        claim = f"Tracking is worse (rank-sum, p < {ALPHA}) with {group}"
        measured = f"{scores.mean():.1%} against {intact.mean():.1%}, p = {p:.2g}"
        measured += f"; on the distractor {groups.column(lives, group, 'on_distractor').mean():.1%}"
        holds = p < ALPHA and scores.mean() < intact.mean()
        if group == groups.SCRAMBLED:
            change = max(life.rate_change for life in lives)
            claim += ", though no rate from V1 to Goal changes"
            measured += f"; largest change of a rate {change:.2g}"
            holds &= change == 0
        yield Claim.judge(claim, published, measured, bool(holds))


def _synchrony(lives: list[groups.Life]) -> Claim:
    (one, two), cut = (
        mean_gap_deg(groups.column(lives, group, "pairs")).T
        for group in (groups.INTACT, groups.CUT)
    )
    p = rank_sum_p(one, two).item()
    return Claim.judge(
        "Units driven by one object are closer in phase than units driven by different objects",
        "yes, with no figure given",
        f"{one.mean():.0f}° apart against {two.mean():.0f}°, p = {p:.2g}; with reentry cut, "
        f"{cut[0].mean():.0f}° against {cut[1].mean():.0f}°",
        bool(p < ALPHA and (one < two).all()),
    )


def _decoded(lessons: np.ndarray) -> float:
    """Return how often a kind's mean in first rounds is nearest: (life, round, kind, map)."""
    gaps = lessons[:, 1:, :, None] - lessons[:, 0].mean(axis=0)
    return float(((gaps**2).sum(axis=-1).argmin(axis=-1) == np.arange(len(KINDS))).mean())


def _features(lives: list[groups.Life]) -> Claim:
    lessons = np.array([life.lessons for life in lives])
    alone = [_decoded(lessons[..., [index]]) for index in range(lessons.shape[-1])]
    together = _decoded(lessons[..., -len(FEATURES) :])
    return Claim.judge(
        "No single feature map's mean rate tells which of the four shapes is in view",
        "the shapes share their features",
        f"best of {len(alone)} maps {max(alone):.0%}, their mean {np.mean(alone):.0%}; "
        f"all of V4 {together:.0%}",
        max(alone) < _ONE_MAP_BELOW and together > _ALL_MAPS_ABOVE,
    )
