"""The sensed wave is delayed by up to 100 s (sections 5.2.2 and 5.3)."""

import math

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.experiments.phonotaxis.perturbed.cohort import (
    DELAY,
    LONGEST_DELAY_S,
    Cohort,
    Trace,
    judge,
    mean_where,
    median,
)
from bbd_controller.plotting.drawing import BLUE, GREY, RED
from bbd_controller.reproduce.claim import Claim
from bbd_controller.runtime import cells
from bbd_controller.runtime.fusion import fused

_SHORT_S, _LONG_S = np.arange(0, 4, 0.2), np.arange(4, LONGEST_DELAY_S + 1, 1.0)
DELAYS_S = np.append(_SHORT_S, _LONG_S)
_CYCLOID_S = 1.3, 2, 3, 4  # The first is the thesis's.
_PERIODS_S = np.geomspace(5, 60, 250)


def fitness(cohort: Cohort) -> np.ndarray:
    """Return F_D + F_P as (delays, agents, trials)."""
    config = cohort.config
    worlds = [cells.replaced(config, DELAY, (delay_s, delay_s)) for delay_s in DELAYS_S.tolist()]
    fusion = fused("phonotaxis", config, cohort.brains)
    score = cells.score_cells(fusion, worlds, [config.tuning], cohort.brains, cohort.seeds, 1)
    return np.asarray((score.metrics["f_d"] + score.metrics["f_p"])[:, 0])


def period_s(curves: np.ndarray) -> np.ndarray:
    """Return the dominant period of each column, whose rows are the long delays."""
    trend = np.polynomial.polynomial.polyfit(_LONG_S, curves, 2)
    detrended = curves - np.polynomial.polynomial.polyval(_LONG_S, trend).T
    strength = np.abs(np.exp(1j * math.tau * _LONG_S / _PERIODS_S[:, None]) @ detrended)
    return np.asarray(_PERIODS_S[strength.argmax(axis=0)])


class _Recovery:
    """How each agent's fitness, as (delays, agents), comes back at longer delays."""

    def __init__(self, curves: np.ndarray) -> None:
        running_min = np.minimum.accumulate(curves)
        self.rise = (curves - running_min).max(axis=0)
        self.short_rise = (curves - running_min)[: len(_SHORT_S)].max(axis=0)
        broken = running_min < curves[0] / 4
        self.breaks_s = np.where(broken[-1], DELAYS_S[broken.argmax(axis=0)], np.nan)
        self.recovers = (broken & (curves > curves[0] / 2)).any(axis=0)


def falling_with_same_noise(by_trial: np.ndarray) -> np.ndarray:
    """Return mean curves that never rise but for sampling noise: half the gap of two halves."""
    noise = (by_trial[..., ::2].mean(axis=-1) - by_trial[..., 1::2].mean(axis=-1)) / 2
    return np.asarray(np.minimum.accumulate(by_trial.mean(axis=-1)) + noise)


def _order_gap(trace: Trace, order: np.ndarray) -> np.ndarray:
    """Return each agent's mean r while it recedes, less that while it approaches."""
    receding, going = np.diff(trace.distance_m, axis=0) > 0, trace.approaching[1:]
    away, towards = (mean_where(order[1:], going & way) for way in (receding, ~receding))
    return np.asarray(away - towards)


def study(cohort: Cohort) -> tuple[list[Claim], Figure]:
    curves = (by_trial := fitness(cohort)).mean(axis=-1)
    found, null = _Recovery(curves), _Recovery(falling_with_same_noise(by_trial))
    recovers, falling = found.recovers, "a falling curve with the same sampling noise"

    late = cohort.trace({DELAY: LONGEST_DELAY_S})
    half = len(late.time_s) // 2
    turned_rad = np.median(np.abs(late.heading_rad[-1] - late.heading_rad[half]), axis=-1)
    turning_s = math.tau * (late.time_s[-1] - late.time_s[half]) / np.maximum(turned_rad, 1e-9)
    repeats_s = period_s(curves[len(_SHORT_S) :])
    periods_match = np.abs(repeats_s / turning_s - 1) <= 0.2

    traces = [cohort.trace({DELAY: delay_s}) for delay_s in _CYCLOID_S]
    loops, baseline = np.array([trace.arrives_in_loops for trace in traces]), cohort.trace({})
    gaps = [[_order_gap(t, np.roll(t.order, shift, axis=2)) for t in traces] for shift in (0, 1)]
    first_loop = loops.argmax(axis=0), np.arange(curves.shape[1])
    gap, unrelated_gap = (np.array(each)[first_loop][loops.any(axis=0)] for each in gaps)

    figure = Figure(figsize=(11, 9), layout="constrained")
    figure.suptitle("The sensed wave, delayed (compare figures 5.5 to 5.8)")
    axes = figure.subplot_mosaic("abb;cdd;eff")
    effects = 1 * recovers + periods_match + loops.any(axis=0) + baseline.arrives_straight
    shown = int(np.argmax(effects))
    for key, part in ("a", slice(len(_SHORT_S) + 1)), ("b", slice(None)):
        axes[key].plot(DELAYS_S[part], curves[part], color=GREY, linewidth=0.5, alpha=0.4)
        axes[key].plot(DELAYS_S[part], curves[part, shown], color=BLUE)
        axes[key].set(xlabel="delay (s)", ylabel="$F_D + F_P$")
    axes["b"].set_title(f"all agents, and agent {shown + 1} with its turning periods")
    for multiple_s in np.arange(turning_s[shown], LONGEST_DELAY_S, max(turning_s[shown], 1)):
        axes["b"].axvline(multiple_s, color=RED, linestyle=":")
    which = int(loops[:, shown].argmax())
    trace = traces[which]
    trace.draw(axes["c"], shown, f"agent {shown + 1}, {_CYCLOID_S[which]} s late")
    axes["d"].plot(trace.time_s, trace.order[:, shown, 0], color=BLUE)
    axes["d"].set(xlabel="time (s)", ylabel="its order parameter r", xlim=(0, 200))
    axes["e"].plot(turning_s, repeats_s, "o", color=BLUE)
    axes["e"].plot(_PERIODS_S, _PERIODS_S, color=GREY, linewidth=0.8)
    axes["e"].set(xlabel="turning period (s)", ylabel="period of fitness in delay (s)")
    axes["e"].set_xlim(0, 60)
    receding_mps = np.gradient(trace.distance_m[:, shown, 0], trace.time_s)
    axes["f"].plot(trace.time_s, receding_mps, color=BLUE)
    axes["f"].set(xlabel="time (s)", ylabel="rate of its distance (m/s)", xlim=(0, 200))
    return [
        judge(
            "Fitness is not monotonic in delays under 4 s: it regains 0.1 or more",
            "a peak at 1.3 s (figure 5.5a)",
            found.short_rise >= 0.1,
            control=(falling, null.short_rise >= 0.1),
        ),
        judge(
            "Nor in delays up to 100 s: it regains 0.3 or more",
            "figure 5.5b",
            found.rise >= 0.3,
            f"median {median(found.rise):.2f}",
            (falling, null.rise >= 0.3),
        ),
        judge(
            "The loop breaks (a quarter of the fitness), and works again (half) at a longer delay",
            "broken at 8 s, working at 28 s",
            recovers,
            f"median break at {median(found.breaks_s):.0f} s",
            (falling, null.recovers),
        ),
        judge(
            "Fitness repeats in the delay with the agent's turning period, within 20%",
            "28 s for both (figures 5.5b, 5.8)",
            periods_match,
            f"medians {median(repeats_s):.0f} and {median(turning_s):.0f} s",
            (
                "another agent's turning period",
                np.abs(repeats_s / np.roll(turning_s, 1) - 1) <= 0.2,
            ),
        ),
        judge(
            "A delay of 1.3 to 4 s turns a path with no loop into a cycloid that arrives",
            "at 1.3 s (figure 5.6a)",
            baseline.arrives_straight & loops.any(axis=0),
            f"{(baseline.arrives_straight & loops[0]).sum()} at 1.3 s",
            ("a cycloid with no delay", baseline.arrives_in_loops),
        ),
        judge(
            "In a delayed cycloid, r is higher by 0.02 or more when receding than approaching",
            "0.97 and 0.86 (figure 5.7)",
            gap >= 0.02,
            f"median difference {median(gap):.2f}, and {(gap <= -0.02).sum()} show the reverse",
            ("r from another trial", unrelated_gap >= 0.02),
        ),
    ], figure
