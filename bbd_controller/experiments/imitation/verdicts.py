"""The claims about the Narrow and Wide networks. Each measurement has a value for each training."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.experiments.imitation.protocols import REPEATS
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control
from bbd_controller.reproduce.intervals import SIGNIFICANT, mean_and_range, p_value_of_lower

SHARP = 3.0  # A variance this many times the rest is a peak.
FOLLOWS, RECOVERS, FOLLOWS_A_PERSON, FORETELLS = 0.95, 0.9, 0.85, 0.9
ALIKE = 1 / 3  # Of the deviation between all ticks.
_POSITIVE = 0, np.inf


def judge_imagery(narrow: Any, wide: Any, orders: int) -> list[Claim]:
    """Each is an `Imagery` of arrays."""

    def both(field: str, form: str, within: Any = _POSITIVE) -> str:
        values = {"Narrow": getattr(narrow, field), "Wide": getattr(wide, field)}
        return intervals.student(values, "trainings", form, within)

    return [
        Claim.judge(
            "Narrow prior: the predicted variance peaks at the choices",
            "sharp peaks at the choices, and almost zero elsewhere; none with the Wide prior",
            f"{mean_and_range(narrow.peak, '.1f')} times the rest of a move, and greatest there in "
            f"{narrow.peak_at_choice.mean():.0%} of moves",
            narrow.peak.min() >= SHARP and narrow.peak_at_choice.mean() >= 0.9,
            both("peak", ".1f"),
            control=Control(
                f"with the Wide prior, {mean_and_range(wide.peak, '.1f')} times",
                wide.peak.max() < SHARP,
            ),
        ),
        Claim.judge(
            "Narrow prior: closed-loop runs from one initial state differ",
            "diverse sequences; always the same with the Wide prior",
            f"{mean_and_range(narrow.different, '.0f')} different orders in {REPEATS} runs",
            narrow.different.min() > REPEATS / 4,
            both("different", ".1f", (0, REPEATS)),
            control=Control(
                f"with the Wide prior, {mean_and_range(wide.different, '.0f')}",
                wide.different.max() <= REPEATS / 4,
            ),
        ),
        Claim.judge(
            "Wide prior: each learnt sequence is regenerated from its initial state",
            "shown for RRLLR",
            f"{mean_and_range(wide.regenerated, '.1%')} of the orders, with the predicted noise "
            "fed back",
            wide.regenerated.min() == 1,
            intervals.shares(wide.regenerated, orders, "trainings"),
            control=Control(
                f"with the Narrow prior, {mean_and_range(narrow.regenerated, '.1%')}",
                narrow.regenerated.max() < 0.5,
            ),
        ),
        Claim.judge(
            "Narrow prior: the activity is the same at all choices",
            f"the same values; our criterion is under {ALIKE:.2f} of the deviation over all ticks",
            f"its deviation between choices is {mean_and_range(narrow.spread, '.2f')} of that",
            narrow.spread.mean() < ALIKE,
            both("spread", ".2f"),
            control=Control(
                f"with the Wide prior, {mean_and_range(wide.spread, '.2f')}",
                wide.spread.mean() >= ALIKE,
            ),
        ),
        Claim.judge(
            "Wide prior: the activity at a choice foretells the move",
            f"a different pattern at each choice; our criterion is {FORETELLS:.0%}",
            f"a linear readout gives {mean_and_range(wide.foretold, '.1%')} of the moves of "
            "held-out demonstrations",
            wide.foretold.mean() >= FORETELLS,
            both("foretold", ".0%", (0, 1)),
            control=Control(
                f"with the Narrow prior, {mean_and_range(narrow.foretold, '.1%')}",
                narrow.foretold.max() < FORETELLS,
            ),
        ),
    ]


def judge_following(met: Mapping[str, Any], moves: int) -> list[Claim]:
    """`met` has an `Interaction` of arrays for each condition, over `moves` in each training."""
    narrow, wide, told, regressing = (
        met[name].followed for name in ("narrow", "wide", "told", "regressing")
    )
    chance = p_value_of_lower(wide, narrow)
    return [
        Claim.judge(
            "In interaction the Narrow network follows its partner",
            f"quite successful; our criterion is {FOLLOWS:.0%} of moves",
            mean_and_range(narrow, ".1%"),
            narrow.mean() >= FOLLOWS,
            intervals.shares(narrow, moves, "trainings"),
            control=Control(f"with the Wide prior, {wide.mean():.1%}", wide.mean() < FOLLOWS),
        ),
        Claim.judge(
            "The Wide network follows worse",
            "much worse: late, or the wrong way, because of its initial state",
            f"{mean_and_range(wide, '.1%')}; p = {chance:.3f} by Mann and Whitney's test over the "
            "runs",
            chance < SIGNIFICANT,
            intervals.shares(wide, moves, "trainings"),
            control=Control(
                f"from the initial state of the partner's order, it follows "
                f"{mean_and_range(told, '.1%')}",
                told.mean() >= FOLLOWS,
            ),
        ),
        Claim.judge(
            "With error regression the Wide network follows again",
            f"by regression of the slow units; our criterion is {RECOVERS:.0%} of moves",
            mean_and_range(regressing, ".1%"),
            regressing.mean() >= RECOVERS,
            intervals.shares(regressing, moves, "trainings"),
            control=Control(f"without regression, {wide.mean():.1%}", wide.mean() < RECOVERS),
        ),
    ]


def judge_surprise(met: Mapping[str, Any]) -> Claim:
    narrow, wide, regressing = met["narrow"], met["wide"], met["regressing"]
    chance = p_value_of_lower(narrow.peak_error, regressing.peak_error)
    left, left_without = (own.later_error / own.peak_error for own in (regressing, wide))
    return Claim.judge(
        "With error regression, a surprise gives a sharp peak of error that is soon reduced",
        "larger than the Narrow network's, and rapidly reduced; our criterion is to under half",
        f"in a trial's worst move the RMS error peaks at {regressing.peak_error.mean():.2f}, "
        f"against {narrow.peak_error.mean():.2f} for Narrow (p = {chance:.3f}); "
        f"{mean_and_range(left, '.0%')} of it is left at the full swing",
        chance < SIGNIFICANT and left.mean() < 0.5,
        intervals.student({"left": left}, "trainings", ".0%", (0, 1)),
        control=Control(
            f"without regression, {left_without.mean():.0%} is left of a peak of "
            f"{wide.peak_error.mean():.2f}",
            left_without.mean() >= 0.5,
        ),
    )


def judge_force(narrow: np.ndarray, wide: np.ndarray, fixed: np.ndarray) -> Claim:
    """`fixed` is of the Narrow network with the Wide one's small variance."""
    chance = p_value_of_lower(narrow, wide)
    return Claim.judge(
        "A surprise pulls less on the Narrow network's slow units, because its variance is large",
        "strong with the Wide prior, and not so strong with the Narrow",
        f"the gradient's length is {mean_and_range(narrow, '.2g')}, against "
        f"{mean_and_range(wide, '.3g')} for Wide "
        f"(p = {chance:.3f})",
        chance < SIGNIFICANT,
        intervals.welch({"Wide less Narrow": (wide, narrow)}, "trainings", "+.3g"),
        control=Control(
            f"with its variance fixed at the floor, Narrow's is {mean_and_range(fixed, '.2g')}",
            p_value_of_lower(fixed, wide) >= SIGNIFICANT,
        ),
    )


def judge_pace(met: Mapping[str, Any], moves: int) -> Claim:
    own, slow, off = (met[name].followed for name in ("uneven", "uneven_slow", "uneven_off"))
    return Claim.judge(
        "With regression of all its units, the Wide network follows an uneven pace",
        f"not tested; our criterion is {FOLLOWS_A_PERSON:.0%} of moves, at an untaught pace",
        mean_and_range(own, ".1%"),
        own.mean() >= FOLLOWS_A_PERSON,
        intervals.shares(own, moves, "trainings"),
        source="ours",
        control=Control(
            f"with regression of the slow units alone {slow.mean():.1%}, and with none "
            f"{off.mean():.1%}",
            max(slow.mean(), off.mean()) < FOLLOWS_A_PERSON,
        ),
    )
