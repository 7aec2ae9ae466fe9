"""The toad of sections 4.3 and 4.5: optimal intermittency against complete adjustment."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.brains import open_brain
from bbd_controller.brains.intermittent.brain import ToadBrain
from bbd_controller.core.confidence import student_half_width
from bbd_controller.core.config import changed
from bbd_controller.core.seeds import fresh_seeds, training_seeds
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.plotting.drawing import BLUE, RED
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control, Source
from bbd_controller.runtime.fusion import fused

SPEEDS_MPS = (0.05, 0.1, 0.25, 0.5, 0.8, 1.2)
_SLOW, _FAST = slice(2), slice(2, None)  # The toad's own speed lies between.
TRIALS, _SELECTION_TRIALS = 1024, 256
_BOUTS_S = np.geomspace(0.25, 16, 13)
_SCORES = "performance", "catches_per_minute", "deploying_share"


def _scores(config: IntermittencyConfig, speed_mps: float, seed: int) -> np.ndarray:
    """Return (strategies, scores, trials). Complete adjustment gets its best bout for the speed."""
    brain = ToadBrain.batch_of(open_brain(Path(config.brain)), config.dt_s)
    config = changed(config, {"prey.speed_mps": speed_mps}, "")
    optimal, complete = (
        fused("intermittency", changed(config, {"tuning.strategy": strategy}, ""), brain)
        for strategy in ("optimal", "complete")
    )
    candidates = brain.select([0] * len(_BOUTS_S)).with_values(bout_s=_BOUTS_S)
    tried = complete.score(candidates, training_seeds(seed, "bout", _SELECTION_TRIALS))
    best = candidates.select([tried.metrics["performance"].mean(axis=1).argmax()])
    seeds = fresh_seeds(seed, TRIALS)
    both = optimal.score(brain, seeds), complete.score(best, seeds)
    return np.array([[score.metrics[name][0] for name in _SCORES] for score in both])


def _interval(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    count = values.shape[-1]
    return values.mean(axis=-1), student_half_width(values.var(axis=-1, ddof=1) / count, count - 1)


def study(config: IntermittencyConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    config = config.model_copy(update={"rate_hz": min(1 / dt_s, 200)})
    scores = np.array([_scores(config, speed_mps, seed) for speed_mps in SPEEDS_MPS])
    mean, margin = _interval(scores)
    lead, lead_margin = _interval(scores[:, 0] - scores[:, 1])
    falls = scores[:-1, 0, 2] - scores[1:, 0, 2]
    fall, fall_margin = _interval(falls)

    figure = Figure(figsize=(11, 3.9), layout="constrained")
    figure.suptitle(f"The toad, with 95% intervals from {TRIALS:,} trials (compare figure 4.1)")
    strategies = {"optimal intermittency": BLUE, "complete adjustment": RED}
    for k, (axes, name) in enumerate(zip(figure.subplots(1, 3), _SCORES, strict=True)):
        for i, (label, colour) in enumerate(strategies.items()):
            means, margins = mean[:, i, k], margin[:, i, k]
            axes.errorbar(SPEEDS_MPS, means, margins, color=colour, marker=".", label=label)
        axes.set(xlabel="speed of the prey (m/s)", ylabel=name.replace("_", " "), ylim=0)
    axes.legend(frameon=False, loc="lower left")

    def listed(values: np.ndarray) -> str:
        return ", ".join(f"{value:.2f}" for value in values)

    def by_speed(values: np.ndarray, speeds: slice, name: str) -> str:
        named = zip(list(SPEEDS_MPS)[speeds], values, strict=True)
        return f"{name} " + intervals.student({f"at {v:g}:": x for v, x in named}, "trials", "+.3f")

    def against_complete(
        k: int, verb: str, speeds: slice, published: str, source: Source = "ours"
    ) -> Claim:
        control = Control(
            f"complete adjustment, at its best bout for each speed: {listed(mean[speeds, 1, k])}",
            (lead > lead_margin)[speeds, k].all(),
        )
        return Claim.judge(
            f"The toad {verb} with the optimal intermittency than with complete adjustment, "
            f"with 95% confidence at each prey speed of {SPEEDS_MPS[speeds]} m/s",
            published,
            listed(mean[speeds, 0, k]),
            True,  # The claim is the comparison with its control.
            by_speed(scores[speeds, 0, k] - scores[speeds, 1, k], speeds, "lead"),
            source=source,
            control=control,
        )

    if_fast = "if the prey is fast enough (section 4.5)"
    claims = [
        against_complete(0, "performs better (eq. 4.3)", _FAST, if_fast, "paper"),
        against_complete(1, "catches more a minute", _FAST, "the thesis counts no catches"),
        against_complete(0, "performs better", _SLOW, f"claimed only {if_fast}"),
    ]
    claim = "It deploys for a smaller share at each faster speed, with 95% confidence"
    holds, interval = (fall > fall_margin).all(), by_speed(falls, slice(1, None), "fall")
    claims.append(Claim.judge(claim, "section 4.3", listed(mean[:, 0, 2]), holds, interval))
    return claims, figure
