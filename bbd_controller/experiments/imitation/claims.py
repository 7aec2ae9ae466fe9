"""The two-robot experiment of sections 3.2 and 3.3 of Tani and White, rerun and judged."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.predictive.dynamics import NEUTRAL
from bbd_controller.brains.predictive.taught import Taught
from bbd_controller.core.config import changed
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import Claim, OnProgress
from bbd_controller.experiments.imitation import batch, protocols
from bbd_controller.experiments.imitation.config import ImitationConfig
from bbd_controller.experiments.imitation.protocols import Imagery, LongRun
from bbd_controller.experiments.imitation.teaching import simulated_takes
from bbd_controller.experiments.taught.course import TaughtCourse
from bbd_controller.experiments.taught.significance import SIGNIFICANT, chance_of_lower
from bbd_controller.learning.course import complete

IMAGERY_FIGURE, INTERACTION_FIGURE = FILES = "figure_7.png", "figures_8_and_9.png"
RUNS, TRIALS = 5, 20
NARROW_VARIANCE = 1e-5
SHARP = 3.0  # A variance this many times the rest is a peak.
FOLLOWS, RECOVERS, PUBLISHED_CHOICES = 0.95, 0.9, 20


class Run(NamedTuple):
    narrow: Imagery
    wide: Imagery
    long: LongRun
    followed: tuple[float, ...]  # Narrow, Wide, and Wide with error regression.


def reproduce(
    config: ImitationConfig, folder: Path, seed: int, workers: int, on_progress: OnProgress
) -> list[Claim]:
    from bbd_controller.experiments.imitation import figures  # matplotlib loads slowly.

    is_even = all(low == high for low, high in (config.task.move_s, config.task.pause_s))
    if not (is_even and config.tuning.iterations and "RShoulderRoll" in config.taught_joints):
        raise UserError(
            "reproduce starts from the Wide network, with error regression, an even pace and "
            "RShoulderRoll: begin your config as imitation_wide does"
        )
    wide = changed(config, {"tuning.iterations": 0}, "reproduce")
    narrow = changed(wide, {"network.prior_variance": NARROW_VARIANCE}, "reproduce")
    takes, runs = simulated_takes(config, seed), []
    for run, own in enumerate(range(seed * RUNS, (seed + 1) * RUNS)):
        on_progress(run / RUNS, f"training seed {run + 1} of {RUNS}")
        files = [complete(TaughtCourse(c, takes, own), c.training, own) for c in (narrow, wide)]
        taught, seeds = list(map(Taught, files)), fresh_seeds(own, TRIALS)
        arms = {"Narrow": (narrow, files[0]), "Wide": (wide, files[1])}
        arms["Wide, with error regression"] = config, files[1]
        followed = tuple(batch.evaluate(*arm, seeds, 1)["success_rate"] for arm in arms.values())
        narrow_imagery, wide_imagery = (protocols.imagery(config, each, takes) for each in taught)
        runs.append(
            Run(narrow_imagery, wide_imagery, protocols.long_run(config, taught[1]), followed)
        )
        if run == 0:
            figures.draw_imagery(folder / IMAGERY_FIGURE, taught, len(takes[0].values))
            figures.draw_interaction(folder / INTERACTION_FIGURE, arms, int(seeds[0]))
    narrows, wides, longs, shares = map(np.array, zip(*runs, strict=True))
    return [*judge_imagery(narrows, wides), *judge_interaction(shares), judge_chaos(longs)]


def _range(values: np.ndarray, form: str) -> str:
    return f"{values.mean():{form}} (runs {values.min():{form}} to {values.max():{form}})"


def judge_imagery(narrows: np.ndarray, wides: np.ndarray) -> list[Claim]:
    """Each has a row of `Imagery` for each run."""
    (_, different, peak, at_choice), (regenerated, wide_different, wide_peak, _) = (
        narrows.T,
        wides.T,
    )
    return [
        Claim.judge(
            "Narrow prior: the predicted variance peaks at the choices",
            "sharp peaks at the choices, and almost zero elsewhere; none with the Wide prior",
            f"{_range(peak, '.1f')} times the rest of a move, and greatest there in "
            f"{at_choice.mean():.0%} of moves; Wide: {_range(wide_peak, '.1f')} times",
            bool(peak.min() >= SHARP > wide_peak.max() and at_choice.mean() >= 0.9),
        ),
        Claim.judge(
            "Narrow prior: closed-loop runs from one initial state differ",
            "diverse sequences; always the same with the Wide prior",
            f"{_range(different, '.0f')} different orders in {protocols.REPEATS} runs; Wide: "
            f"{_range(wide_different, '.0f')}",
            bool(different.min() > max(wide_different.max(), protocols.REPEATS / 4)),
        ),
        Claim.judge(
            "Wide prior: each learnt sequence is regenerated from its initial state",
            "shown for RRLLR",
            f"{_range(regenerated, '.1%')} of the orders, with the predicted noise fed back",
            bool(regenerated.min() == 1),
        ),
    ]


def judge_interaction(followed: np.ndarray) -> list[Claim]:
    narrow, wide, regressing = followed.T
    chance = chance_of_lower(wide, narrow)
    return [
        Claim.judge(
            "In interaction the Narrow network follows its partner",
            f"quite successful; our mark is {FOLLOWS:.0%} of moves",
            _range(narrow, ".1%"),
            bool(narrow.mean() >= FOLLOWS),
        ),
        Claim.judge(
            "The Wide network follows worse",
            "much worse: late, or the wrong way",
            f"{_range(wide, '.1%')}; p = {chance:.3f} by Mann and Whitney's test over the runs",
            chance < SIGNIFICANT,
        ),
        Claim.judge(
            "With error regression the Wide network follows again",
            f"errors are rapidly reduced; our mark is {RECOVERS:.0%} of moves",
            _range(regressing, ".1%"),
            bool(regressing.mean() >= RECOVERS),
        ),
    ]


def judge_chaos(longs: np.ndarray) -> Claim:
    early, late, choices = longs.T
    return Claim.judge(
        "The Wide network's choices come from transient chaos",
        f"over {PUBLISHED_CHOICES} pseudo-random choices, and then a cycle",
        f"Lyapunov exponent per step {_range(early, '+.4f')} over the taught moves and "
        f"{_range(late, '+.4f')} later; {_range(choices, '.0f')} choices before they repeat",
        bool(early.mean() > NEUTRAL >= late.mean() and choices.mean() > PUBLISHED_CHOICES),
    )
