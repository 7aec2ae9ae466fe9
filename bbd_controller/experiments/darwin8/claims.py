"""Reproduces the experiment of Krichmar & Edelman (2005) on Darwin VIII, with added controls."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.darwin.subject import anatomy_of
from bbd_controller.brains.description_errors import require
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.darwin8 import figures, groups
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin8.synchrony import FEATURES, mean_gap_deg
from bbd_controller.experiments.darwin_common.subjects import rank_sum_p
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, with_figure
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.sim.cards import KINDS

TRACKING_FIGURE, PHASES_FIGURE = "tracking.png", "phases.png"
SUBJECTS, CRITERION, ALPHA = 3, 0.8, 0.01
_QUICK_SUBJECTS = 2  # The fewest with which p can be under ALPHA.
_ONE_MAP_BELOW, _ALL_MAPS_ABOVE = 0.75, 0.9  # A colour or an outline alone gives 0.5.


def _run_subject(config: Darwin8Config, seed: int, is_shown: bool) -> groups.SubjectResult:
    result = groups.run_subject(config, anatomy_of(open_brain(Path(config.brain))), seed)
    bare = {group: test._replace(example={}) for group, test in result.tests.items()}
    return result if is_shown else result._replace(tests=bare)


def protocol(config: Darwin8Config, run: ReproduceContext) -> Protocol:
    anatomy = anatomy_of(open_brain(Path(config.brain)))  # Subjects start naive in any case.
    place = f"{config.brain}, for the paper's experiment"
    for name in (*groups.FEATURE_MAPS, "Red", "Green"):
        require("area", name, anatomy.areas, place)
    for name in (*groups.PHASE_MAPS, "IT", "Goal", "Salience"):
        require("phased area", name, anatomy.phased, place)
    if config.protocol.lessons < 2:
        raise UserError("protocol.lessons should be 2 or more: one round is held out for decoding")
    subjects = fresh_seeds(run.seed, run.size(SUBJECTS, _QUICK_SUBJECTS)).tolist()
    configs = {kind: changed(config, {"protocol.target": kind}, kind) for kind in KINDS}
    shown = KINDS[0], subjects[0]
    done = yield {
        kind: [partial(_run_subject, own, seed, (kind, seed) == shown) for seed in subjects]
        for kind, own in configs.items()
    }
    runs = [result for each in done.values() for result in each]
    figures.draw_tracking(run.folder / TRACKING_FIGURE, runs, CRITERION)
    figures.draw_phases(run.folder / PHASES_FIGURE, runs)
    return judge(runs)


def judge(runs: list[groups.SubjectResult]) -> list[Claim]:
    """Judge results that are ordered by target, and then by subject."""
    return [
        *with_figure(TRACKING_FIGURE, [_tracking(runs), *_controls(runs)]),
        *with_figure(PHASES_FIGURE, [_synchrony(runs), _features(runs)]),
    ]


def _by_subject(by_run: np.ndarray) -> np.ndarray:
    """A subject's runs share its wiring, so only subjects are independent."""
    return np.asarray(by_run.reshape(len(KINDS), -1).mean(axis=0))


def _tracking(runs: list[groups.SubjectResult]) -> Claim:
    scores = groups.column(runs, groups.INTACT, "on_target").reshape(len(KINDS), -1)
    named = {kind.replace("_", " "): own for kind, own in zip(KINDS, scores, strict=True)}
    claim = "Beside a distractor of its colour or outline, each target has over 80% of the gaze"
    measured = ", ".join(f"{name} {own.mean():.1%}" for name, own in named.items())
    interval = intervals.student(named, "subjects", ".1%", (0, 1))
    return Claim.judge(claim, "over 80%", measured, scores.mean(axis=1).min() > CRITERION, interval)


def _controls(runs: list[groups.SubjectResult]) -> Iterator[Claim]:
    intact = groups.column(runs, groups.INTACT, "on_target")
    published = {groups.CUT_LATE: "p < 0.01", groups.CUT: "p < 0.01", groups.SCRAMBLED: "not tried"}
    for group in published:
        scores = groups.column(runs, group, "on_target")
        p = rank_sum_p(scores, intact).item()
        claim = f"Tracking is worse (rank-sum, p < {ALPHA}) with {group}"
        measured = f"{scores.mean():.1%} against {intact.mean():.1%}, p = {p:.2g}"
        measured += f"; on the distractor {groups.column(runs, group, 'on_distractor').mean():.1%}"
        holds = p < ALPHA and scores.mean() < intact.mean()
        if group == groups.SCRAMBLED:
            change = max(result.rate_change for result in runs)
            claim += ", though no rate from V1 to Goal changes"
            measured += f"; largest change of a rate {change:.2g}"
            holds &= change == 0
        interval = intervals.student({"change": _by_subject(scores - intact)}, "subjects", "+.1%")
        yield Claim.judge(claim, published[group], measured, holds, interval)


def _synchrony(runs: list[groups.SubjectResult]) -> Claim:
    one, two = mean_gap_deg(groups.column(runs, groups.INTACT, "pairs")).T
    cut = mean_gap_deg(groups.column(runs, groups.CUT, "pairs")).T
    p = rank_sum_p(one, two).item()
    return Claim.judge(
        "Units driven by one object are closer in phase than units driven by different objects",
        "yes, with no figure given",
        f"{one.mean():.0f}° apart against {two.mean():.0f}°, p = {p:.2g}; with reentry cut, "
        f"{cut[0].mean():.0f}° against {cut[1].mean():.0f}°",
        bool(p < ALPHA and (one < two).all()),
        intervals.student({"degrees closer": _by_subject(two - one)}, "subjects", ".0f"),
    )


def _decoded(lessons: np.ndarray) -> np.ndarray:
    """Return each run's nearest-mean accuracy, from rates as (run, round, kind, map)."""
    gaps = lessons[:, 1:, :, None] - lessons[:, 0].mean(axis=0)
    right = (gaps**2).sum(axis=-1).argmin(axis=-1) == np.arange(len(KINDS))
    return np.asarray(right.mean(axis=(1, 2)))


def _features(runs: list[groups.SubjectResult]) -> Claim:
    lessons = np.array([result.lessons for result in runs])
    maps = np.array([_decoded(lessons[..., [index]]) for index in range(lessons.shape[-1])])
    all_maps = _decoded(lessons[..., -len(FEATURES) :])
    alone, together = maps.mean(axis=1), all_maps.mean()
    named = {"that map": _by_subject(maps[alone.argmax()]), "all of V4": _by_subject(all_maps)}
    return Claim.judge(
        "No single feature map's mean rate tells which of the four shapes is in view",
        "the shapes share their features",
        f"best of {len(alone)} maps {max(alone):.0%}, their mean {np.mean(alone):.0%}; "
        f"all of V4 {together:.0%}",
        max(alone) < _ONE_MAP_BELOW and together > _ALL_MAPS_ABOVE,
        intervals.shares(named, (lessons.shape[1] - 1) * len(KINDS) ** 2, "subjects"),
    )
