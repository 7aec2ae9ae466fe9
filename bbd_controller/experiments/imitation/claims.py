"""Reproduces the two-robot experiment of sections 3.2 and 3.3 of Tani and White."""

from functools import partial
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive.dynamics import NEUTRAL
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.demonstration_common.training import DemonstrationTraining
from bbd_controller.experiments.imitation import figures, protocols
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.experiments.imitation.protocols import Imagery, LongRun
from bbd_controller.experiments.imitation.training import simulated_demonstrations
from bbd_controller.learning.training_run import complete
from bbd_controller.recording.demonstrations.samples import Demonstration
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, with_figure
from bbd_controller.reproduce.context import FigureFiles, Protocol, ReproduceContext, render_figure
from bbd_controller.reproduce.intervals import SIGNIFICANT, p_value_of_lower
from bbd_controller.runtime.evaluate import evaluate
from bbd_controller.runtime.setup import Setup

IMAGERY_FIGURE, INTERACTION_FIGURE = "figure_7.png", "figures_8_and_9.png"
RUNS, TRIALS = 5, 20
_QUICK_RUNS, _QUICK_TRIALS = 4, 8  # With fewer runs, p could not be under 0.05.
NARROW_VARIANCE = 1e-5
SHARP = 3.0  # A variance this many times the rest is a peak.
FOLLOWS, RECOVERS, PUBLISHED_CHOICES = 0.95, 0.9, 20


class Run(NamedTuple):
    narrow: Imagery
    wide: Imagery
    long: LongRun
    followed: tuple[float, ...]  # Narrow, Wide, and Wide with error regression.


def _run(
    config: ImitationConfig, demos: list[Demonstration], seed: int, trials: int, is_shown: bool
) -> tuple[Run, FigureFiles]:
    wide = changed(config, {"tuning.iterations": 0}, "reproduce")
    narrow = changed(wide, {"network.prior_variance": NARROW_VARIANCE}, "reproduce")
    trainings = (DemonstrationTraining(own, demos, seed) for own in (narrow, wide))
    files = [complete(training, config.training, seed) for training in trainings]
    model, seeds = list(map(TrainedNetwork, files)), fresh_seeds(seed, trials)
    conditions = {"Narrow": (narrow, files[0]), "Wide": (wide, files[1])}
    conditions["Wide, with error regression"] = config, files[1]
    followed = tuple(
        evaluate(Setup.of("imitation", own), file, seeds)["success_rate"]
        for own, file in conditions.values()
    )
    narrow_imagery, wide_imagery = (protocols.imagery(config, each, demos) for each in model)
    found = Run(narrow_imagery, wide_imagery, protocols.long_run(config, model[1]), followed)
    if not is_shown:
        return found, {}
    imagery = render_figure(IMAGERY_FIGURE, figures.draw_imagery, model, len(demos[0].values))
    interaction = render_figure(
        INTERACTION_FIGURE, figures.draw_interaction, conditions, int(seeds[0])
    )
    return found, imagery | interaction


def protocol(config: ImitationConfig, run: ReproduceContext) -> Protocol:
    is_even = all(low == high for low, high in (config.task.move_s, config.task.pause_s))
    regresses = getattr(config.tuning, "iterations", 0)  # Another family has no such setting.
    if not (is_even and regresses and "RShoulderRoll" in config.taught_joints):
        raise UserError(
            "reproduce starts from the Wide network, with error regression, an even pace and "
            "RShoulderRoll: begin your config as imitation_wide does"
        )
    (demos,) = (yield {"takes": [partial(simulated_demonstrations, config, run.seed)]})["takes"]
    seeds = run.seeds(RUNS, _QUICK_RUNS)
    trials = run.size(TRIALS, _QUICK_TRIALS)
    jobs = [partial(_run, config, demos, seed, trials, seed == seeds[0]) for seed in seeds]
    done = yield {"training": jobs}
    runs, pictures = zip(*done["training"], strict=True)
    run.keep(pictures[0])
    narrows, wides, longs, shares = map(np.array, zip(*runs, strict=True))
    return [
        *with_figure(IMAGERY_FIGURE, judge_imagery(narrows, wides, 2**config.task.moves)),
        *with_figure(INTERACTION_FIGURE, judge_interaction(shares, trials * config.task.moves)),
        *with_figure(IMAGERY_FIGURE, [judge_chaos(longs)]),
    ]


def _range(values: np.ndarray, form: str) -> str:
    return f"{values.mean():{form}} (runs {values.min():{form}} to {values.max():{form}})"


def judge_imagery(narrows: np.ndarray, wides: np.ndarray, orders: int) -> list[Claim]:
    """Each has a row of `Imagery` for each run."""
    _, different, peak, at_choice = narrows.T
    regenerated, wide_different, wide_peak, _ = wides.T
    counts = {"Narrow": different, "Wide": wide_different}
    return [
        Claim.judge(
            "Narrow prior: the predicted variance peaks at the choices",
            "sharp peaks at the choices, and almost zero elsewhere; none with the Wide prior",
            f"{_range(peak, '.1f')} times the rest of a move, and greatest there in "
            f"{at_choice.mean():.0%} of moves; Wide: {_range(wide_peak, '.1f')} times",
            bool(peak.min() >= SHARP > wide_peak.max() and at_choice.mean() >= 0.9),
            intervals.student({"Narrow": peak, "Wide": wide_peak}, "trainings", ".1f", (0, np.inf)),
        ),
        Claim.judge(
            "Narrow prior: closed-loop runs from one initial state differ",
            "diverse sequences; always the same with the Wide prior",
            f"{_range(different, '.0f')} different orders in {protocols.REPEATS} runs; Wide: "
            f"{_range(wide_different, '.0f')}",
            bool(different.min() > max(wide_different.max(), protocols.REPEATS / 4)),
            intervals.student(counts, "trainings", ".1f", (0, protocols.REPEATS)),
        ),
        Claim.judge(
            "Wide prior: each learnt sequence is regenerated from its initial state",
            "shown for RRLLR",
            f"{_range(regenerated, '.1%')} of the orders, with the predicted noise fed back",
            bool(regenerated.min() == 1),
            intervals.shares(regenerated, orders, "trainings"),
        ),
    ]


def judge_interaction(followed: np.ndarray, moves: int) -> list[Claim]:
    """Judge the fractions of `moves` that were followed, as (run, condition)."""
    narrow, wide, regressing = followed.T
    chance = p_value_of_lower(wide, narrow)
    return [
        Claim.judge(
            "In interaction the Narrow network follows its partner",
            f"quite successful; our mark is {FOLLOWS:.0%} of moves",
            _range(narrow, ".1%"),
            bool(narrow.mean() >= FOLLOWS),
            intervals.shares(narrow, moves, "trainings"),
        ),
        Claim.judge(
            "The Wide network follows worse",
            "much worse: late, or the wrong way",
            f"{_range(wide, '.1%')}; p = {chance:.3f} by Mann and Whitney's test over the runs",
            chance < SIGNIFICANT,
            intervals.shares(wide, moves, "trainings"),
        ),
        Claim.judge(
            "With error regression the Wide network follows again",
            f"errors are rapidly reduced; our mark is {RECOVERS:.0%} of moves",
            _range(regressing, ".1%"),
            bool(regressing.mean() >= RECOVERS),
            intervals.shares(regressing, moves, "trainings"),
        ),
    ]


def judge_chaos(longs: np.ndarray) -> Claim:
    early, late, choices = longs.T
    exponents = intervals.student({"early": early, "later": late}, "trainings", "+.4f")
    return Claim.judge(
        "The Wide network's choices come from transient chaos",
        f"over {PUBLISHED_CHOICES} pseudo-random choices, and then a cycle",
        f"Lyapunov exponent per step {_range(early, '+.4f')} over the taught moves and "
        f"{_range(late, '+.4f')} later; {_range(choices, '.0f')} choices before they repeat",
        bool(early.mean() > NEUTRAL >= late.mean() and choices.mean() > PUBLISHED_CHOICES),
        f"{exponents}; " + intervals.student({"choices": choices}, "trainings", ".0f", (0, np.inf)),
    )
