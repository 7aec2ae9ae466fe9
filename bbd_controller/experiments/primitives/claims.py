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
    timescales,
    training,
    two_levels,
)
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.experiments.primitives.movements import ALL_MOVEMENTS
from bbd_controller.learning.training_run import complete
from bbd_controller.reproduce import intervals, prevalence
from bbd_controller.reproduce.claim import Claim, Control, with_figure
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure

ATTRACTORS_FIGURE, STREAM_FIGURE = "figure_2.png", "figure_4.png"
TIMESCALES_FIGURE = "timescales.png"
RUNS, HIERARCHY_RUNS, EXAMPLES = 4, 3, 105  # With fewer than four runs, p could not be under 0.05.
RECOGNISES, SEGMENTS = 0.95, 0.9
_BETWEEN = {"task.place": [-0.5, 0.5], "task.takes": 2}


class _Biases(NamedTuple):
    """Each has the network's successes, and then its control's."""

    held: list[list[bool]]
    recognised: list[list[bool]]
    found: list[list[bool]]
    pictures: FigureFiles


def _biases(config: PrimitivesConfig, seed: int, is_shown: bool) -> _Biases:
    demos, design = training.movement_demonstrations(config, seed, ALL_MOVEMENTS), config.network
    # Seven movements are told apart better with twice the biases, in place of as many fast units.
    roomier = {"network.biases": 2 * design.biases, "network.fast": design.fast - design.biases}
    config = changed(config, roomier, "reproduce")
    plain = {"fast": design.fast + design.biases, "biases": 0, "intention": "all"}
    unbiased = changed(config, {f"network.{k}": value for k, value in plain.items()}, "reproduce")
    runs = [DemonstrationTraining(own, demos, seed) for own in (config, unbiased, config)]
    runs[2].objective([]).freeze_weights()
    file, by_state, untrained = (complete(own, config.training, seed) for own in runs)
    streams, recognised = [], []
    for own in (file, untrained):
        streams.append(
            recognition.recognise_stream(own, random := np.random.default_rng([seed, 1]))
        )
        recognised.append(recognition.recognised(TrainedNetwork(own), EXAMPLES, random))
    model = TrainedNetwork(file)
    return _Biases(
        [recognition.held(own) for own in (model, TrainedNetwork(by_state))],
        recognised,
        [recognition.changes_found(stream, config.dt_s) for stream in streams],
        render_figure(STREAM_FIGURE, figures.draw_stream, streams[0], model) if is_shown else {},
    )


def _with_layer(config: PrimitivesConfig, name: str) -> PrimitivesConfig:
    layer = read_file(share_dir() / "config" / f"{name}.yaml", type(config))
    return changed(config, layer, "reproduce")


def protocol(config: PrimitivesConfig, run: ReproduceContext) -> Protocol:
    if config.vision.used or config.network.intention != "biases" or config.taught_joints != ARM:
        raise UserError(
            "reproduce starts from the arm's movements and biases, and adds the objects"
        )
    long = changed(_with_layer(config, "primitives_objects"), timescales.LONG_TASK, "reproduce")
    stacked = _with_layer(config, "primitives_hierarchy")
    seeds = run.seeds(RUNS, RUNS)
    most, few = (seeds[: run.size(count, 1)] for count in (RUNS, HIERARCHY_RUNS))
    record, programs = training.object_demonstrations, (objects.BASIC, objects.COMBINED)
    between = changed(stacked, _BETWEEN, "reproduce")
    shown = yield {
        "long demonstrations": [partial(record, long, own, seeds[0]) for own in programs],
        "demonstrations": [partial(record, stacked, own, seeds[0]) for own in programs],
        "fresh demonstrations": [partial(record, between, objects.PROGRAMS, seeds[0] + 1)],
    }

    tried = [*timescales.RATES][: 1 + run.size(len(timescales.RATES) - 1, 1)]
    labels = {", ".join(map(str, taus)): taus for taus in tried}
    learn_long = partial(timescales.learn, long, *shown["long demonstrations"])
    learn_stacked = partial(
        two_levels.learn, stacked, *shown["demonstrations"], *shown["fresh demonstrations"]
    )
    done = yield {
        **{
            f"time constants {label}": [partial(learn_long, taus, seed) for seed in seeds]
            for label, taus in labels.items()
        },
        "hierarchy": [partial(learn_stacked, seed, seed == seeds[0]) for seed in few],
        "parametric bias": [partial(_biases, config, seed, seed == seeds[0]) for seed in most],
        **{kind: [partial(attractors.learn, kind, s) for s in most] for kind in dynamics.KINDS},
    }

    learned = {kind: done[kind] for kind in dynamics.KINDS}
    by_taus = {label: np.array(done[f"time constants {label}"]) for label in labels}
    *successes, stream_pictures = zip(*done["parametric bias"], strict=True)
    stacked_scores, stacked_pictures = zip(*done["hierarchy"], strict=True)
    run.keep(stream_pictures[0] | stacked_pictures[0])
    figures.draw_attractors(run.folder / ATTRACTORS_FIGURE, learned)
    figures.draw_timescales(run.folder / TIMESCALES_FIGURE, by_taus)
    return [
        judge_attractors(learned),
        *with_figure(STREAM_FIGURE, judge_biases(*(np.swapaxes(s, 0, 1) for s in successes))),
        *with_figure(two_levels.FIGURE, two_levels.judge(np.array(stacked_scores))),
        *with_figure(TIMESCALES_FIGURE, timescales.judge(by_taus)),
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
        "a fixed point, a limit cycle, a torus and chaos; our criterion is most runs of each",
        "; ".join(descriptions),
        all(2 * sum(own) > len(own) for own in right.values()),
        intervals.wilson(right, "trainings"),
        ATTRACTORS_FIGURE,
    )


def judge_biases(held: np.ndarray, recognised: np.ndarray, found: np.ndarray) -> list[Claim]:
    """Each is (the network and its control, runs, successes)."""
    untrained = "if only the biases learn, and no weight, {:.0%}"
    fitted = "the number of biases, twice that of the shipped network"
    return [
        Claim.judge(
            "One network with parametric bias holds fixed points and limit cycles",
            "the bias is a bifurcation parameter, and selects the attractor",
            f"{held[0].sum()} of {held[0].size} biases lead from another movement to an attractor "
            "of the right kind and place",
            held[0].all(),
            _over_trainings(held[0]),
            control=prevalence.rarer(
                "with a learnt initial state in place of the bias", *held.reshape(2, -1)
            ),
        ),
        Claim.judge(
            "It recognises noisy examples that it has not seen",
            f"no figure; our criterion is {RECOGNISES:.0%}",
            f"{recognised[0].mean():.1%} of {recognised[0].size} "
            f"(worst run {recognised[0].mean(1).min():.0%})",
            recognised[0].mean() >= RECOGNISES,
            _over_trainings(recognised[0]),
            control=Control(untrained.format(share := recognised[1].mean()), share < RECOGNISES),
            fitted=fitted,
        ),
        Claim.judge(
            "It cuts a stream into its movements",
            f"no figure; our criterion is {SEGMENTS:.0%} of the segments",
            f"{found[0].sum()} of {found[0].size} are named within {recognition.PROMPT_S:g} s, and "
            "then for 90% of their length",
            found[0].mean() >= SEGMENTS,
            _over_trainings(found[0]),
            control=Control(untrained.format(share := found[1].mean()), share < SEGMENTS),
            fitted=fitted,
        ),
    ]
