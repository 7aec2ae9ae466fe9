"""Sections 2.1 to 2.3 of Tani and White, rerun over several training seeds, and judged."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.taught import Taught
from bbd_controller.core.config import changed, read_file
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.primitives import (
    attractors,
    objects,
    recognition,
    recombination,
    teaching,
)
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.experiments.taught.course import TaughtCourse
from bbd_controller.experiments.taught.running import ARM
from bbd_controller.experiments.taught.significance import SIGNIFICANT, chance_of_lower
from bbd_controller.learning.course import complete

ATTRACTORS_FIGURE, STREAM_FIGURE, TIMESCALES_FIGURE = FILES = (
    "figure_2.png",
    "figure_4.png",
    "timescales.png",
)
RUNS, EXAMPLES = 5, 100
RECOGNISES, SEGMENTS = 0.95, 0.9
_TAUS = "fast_tau", "middle_tau", "slow_tau"


def reproduce(
    config: PrimitivesConfig, folder: Path, seed: int, workers: int, on_progress: OnProgress
) -> list[Claim]:
    from bbd_controller.experiments.primitives import figures  # matplotlib loads slowly.

    if config.vision.used or config.network.intention != "biases" or config.taught_joints != ARM:
        raise UserError(
            "reproduce starts from the arm's movements and biases, and adds the objects"
        )
    seeds = range(seed * RUNS, (seed + 1) * RUNS)
    on_progress(0.0, "four attractors")
    learnt = {kind: [attractors.learn(kind, own) for own in seeds] for kind in dynamics.KINDS}
    figures.draw_attractors(folder / ATTRACTORS_FIGURE, learnt)

    held, recognised, found = [], [], []
    for run, own in enumerate(seeds):
        on_progress(0.15 + 0.15 * run / RUNS, "parametric bias")
        course = TaughtCourse(config, teaching.movement_takes(config, own), own)
        taught = Taught(file := complete(course, config.training, own))
        stream = recognition.watch(file, random := np.random.default_rng([own, 1]))
        held.append(recognition.held(taught))
        recognised.append(recognition.recognised(taught, EXAMPLES, random))
        found.append(recognition.changes_found(stream, config.dt_s))
        if run == 0:
            figures.draw_stream(folder / STREAM_FIGURE, stream, taught)

    errors = _timescales(config, seeds, on_progress)
    figures.draw_timescales(folder / TIMESCALES_FIGURE, errors)
    multiple, *equals = errors
    return [
        judge_attractors(learnt),
        *judge_biases(*map(np.array, (held, recognised, found))),
        *(judge_timescales(errors[multiple], errors[equal], equal) for equal in equals),
    ]


def _timescales(
    config: PrimitivesConfig, seeds: range, on_progress: OnProgress
) -> dict[str, np.ndarray]:
    """Return the errors of the three timescales, and of each of the faster two for all units."""
    layer = read_file(share_dir() / "config" / "primitives_objects.yaml", PrimitivesConfig)
    config = changed(config, layer, "reproduce")
    basic, new = (
        teaching.object_takes(config, p, seeds[0]) for p in (objects.BASIC, objects.COMBINED)
    )
    taus, errors = [getattr(config.network, name) for name in _TAUS], dict[str, np.ndarray]()
    for own in (taus, [taus[0]] * 3, [taus[1]] * 3):
        label, runs = ", ".join(f"{tau:g}" for tau in own), []
        design = changed(config.network, dict(zip(_TAUS, own, strict=True)), "reproduce")
        for run, seed in enumerate(seeds):
            on_progress(0.3 + 0.7 * (len(errors) + run / RUNS) / 3, f"time constants {label}")
            runs.append(recombination.errors(design, config.training, basic, new, seed))
        errors[label] = np.array(runs)
    return errors


def judge_attractors(learnt: Mapping[str, Sequence[dynamics.Attractor]]) -> Claim:
    right = {kind: sum(each.is_a(kind) for each in own) for kind, own in learnt.items()}
    told = [
        "{}: {} of {} (exponents {:+.4f}, {:+.4f})".format(
            kind, right[kind], len(own), *np.median([each.exponents for each in own], axis=0)
        )
        for kind, own in learnt.items()
    ]
    return Claim.judge(
        "A plain network learns each kind of attractor, told by both exponents and spectrum",
        "a fixed point, a limit cycle, a torus and chaos; our mark is most runs of each",
        "; ".join(told),
        all(2 * right[kind] > len(own) for kind, own in learnt.items()),
    )


def judge_biases(held: np.ndarray, recognised: np.ndarray, found: np.ndarray) -> list[Claim]:
    """Each has a row of successes for each run."""
    return [
        Claim.judge(
            "One network with parametric bias holds fixed points and limit cycles",
            "reaches as fixed points, and rhythms as limit cycles",
            f"{held.sum()} of {held.size} movements are attractors of the right kind and place",
            bool(held.all()),
        ),
        Claim.judge(
            "It recognises noisy examples that it has not seen",
            f"no figure; our mark is {RECOGNISES:.0%}",
            f"{recognised.mean():.1%} of {recognised.size} "
            f"(worst run {recognised.mean(1).min():.0%})",
            bool(recognised.mean() >= RECOGNISES),
        ),
        Claim.judge(
            "It cuts a stream into its movements",
            f"no figure; our mark is {SEGMENTS:.0%} of the segments",
            f"{found.sum()} of {found.size} are named within {recognition.PROMPT_S:g} s, and "
            "then for 90% of their length",
            bool(found.mean() >= SEGMENTS),
        ),
    ]


def judge_timescales(multiple: np.ndarray, equal: np.ndarray, label: str) -> Claim:
    chance = chance_of_lower(multiple[:, 1], equal[:, 1])
    return Claim.judge(
        f"Multiple timescales learn new combinations better than equal ones ({label})",
        "significantly better (Yamashita and Tani 2008)",
        f"RMS error {multiple[:, 1].mean():.3f} against {equal[:, 1].mean():.3f}, "
        f"p = {chance:.3f} by Mann and Whitney's test; on the basic sequences "
        f"{multiple[:, 0].mean():.3f} against {equal[:, 0].mean():.3f}",
        chance < SIGNIFICANT,
    )
