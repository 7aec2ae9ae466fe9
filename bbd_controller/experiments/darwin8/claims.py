"""Reproduces the experiment of Krichmar & Edelman (2005) on Darwin VIII, with added controls."""

from functools import partial
from pathlib import Path

import numpy as np

from bbd_controller.brains import open_brain
from bbd_controller.brains.darwin.subject import anatomy_of
from bbd_controller.brains.description_errors import require
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.darwin8 import figures, groups
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin8.synchrony import FEATURES, PHASE_MAPS, mean_gap_deg
from bbd_controller.experiments.darwin8.views import FEATURE_MAPS, ROUNDS
from bbd_controller.experiments.darwin_common.subjects import rank_sum_p
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control, with_figure
from bbd_controller.reproduce.context import Protocol, ReproduceContext
from bbd_controller.sim.cards import KINDS

TRACKING_FIGURE, PATHS_FIGURE, PHASES_FIGURE = "tracking.png", "paths.png", "phases.png"
SUBJECTS, CRITERION, ALPHA = 3, 0.8, 0.01
_QUICK_SUBJECTS = 2  # The fewest with which p can be under ALPHA.
_ONE_MAP_BELOW, _ALL_MAPS_ABOVE = 0.75, 0.9  # A colour or an outline alone gives 0.5.
_LEAST_GROWTH, _INVARIANT_ABOVE = 1.5, 0.8


def _run_subject(config: Darwin8Config, seed: int, is_shown: bool) -> groups.SubjectResult:
    result = groups.run_subject(config, anatomy_of(open_brain(Path(config.brain))), seed)
    bare = {group: test._replace(example={}) for group, test in result.tests.items()}
    return result if is_shown else result._replace(tests=bare)


def protocol(config: Darwin8Config, run: ReproduceContext) -> Protocol:
    anatomy = anatomy_of(open_brain(Path(config.brain)))  # Subjects start naive in any case.
    place = f"{config.brain}, for the paper's experiment"
    for name in (*FEATURE_MAPS, "Red", "Green"):
        require("area", name, anatomy.areas, place)
    for name in (*PHASE_MAPS, "IT", "Goal", "Salience"):
        require("phased area", name, anatomy.phased, place)
    subjects = fresh_seeds(run.seed, run.size(SUBJECTS, _QUICK_SUBJECTS)).tolist()
    configs = {kind: changed(config, {"protocol.target": kind}, kind) for kind in KINDS}
    shown = KINDS[0], subjects[0]
    done = yield {
        kind: [partial(_run_subject, own, seed, (kind, seed) == shown) for seed in subjects]
        for kind, own in configs.items()
    }
    runs = [result for each in done.values() for result in each]
    figures.draw_tracking(run.folder / TRACKING_FIGURE, runs, CRITERION)
    figures.draw_paths(run.folder / PATHS_FIGURE, runs)
    figures.draw_phases(run.folder / PHASES_FIGURE, runs)
    return judge(runs)


def judge(runs: list[groups.SubjectResult]) -> list[Claim]:
    """Judge results that are ordered by target, and then by subject."""
    cuts = [_cut(runs, group) for group in groups.WITH_GAIN]
    return [
        *with_figure(TRACKING_FIGURE, [_tracking(runs), *cuts]),
        *with_figure(PHASES_FIGURE, [_synchrony(runs), _binding(runs)]),
        _invariance(runs),
        *with_figure(PATHS_FIGURE, [_approach(runs)]),
        *with_figure(TRACKING_FIGURE, [_scrambled(runs)]),
        _features(runs),
    ]


def _by_subject(by_run: np.ndarray) -> np.ndarray:
    """A subject's runs share its wiring, so only subjects are independent."""
    return np.asarray(by_run.reshape(len(KINDS), -1).mean(axis=0))


def _perceived(runs: list[groups.SubjectResult], field: str) -> np.ndarray:
    return np.array([getattr(result.perception, field) for result in runs])


def _is_lower(scores: np.ndarray, than: np.ndarray) -> tuple[bool, str]:
    p = rank_sum_p(scores, than).item()
    text = f"{scores.mean():.1%} against {than.mean():.1%}, p = {p:.2g}"
    return bool(p < ALPHA and scores.mean() < than.mean()), text


def _is_worse(runs: list[groups.SubjectResult], group: str) -> tuple[bool, str]:
    return _is_lower(*(groups.column(runs, each, "on_target") for each in (group, groups.INTACT)))


def _change(runs: list[groups.SubjectResult], group: str) -> str:
    scores, intact = (groups.column(runs, each, "on_target") for each in (group, groups.INTACT))
    return intervals.student({"change": _by_subject(scores - intact)}, "subjects", "+.1%")


def _tracking(runs: list[groups.SubjectResult]) -> Claim:
    scores = groups.column(runs, groups.INTACT, "on_target").reshape(len(KINDS), -1)
    named = {kind.replace("_", " "): own for kind, own in zip(KINDS, scores, strict=True)}
    is_worse, untaught = _is_worse(runs, groups.UNTAUGHT)
    return Claim.judge(
        "Beside a distractor of its colour or outline, each target has over 80% of the gaze",
        "over 80%",
        ", ".join(f"{name} {own.mean():.1%}" for name, own in named.items()),
        scores.mean(axis=1).min() > CRITERION,
        intervals.student(named, "subjects", ".1%", (0, 1)),
        control=Control(f"Gaze on the target with no lessons: {untaught}", is_worse),
        fitted="the anatomy's gains and weights, which were tuned for tracking",
    )


def _cut(runs: list[groups.SubjectResult], group: str) -> Claim:
    def described(own: str) -> tuple[bool, str]:
        is_worse, text = _is_worse(runs, own)
        other, alike = groups.column(runs, own, "on_target_by_colour").mean(axis=0)
        rates = [groups.column(runs, each, "map_rate").mean() for each in (own, groups.INTACT)]
        text += f"; {other:.0%} beside the other colour and {alike:.0%} beside its own"
        return is_worse, text + f"; V2 and V4 at {rates[0] / max(rates[1], 1e-9):.0%} of their rate"

    (holds, measured), (fails, with_gain) = described(group), described(groups.WITH_GAIN[group])
    gains = f"{groups.MAP_GAIN:g} times in V2 and V4, and {groups.GOAL_GAIN:g} in Goal"
    return Claim.judge(
        f"Tracking is worse (rank-sum, p < {ALPHA}) with excitatory {group}",
        "p < 0.01",
        measured,
        holds,
        _change(runs, group),
        control=Control(f"The lost drive made up by the best gain ({gains}): {with_gain}", fails),
        fitted="V4_inh reaches only the colour maps, so that inhibition cannot bind features",
    )


def _scrambled(runs: list[groups.SubjectResult]) -> Claim:
    is_worse, measured = _is_worse(runs, groups.SCRAMBLED)
    change = max(result.rate_change for result in runs)
    return Claim.judge(
        f"Tracking is worse (rank-sum, p < {ALPHA}) with {groups.SCRAMBLED}, though no rate from "
        "V1 to Goal changes",
        "not tried",
        f"{measured}; largest change of a rate {change:.2g}",
        is_worse and change == 0,
        _change(runs, groups.SCRAMBLED),
        source="ours",
    )


def _approach(runs: list[groups.SubjectResult]) -> Claim:
    def measure(group: str) -> tuple[np.ndarray, np.ndarray]:
        camera_m, *cards_m = np.moveaxis(groups.column(runs, group, "places_m") @ [1, 1j], -1, 0)
        gone_m = camera_m - camera_m[..., :1]
        way = np.take_along_axis(gone_m, abs(gone_m).argmax(axis=-1, keepdims=True), axis=-1)
        to_target, to_distractor = (np.angle(way / (m - camera_m)[..., :1]) for m in cards_m)
        gaps_m = abs(cards_m[0] - camera_m)
        is_towards = abs(to_target) < abs(to_distractor)
        return is_towards.mean(axis=(1, 2)), gaps_m.max(axis=-1) / gaps_m.min(axis=-1)

    (towards, growth), (untaught, _) = measure(groups.INTACT), measure(groups.UNTAUGHT)
    is_lower, text = _is_lower(untaught, towards)
    return Claim.judge(
        "It drives up to the target and not the distractor, and so enlarges it by over half",
        "it approached the shapes, with no figure given",
        f"towards the target in {towards.mean():.0%} of trials; {growth.mean():.2f} times as wide",
        towards.mean() > CRITERION and growth.mean() > _LEAST_GROWTH,
        intervals.student({"times": _by_subject(growth.mean(axis=1))}, "subjects", ".2f"),
        source="ours",  # Driving to what it looks at is a reflex.
        control=Control(f"Towards the target with no lessons: {text}", is_lower),
    )


def _synchrony(runs: list[groups.SubjectResult]) -> Claim:
    def measure(group: str) -> tuple[bool, np.ndarray, str]:
        one, two = mean_gap_deg(groups.column(runs, group, "pairs")).T
        p = rank_sum_p(one, two).item()
        text = f"{one.mean():.0f}° apart against {two.mean():.0f}°, p = {p:.2g}"
        return bool(p < ALPHA and (one < two).all()), two - one, text

    holds, closer_deg, measured = measure(groups.INTACT)
    cuts = {group: measure(group) for group in groups.CUTS}
    best = max(cuts, key=lambda group: (cuts[group][0], cuts[group][1].mean()))
    return Claim.judge(
        "Reentry keeps units driven by one object closer in phase than units driven by different "
        "objects",
        "yes, with no figure given",
        measured,
        holds,
        intervals.student({"degrees closer": _by_subject(closer_deg)}, "subjects", ".0f"),
        control=Control(f"The best of the cut groups ({best}): {cuts[best][2]}", not cuts[best][0]),
    )


def _binding(runs: list[groups.SubjectResult]) -> Claim:
    intact, scrambled = _perceived(runs, "binding"), _perceived(runs, "binding_scrambled")
    is_lower, text = _is_lower(scrambled, intact)
    return Claim.judge(
        "Synchrony binds features: a scene with the target is told from one with the same colours "
        "and outlines paired the other way",
        "yes, with no figure given",
        f"Goal responds more to it in {intact.mean():.1%} of comparisons; chance is 50%",
        intact.mean() > CRITERION,
        intervals.student(_by_subject(intact), "subjects", ".1%", (0, 1)),
        control=Control(
            f"With the maps' phases scrambled at IT: {text}",
            is_lower and scrambled.mean() <= CRITERION,
        ),
    )


def _invariance(runs: list[groups.SubjectResult]) -> Claim:
    taught, untaught = _perceived(runs, "invariance"), _perceived(runs, "invariance_untaught")
    chance = 1 / len(KINDS)
    return Claim.judge(
        "Invariant recognition comes mainly from plasticity between the feature maps and IT",
        "yes, with no figure given",
        f"IT names {taught.mean():.0%} of far views from near ones; chance is {chance:.0%}",
        taught.mean() > _INVARIANT_ABOVE,
        intervals.shares(_by_subject(taught), ROUNDS * len(KINDS) ** 2, "subjects"),
        control=Control(
            f"With the weights from before the lessons: {untaught.mean():.0%}",
            untaught.mean() - chance < (taught.mean() - chance) / 2,
        ),
    )


def _decoded(views: np.ndarray) -> np.ndarray:
    """Return each run's nearest-mean accuracy, from rates as (run, round, kind, map)."""
    gaps = views[:, 1:, :, None] - views[:, 0].mean(axis=0)
    right = (gaps**2).sum(axis=-1).argmin(axis=-1) == np.arange(len(KINDS))
    return np.asarray(right.mean(axis=(1, 2)))


def _features(runs: list[groups.SubjectResult]) -> Claim:
    views = _perceived(runs, "features")
    maps = np.array([_decoded(views[..., [index]]) for index in range(views.shape[-1])])
    all_maps = _decoded(views[..., -len(FEATURES) :])
    alone, together = maps.mean(axis=1), all_maps.mean()
    named = {"that map": _by_subject(maps[alone.argmax()]), "all of V4": _by_subject(all_maps)}
    return Claim.judge(
        "No single feature map's mean rate tells which of the four shapes is in view",
        "the shapes share their features",
        f"best of {len(alone)} maps {max(alone):.0%}, their mean {np.mean(alone):.0%}; "
        f"all of V4 {together:.0%}",
        max(alone) < _ONE_MAP_BELOW and together > _ALL_MAPS_ABOVE,
        intervals.shares(named, (ROUNDS - 1) * len(KINDS) ** 2, "subjects"),
        source="ours",
    )
