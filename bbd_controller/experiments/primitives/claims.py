"""Reproduces sections 2.1 to 2.3 of Tani and White, over several training seeds."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.config import changed, read_file
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import share_dir
from bbd_controller.experiments.demonstration_common.task import ARM
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining
from bbd_controller.experiments.primitives import (
    attractors,
    figures,
    objects,
    recognition,
    recombination,
    training,
)
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.jobs.job import Job
from bbd_controller.learning.training_run import complete
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, with_figure
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure
from bbd_controller.reproduce.intervals import SIGNIFICANT, p_value_of_lower

ATTRACTORS_FIGURE, STREAM_FIGURE = "figure_2.png", "figure_4.png"
TIMESCALES_FIGURE = "timescales.png"
RUNS, EXAMPLES = 5, 100
_QUICK_RUNS, _QUICK_BIAS_RUNS = 4, 2  # With fewer than four, p could not be under 0.05.
RECOGNISES, SEGMENTS = 0.95, 0.9
_TAUS = "fast_tau", "middle_tau", "slow_tau"


class _Biases(NamedTuple):
    held: list[bool]
    recognised: list[bool]
    found: list[bool]
    pictures: FigureFiles


def _biases(config: PrimitivesConfig, seed: int, is_shown: bool) -> _Biases:
    demos = training.movement_demonstrations(config, seed)
    training_run = DemonstrationTraining(config, demos, seed)
    model = TrainedNetwork(file := complete(training_run, config.training, seed))
    stream = recognition.recognise_stream(file, random := np.random.default_rng([seed, 1]))
    return _Biases(
        recognition.held(model),
        recognition.recognised(model, EXAMPLES, random),
        recognition.changes_found(stream, config.dt_s),
        render_figure(STREAM_FIGURE, figures.draw_stream, stream, model) if is_shown else {},
    )


def protocol(config: PrimitivesConfig, run: ReproduceContext) -> Protocol:
    if config.vision.used or config.network.intention != "biases" or config.taught_joints != ARM:
        raise UserError(
            "reproduce starts from the arm's movements and biases, and adds the objects"
        )
    seeds = run.seeds(RUNS, _QUICK_RUNS)
    layer = read_file(share_dir() / "config" / "primitives_objects.yaml", type(config))
    seeing, programs = changed(config, layer, "reproduce"), (objects.BASIC, objects.COMBINED)
    takes = [partial(training.object_demonstrations, seeing, p, seeds[0]) for p in programs]
    basic, new = (yield {"takes": takes})["takes"]

    # The three timescales, and each of the faster two for all units.
    taus = [getattr(seeing.network, name) for name in _TAUS]
    jobs: dict[str, list[Job]] = {}
    labels = {", ".join(f"{t:g}" for t in own): own for own in (taus, [taus[0]] * 3, [taus[1]] * 3)}
    for label, own in labels.items():
        design = changed(seeing.network, dict(zip(_TAUS, own, strict=True)), "reproduce")
        learn = partial(recombination.errors, design, seeing.training, basic, new)
        jobs[f"time constants {label}"] = [partial(learn, seed) for seed in seeds]
    few = seeds[: run.size(RUNS, _QUICK_BIAS_RUNS)]
    done = yield jobs | {
        "parametric bias": [partial(_biases, config, seed, seed == seeds[0]) for seed in few],
        **{kind: [partial(attractors.learn, kind, s) for s in seeds] for kind in dynamics.KINDS},
    }

    learned = {kind: done[kind] for kind in dynamics.KINDS}
    errors = {label: np.array(done[f"time constants {label}"]) for label in labels}
    *successes, pictures = zip(*done["parametric bias"], strict=True)
    run.keep(pictures[0])
    figures.draw_attractors(run.folder / ATTRACTORS_FIGURE, learned)
    figures.draw_timescales(run.folder / TIMESCALES_FIGURE, errors)
    multiple, *equals = errors
    return [
        judge_attractors(learned),
        *with_figure(STREAM_FIGURE, judge_biases(*map(np.array, successes))),
        *(judge_timescales(errors[multiple], errors[equal], equal) for equal in equals),
    ]


def _over_trainings(successes: np.ndarray) -> str:
    return intervals.shares(successes.mean(axis=1), successes.shape[1], "trainings")


def judge_attractors(learned: Mapping[str, Sequence[dynamics.Attractor]]) -> Claim:
    right = {kind: [each.is_a(kind) for each in own] for kind, own in learned.items()}
    descriptions = []
    for kind, own in learned.items():
        first, second, *_ = np.median([each.exponents for each in own], axis=0)
        exponents = f"exponents {first:+.4f}, {second:+.4f}"
        descriptions.append(f"{kind}: {sum(right[kind])} of {len(own)} ({exponents})")
    return Claim.judge(
        "A plain network learns each kind of attractor, told by both exponents and spectrum",
        "a fixed point, a limit cycle, a torus and chaos; our mark is most runs of each",
        "; ".join(descriptions),
        all(2 * sum(own) > len(own) for own in right.values()),
        intervals.wilson(right, "trainings"),
        ATTRACTORS_FIGURE,
    )


def judge_biases(held: np.ndarray, recognised: np.ndarray, found: np.ndarray) -> list[Claim]:
    """Each has a row of successes for each run."""
    return [
        Claim.judge(
            "One network with parametric bias holds fixed points and limit cycles",
            "reaches as fixed points, and rhythms as limit cycles",
            f"{held.sum()} of {held.size} movements are attractors of the right kind and place",
            bool(held.all()),
            _over_trainings(held),
        ),
        Claim.judge(
            "It recognises noisy examples that it has not seen",
            f"no figure; our mark is {RECOGNISES:.0%}",
            f"{recognised.mean():.1%} of {recognised.size} "
            f"(worst run {recognised.mean(1).min():.0%})",
            bool(recognised.mean() >= RECOGNISES),
            _over_trainings(recognised),
        ),
        Claim.judge(
            "It cuts a stream into its movements",
            f"no figure; our mark is {SEGMENTS:.0%} of the segments",
            f"{found.sum()} of {found.size} are named within {recognition.PROMPT_S:g} s, and "
            "then for 90% of their length",
            bool(found.mean() >= SEGMENTS),
            _over_trainings(found),
        ),
    ]


def judge_timescales(multiple: np.ndarray, equal: np.ndarray, label: str) -> Claim:
    chance = p_value_of_lower(multiple[:, 1], equal[:, 1])
    return Claim.judge(
        f"Multiple timescales learn new combinations better than equal ones ({label})",
        "significantly better (Yamashita and Tani 2008)",
        f"RMS error {multiple[:, 1].mean():.3f} against {equal[:, 1].mean():.3f}, "
        f"p = {chance:.3f} by Mann and Whitney's test; on the basic sequences "
        f"{multiple[:, 0].mean():.3f} against {equal[:, 0].mean():.3f}",
        chance < SIGNIFICANT,
        intervals.welch({"difference": (multiple[:, 1], equal[:, 1])}, "trainings", "+.3f"),
        TIMESCALES_FIGURE,
    )
