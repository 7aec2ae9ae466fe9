"""Multiple timescales against equal ones, on sequences of quick primitives that last long."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core.config import changed
from bbd_controller.experiments.primitives.config import PrimitivesConfig
from bbd_controller.experiments.primitives.recombination import (
    MOST,
    NEARLY_ALL,
    Demos,
    Learner,
    judge_transplant,
)
from bbd_controller.learning.descent import Descent
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control
from bbd_controller.reproduce.intervals import SIGNIFICANT, p_value_of_lower

# Changes to primitives_objects. A block takes 400 ticks, and a primitive 8.
LONG_TASK = {
    "task.repeats": 50,
    "task.primitive_s": 0.8,
    "task.takes": 1,
    "task.place": 0,
    "network.feedback": 0.9,
}
# Time constants, and the learning rate that suits them best. The multiple ones come first, and then
# the best equal ones, which are all that a quick run tries.
RATES = {
    (2, 5, 400): 0.003,
    (80, 80, 80): 0.04,
    (10, 10, 10): 0.008,
    (40, 40, 40): 0.025,
    (320, 320, 320): 0.1,
}
EPOCHS, _TOP_RATE = 1200, 0.04


class Scores(NamedTuple):
    basic_error: float
    basic_right: float
    new_error: float
    new_right: float
    unintended_right: float
    slow_moved: float  # The two shares of `Learner.transplant`.
    lower_moved: float


def learn(
    config: PrimitivesConfig, basic: Demos, new: Demos, taus: tuple[int, int, int], seed: int
) -> Scores:
    keys = "network.fast_tau", "network.middle_tau", "network.slow_tau"
    config = changed(config, dict(zip(keys, taus, strict=True)), "reproduce")
    first = Learner(config, basic, seed).train(Descent(epochs=EPOCHS, batch=1, rate=RATES[taus]))
    second = first.for_top_level(new).train(Descent(epochs=EPOCHS // 2, batch=1, rate=_TOP_RATE))
    unintended = first.generate(intends=False).right
    return Scores(*first.generate(), *second.generate(), unintended, *first.transplant("slow"))


def judge(runs: Mapping[str, np.ndarray]) -> list[Claim]:
    """Each set of time constants has `Scores` for each training. The multiple ones are first."""
    columns: dict[str, Any] = {label: Scores(*each.T) for label, each in runs.items()}
    (_, own), *equals = columns.items()
    chance = max(
        max(
            p_value_of_lower(own.new_error, equal.new_error),
            p_value_of_lower(equal.new_right, own.new_right),
        )
        for _, equal in equals
    )
    best = min((equal for _, equal in equals), key=lambda equal: equal.new_error.mean())

    def text(scores: Any) -> str:
        return f"RMS error {scores.new_error.mean():.3f} and {scores.new_right.mean():.0%} right"

    return [
        Claim.judge(
            "In closed loop, the slow units' initial state selects the sequence",
            f"no figure; our criterion is {NEARLY_ALL:.0%} of the primitives right",
            f"{own.basic_right.mean():.0%}, with an RMS error of {own.basic_error.mean():.3f}",
            own.basic_right.mean() >= NEARLY_ALL,
            intervals.student(own.basic_right, "trainings", ".0%", (0, 1)),
            control=Control(
                f"from the mean of the initial states, {own.unintended_right.mean():.0%}",
                own.unintended_right.mean() < MOST,
            ),
        ),
        judge_transplant(
            "The slow units are a bifurcation parameter, which selects the primitive below",
            own.slow_moved,
            own.lower_moved,
        ),
        Claim.judge(
            "Multiple timescales learn new combinations better than the best equal ones",
            "reusable primitives arise from the difference of timescales",
            f"{text(own)}, when only the slow units' weights learn",
            own.new_right.mean() >= MOST,
            intervals.welch(
                {"error less the best's": (own.new_error, best.new_error)}, "trainings", "+.3f"
            ),
            control=Control(
                "; ".join(f"({label}): {text(equal)}" for label, equal in equals)
                + f"; the largest p is {chance:.3f} by Mann and Whitney's test",
                chance < SIGNIFICANT,
            ),
            fitted=f"the task's length: task.repeats={LONG_TASK['task.repeats']}",
        ),
    ]
