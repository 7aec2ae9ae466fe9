"""The adjustment-deployment dilemma, solved by dynamic programming (sections 4.3 to 4.6).

df/dt = (1 - gamma) (1 - f) / tau - gamma f / epsilon,    p = the mean of gamma f
"""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.plotting.drawing import BLUE, GREY, RED
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim, Control

DURATION_S, TOLERANCE = 12, 0.01
_LEVELS = np.linspace(0, 1, 201)
_SHOWN = ((1, 1), (1, 0.25), (0.25, 1))  # Tau and epsilon in figure 4.2.
_RATIOS = np.logspace(-2, 2, 9)  # Epsilon over tau.


class Solution(NamedTuple):
    """Each is (steps, problems)."""

    threshold: np.ndarray  # It is best to deploy above this fitness.
    fitness: np.ndarray
    deploys: np.ndarray


def steady_optimum(tau_s: ArrayLike, epsilon_s: ArrayLike) -> np.ndarray:
    return np.asarray(1 / (1 + np.sqrt(np.divide(tau_s, epsilon_s))))


def solve(tau_s: np.ndarray, epsilon_s: np.ndarray, duration_s: float, dt_s: float) -> Solution:
    """Apply Bellman's recursion (eq. 4.5) on a grid of f, and follow its choices from f = 0."""
    gain, loss, rows = dt_s / tau_s, dt_s / epsilon_s, np.arange(len(tau_s))

    def next_fitness(fitness: np.ndarray, deploys: ArrayLike) -> np.ndarray:
        return np.asarray(fitness + np.where(deploys, -loss * fitness, gain * (1 - fitness)))

    place = np.array([next_fitness(_LEVELS[:, None], deploys).T for deploys in (0, 1)]) / _LEVELS[1]
    below = np.minimum(place.astype(int), len(_LEVELS) - 2)
    beyond, below = place - below, below + len(_LEVELS) * rows[:, None]
    value = np.zeros((len(rows), len(_LEVELS)))
    threshold = np.empty((round(duration_s / dt_s), len(rows)))
    for now in threshold[::-1]:
        low = value.take(below)
        adjusting, deploying = low + beyond * (value.take(below + 1) - low)
        deploying += _LEVELS * dt_s
        value, lead = np.maximum(adjusting, deploying), deploying - adjusting
        above = np.maximum((lead > 0).argmax(axis=1), 1)
        last, first = lead[rows, above - 1], lead[rows, above]
        now[:] = _LEVELS[above] - _LEVELS[1] * first / (first - last)
    fitness = np.zeros_like(threshold)
    for step in range(1, len(fitness)):
        fitness[step] = next_fitness(fitness[step - 1], fitness[step - 1] > threshold[step - 1])
    return Solution(threshold, fitness, fitness > threshold)


def best_cycle(
    tau_s: np.ndarray, epsilon_s: np.ndarray, least_peak: float = 0, least_period_s: float = 0
) -> np.ndarray:
    """Return the performance of the best cycle between two levels of f, within these limits."""
    levels = np.linspace(0.002, 0.998, 499)
    low, high = (levels[each, None] for each in np.triu_indices(len(levels), 1))
    period_s = tau_s * np.log((1 - low) / (1 - high)) + epsilon_s * np.log(high / low)
    allowed = (high >= least_peak) & (period_s >= least_period_s)
    return np.asarray((allowed * epsilon_s * (high - low) / period_s).max(axis=0))


def _earns_less(rule: str, performance: np.ndarray, optimal: np.ndarray) -> Control:
    shares = performance / optimal
    text = f"the best rule that {rule} earns {shares.min():.1%} to {shares.max():.1%} as much"
    return Control(text, (shares < 1).all())


def study(config: IntermittencyConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    tau_s, epsilon_s = np.vstack([_SHOWN, np.column_stack([_RATIOS**-0.5, _RATIOS**0.5])]).T
    solution, best = solve(tau_s, epsilon_s, DURATION_S, dt_s), steady_optimum(tau_s, epsilon_s)
    steps, swept = len(solution.fitness), slice(len(_SHOWN), None)
    steady = slice(steps // 4, 3 * steps // 4)
    fitness, share = solution.fitness[steady].mean(axis=0), solution.deploys[steady].mean(axis=0)
    # The rarer choice can be taken for single steps at best, with two switches for each.
    switches = np.diff(solution.deploys[steady], axis=0).mean(axis=0)
    fastest = (switches / (2 * np.minimum(share, 1 - share))).min()
    evenly = np.interp(np.linspace(-2, 2, 1000), np.log10(_RATIOS), share[swept])
    thirds = np.histogram(evenly, 3, (0, 1))[0] / len(evenly)

    figure = Figure(figsize=(11, 6.4), layout="constrained")
    figure.suptitle("The optimal strategy (compare figures 4.2 and 4.3)")
    axes, time_s = figure.subplot_mosaic("abc;dde"), np.arange(steps) * dt_s
    for i, key in enumerate("abc"):
        earned = np.cumsum((solution.deploys * solution.fitness)[:, i]) / np.arange(1, steps + 1)
        axes[key].plot(time_s, solution.fitness[:, i], color=BLUE, label="fitness f")
        axes[key].plot(time_s, solution.threshold[:, i], "--", color=RED, label="threshold")
        axes[key].plot(time_s, earned, color=GREY, label="performance")
        title = rf"$\tau$ = {tau_s[i]:g} s, $\epsilon$ = {epsilon_s[i]:g} s"
        axes[key].set(title=title, xlabel="time (s)", ylim=(0, 1))
    ratios = np.logspace(-2, 2)
    axes["d"].semilogx(ratios, steady_optimum(1, ratios), color=GREY, label="closed form")
    axes["d"].plot(_RATIOS, fitness[swept], "o", color=BLUE, label="fitness")
    axes["d"].plot(_RATIOS, share[swept], "x", color=RED, label="deploying share")
    axes["d"].set_xlabel(r"$\epsilon / \tau$")
    axes["e"].hist(evenly, 9, density=True, color=BLUE)
    axes["e"].set(xlabel="deploying share", ylabel=r"density, for log-uniform $\epsilon / \tau$")
    for key in "bd":
        axes[key].legend(frameon=False)
    off, share_off = np.abs(fitness - best).max(), np.abs(share - best).max()
    # Corrected for what a change of f between the ends of the window is worth.
    gained = solution.fitness[steady][-1] - solution.fitness[steady][0]
    optimal = (solution.deploys * solution.fitness)[steady].mean(axis=0)
    optimal += gained * epsilon_s * (1 - best) / (DURATION_S / 2)
    complete = best_cycle(tau_s, epsilon_s, least_peak=0.99)
    seldom = best_cycle(tau_s, epsilon_s, least_period_s=2)
    return [
        Claim.judge(
            f"The optimum holds f at 1 / (1 + sqrt(tau / epsilon)), within {TOLERANCE}",
            "an intermediate f that depends on tau and epsilon (figures 4.2, 4.3)",
            f"at worst {off:.4f} off, in {len(best)} problems",
            off <= TOLERANCE,
            DETERMINISTIC,
            control=_earns_less("adjusts to 0.99", complete, optimal),
        ),
        Claim.judge(
            f"It deploys for that same share of the time, within {TOLERANCE}",
            "eq. 4.6",
            f"at worst {share_off:.4f} off",
            share_off <= TOLERANCE,
            DETERMINISTIC,
        ),
        Claim.judge(
            "It switches at least 90% as often as the time step allows",
            "section 4.5",
            f"at least {fastest:.0%}",
            fastest >= 0.9,
            DETERMINISTIC,
            control=_earns_less("takes 2 s or more for a cycle", seldom, optimal),
        ),
        Claim.judge(
            "With epsilon / tau log-uniform from 1/100 to 100, middling shares are the rarest",
            "section 4.6",
            "{:.0%} low, {:.0%} middling and {:.0%} high".format(*thirds),
            thirds.argmin() == 1,
            DETERMINISTIC,
        ),
    ], figure
