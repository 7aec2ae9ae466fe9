"""The `tuning.*` settings of a predictive brain, which can change during a run."""

from collections.abc import Sequence
from typing import Literal

from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.core.errors import unknown
from bbd_controller.core.seeds import random_bits

MAX_WINDOW = 64
RANDOM, NONE = "random", "none"


class Tuning(Settings):
    intention: str = setting(
        "A taught movement's name; random, by the seed; or none.",
        default=NONE,
        label="Intention",
    )
    imagine: bool = setting(
        "The brain runs on its own predictions, and the robot keeps still.",
        default=False,
        label="Imagine, and keep still",
    )
    feedback: float = setting(
        "Share of its own prediction in its joint inputs.",
        0,
        1,
        0.0,
        label="Trust in own prediction (0 to 1)",
    )
    window: Count = setting(
        "Ticks of the past that error regression explains.",
        2,
        MAX_WINDOW,
        10,
        label="Past to explain (ticks)",
    )
    iterations: Count = setting(
        "Iterations of error regression at each tick; 0 is none.",
        0,
        1000,
        0,
        label="Inference steps (per tick)",
    )
    rate: float = setting(
        "Step size of error regression, in units of state.", 0, 10, 0.1, label="Inference step size"
    )


class NetworkTuning(Tuning):
    regressed: Literal["top", "all"] = setting(
        "The units whose state error regression moves: the top level's, or all.",
        default="top",
        label="Levels to infer",
    )


class MixtureTuning(Tuning):
    top_down: float = setting(
        "Greatest share of the upper level's prediction in the lower gates' prior.",
        0,
        0.999,
        0.0,
        label="Top-down prior (0 to 1)",
    )
    variance_gain: float = setting(
        "Share of the best lower expert's squared error that is added to the variance.",
        0,
        100,
        0.0,
        label="Variance from error (factor)",
    )


def random_intention(seed: int, count: int) -> int:
    """Return the intention that `random` means."""
    return int(random_bits(seed, "intention", 1).item() % count)


def chosen_intention(tuning: Tuning, names: Sequence[str]) -> int | None:
    """Return the intention's index; -1 for none, and None for random."""
    if tuning.intention in names:
        return names.index(tuning.intention)
    if tuning.intention not in (RANDOM, NONE):
        raise unknown("tuning.intention", tuning.intention, [*names, RANDOM, NONE])
    return None if tuning.intention == RANDOM else -1
