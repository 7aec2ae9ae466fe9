"""The hierarchical RNNPB: it generates, recognises and recombines sequences with a ball."""

from typing import Any, NamedTuple

import numpy as np

from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.core.config import changed
from bbd_controller.experiments.primitives import figures, recognition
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
from bbd_controller.reproduce.context import FigureFiles, render_figure

FIGURE = "hierarchy.png"
RECOGNISES, _TOP_RATE = 0.9, 0.02


class Scores(NamedTuple):
    right: float  # Of the primitives, in closed loop.
    right_if_cut: float
    bias_moved: float  # The two shares of `Learner.transplant`.
    lower_moved: float
    recognised: float
    recognised_untrained: float
    new_right: float
    new_right_if_flat: float
    new_right_if_naive: float


def _flat(config: PrimitivesConfig) -> PrimitivesConfig:
    """Return a single-level RNNPB with as many units."""
    own = config.network
    design = {
        "coupling": "mutual",
        "fast": own.fast + own.middle + own.slow,
        "middle": 0,
        "slow": 0,
    }
    return changed(config, {f"network.{key}": value for key, value in design.items()}, "reproduce")


def _recognised(learner: Learner, demos: Demos, seed: int) -> float:
    model, random = TrainedNetwork(learner.brain()), np.random.default_rng([seed, 2])
    noisy = (random.normal(demo.values, recognition.NOISE_RAD) for demo in demos)
    named = [model.recognise(each) for each in noisy]
    return float(np.mean(np.equal(named, [demo.movement for demo in demos])))


def learn(
    config: PrimitivesConfig, basic: Demos, new: Demos, fresh: Demos, seed: int, is_shown: bool
) -> tuple[Scores, FigureFiles]:
    """`fresh` has all sequences, with the ball between the taught places."""
    descent, taught = config.training, [*basic, *new]
    briefly = Descent(epochs=-(-descent.epochs // 2), batch=descent.batch, rate=_TOP_RATE)
    whole = Learner(config, taught, seed).train(descent)
    untrained = Learner(config, taught, seed).without_weights().train(briefly)
    holding = [demo for demo in basic if demo.movement == "hold"]
    lowers = (
        Learner(own, demos, seed, whole.scale).train(descent)
        for own, demos in ((config, basic), (_flat(config), basic), (config, holding))
    )
    moved = whole.transplant("middle")
    recognised = [_recognised(learner, fresh, seed) for learner in (whole, untrained)]
    anew = [lower.for_top_level(new).train(briefly).generate().right for lower in lowers]
    right = [whole.generate(held=group).right for group in ("", "middle")]
    found = Scores(*right, *moved, *recognised, *anew)
    if not is_shown:
        return found, {}
    return found, render_figure(FIGURE, figures.draw_biases, TrainedNetwork(whole.brain()), new)


def judge(runs: np.ndarray) -> list[Claim]:
    own: Any = Scores(*runs.T)
    mean = Scores(*runs.mean(axis=0))

    def interval(shares: np.ndarray) -> str:
        return intervals.student(shares, "trainings", ".0%", (0, 1))

    return [
        Claim.judge(
            "A hierarchical RNNPB generates primitives and their combinations with an object",
            f"no figure; our criterion is {NEARLY_ALL:.0%} of the primitives right",
            f"{mean.right:.0%} in closed loop (worst run {own.right.min():.0%})",
            mean.right >= NEARLY_ALL,
            interval(own.right),
            control=Control(
                f"with the lower bias cut off from the upper network, {mean.right_if_cut:.0%}",
                mean.right_if_cut < MOST,
            ),
        ),
        judge_transplant(
            "The bias that its upper network sets selects the lower one's primitive",
            own.bias_moved,
            own.lower_moved,
        ),
        Claim.judge(
            "The lower network's error, propagated to the upper one's bias, recognises a sequence",
            f"no figure; our criterion is {RECOGNISES:.0%}",
            f"{mean.recognised:.0%} of noisy examples, with the ball between the taught places",
            mean.recognised >= RECOGNISES,
            interval(own.recognised),
            control=Control(
                f"if only the biases learn, and no weight, {mean.recognised_untrained:.0%}",
                mean.recognised_untrained < RECOGNISES,
            ),
        ),
        Claim.judge(
            "Its upper network alone learns new combinations of the lower one's primitives",
            f"compositionality, which one level lacks; our criterion is {MOST:.0%} of primitives",
            f"{mean.new_right:.0%} are right in closed loop",
            mean.new_right >= MOST,
            interval(own.new_right),
            control=Control(
                f"one level of as many units, by new biases: {mean.new_right_if_flat:.0%}; the "
                "upper network over a lower one that learnt no primitive: "
                f"{mean.new_right_if_naive:.0%}",
                max(mean.new_right_if_flat, mean.new_right_if_naive) < MOST,
            ),
        ),
    ]
