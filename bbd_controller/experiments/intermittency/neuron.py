"""Tests whether a neuron that evolved in a steady world tracks the optimum of a changing one."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.experiments.intermittency import controllers
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.experiments.intermittency.dilemma import steady_optimum
from bbd_controller.plotting.drawing import BLUE, GREEN, ORANGE, RED
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim

TOLERANCE, SHARE_NEEDED = 0.05, 0.7
_SAMPLE_PERIOD_S, _SETTLED = 0.2, slice(25, None)
_TIME_S = np.arange(0, 100, _SAMPLE_PERIOD_S)
_OTHER_OPTIMUM = 0.3
_HELD = np.array([0.25, 0.5, 0.75])  # As in figure 4.10.
# Its rate settles at f. Only while Euler's steps overshoot does its sign alternate with that duty.
_HAND_BUILT = {"weight": -16, "bias": 0, "gain": 30, "input_weight": 16, "tau_s": 0.1}


def _world(optimum: np.ndarray) -> np.ndarray:
    """Return a tau and an epsilon that have this optimum, and a product of 1."""
    return np.array([(1 - optimum) / optimum, optimum / (1 - optimum)])


def worlds() -> dict[str, np.ndarray]:
    """Return tau and epsilon over time in each."""
    progress = _TIME_S / _TIME_S[-1]
    return {
        "steady": _world(np.full_like(progress, 0.5)),
        "ramp": _world(0.2 + 0.6 * progress),
        "step": _world(np.select([progress < 1 / 3, progress < 2 / 3], [0.5, 0.25], 0.75)),
        "triangle": _world(0.2 + 1.2 * np.abs(2 * progress % 1 - 0.5)),
        "sine": 1 + 0.8 * np.sin(2 * np.pi * progress * [[2], [3]] + [[0], [np.pi]]),
    }


def _judge_design(subject: str, error: float) -> Claim:
    claim = f"{subject} for a share f follows all four, within {TOLERANCE}"
    holds = error <= TOLERANCE
    return Claim.judge(
        claim, "the mechanism of figure 4.10", f"error {error:.3f}", holds, DETERMINISTIC
    )


def study(config: IntermittencyConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    n, settings = config.theory.neurons, config.evolution.model_copy(update={"population": 64})
    genes = [
        controllers.evolved(tau_s, epsilon_s, settings, dt_s, seed * 2 * n + number)
        for number, (tau_s, epsilon_s) in enumerate(_world(np.repeat([0.5, _OTHER_OPTIMUM], n)).T)
    ]
    found = controllers.decode(np.array(genes))
    neurons = {name: np.append(values, [_HAND_BUILT[name]] * 2) for name, values in found.items()}
    is_switch = np.arange(2 * n + 2) == 2 * n + 1
    first, others, built, switch = slice(n), slice(n, 2 * n), 2 * n, 2 * n + 1

    figure = Figure(figsize=(11, 6.4), layout="constrained")
    title = f"One neuron in a changing world, at steps of {dt_s:g} s (compare figures 4.8 to 4.11)"
    figure.suptitle(title)
    *panels, duty = figure.subplots(2, 3, sharey=True).ravel()
    errors, earned = [], []
    for axes, (name, (tau_s, epsilon_s)) in zip(panels, worlds().items(), strict=True):
        # Half start from above and half from below, as in figure 4.11a.
        start, best = np.arange(2 * n + 2) % 2, steady_optimum(tau_s, epsilon_s)
        fitness, _, performance = controllers.run(
            neurons, tau_s, epsilon_s, _SAMPLE_PERIOD_S, dt_s, start, is_switch
        )
        errors.append(np.abs(fitness - best[:, None])[_SETTLED].mean(axis=0))
        earned.append(performance[_SETTLED].mean(axis=0) / (best[_SETTLED] ** 2).mean())
        axes.plot(_TIME_S, fitness[:, first], color=BLUE, linewidth=0.7)[0].set_label("evolved")
        axes.plot(_TIME_S, fitness[:, built], color=ORANGE, label="built")
        axes.plot(_TIME_S, fitness[:, switch], color=GREEN, linewidth=2.5, label="switch")
        axes.plot(_TIME_S, best, "--", color=RED, label="optimum")
        axes.set(title=name, xlabel="time (s)", ylim=(-0.03, 1.03))
    frozen = np.full(2, np.inf)
    shares = np.array(
        [controllers.run(neurons, frozen, frozen, 20, dt_s, f, is_switch)[1, 1] for f in _HELD]
    )
    duty.plot(_HELD, shares[:, first], ".-", color=BLUE, linewidth=0.7)
    duty.plot(_HELD, shares[:, built], ".-", color=ORANGE)
    duty.plot(_HELD, shares[:, switch], "o-", color=GREEN)
    duty.set(title="f held still", xlabel="f", ylabel="deploying share")
    panels[0].legend(frameon=False, ncols=2, loc="lower right")
    for axes in panels[::3]:
        axes.set_ylabel("fitness f")

    steady, worst = errors[0], np.max(errors[1:], axis=0)
    duty_error = np.abs(shares - _HELD[:, None]).max(axis=0)

    def judge(claim: str, published: str, error: np.ndarray, more: str = "") -> Claim:
        count = int((error <= TOLERANCE).sum())
        return Claim.judge(
            f"{claim}, within {TOLERANCE}, in at least {SHARE_NEEDED:.0%} of evolutions",
            published,
            f"{count} of {n}; median error {np.median(error):.3f}{more}",
            count >= SHARE_NEEDED * n,
            intervals.wilson(error <= TOLERANCE, "evolutions"),
        )

    note = f", earning {np.median(np.mean(earned[1:], axis=0)[first]):.0%} of the optimum"
    return [
        judge("A neuron evolved at tau = epsilon brings f to 0.5", "figure 4.8", steady[first]),
        judge("It follows a ramp, a step, a triangle and sines", "figure 4.9", worst[first], note),
        judge(f"So does one evolved at f* = {_OTHER_OPTIMUM}", "section 4.7.2", worst[others]),
        judge("With f held still, it deploys for a share f", "figure 4.10", duty_error[first]),
        _judge_design("A neuron that we built to deploy", worst[built]),
        _judge_design("A switch that deploys", worst[switch]),
    ], figure
