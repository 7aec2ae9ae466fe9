"""The sensed wave is delayed by up to 100 s (sections 5.2.2 and 5.3)."""

import math

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.experiments.phonotaxis.perturbed.cohort import (
    DELAY,
    LONGEST_DELAY_S,
    Cohort,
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
    """Return F_D + F_P as (delays, agents)."""
    config = cohort.config
    worlds = [cells.replaced(config, DELAY, (delay_s, delay_s)) for delay_s in DELAYS_S.tolist()]
    fusion = fused("phonotaxis", config, cohort.brains)
    score = cells.score_cells(fusion, worlds, [config.tuning], cohort.brains, cohort.seeds, 1)
    return np.asarray((score.metrics["f_d"] + score.metrics["f_p"])[:, 0].mean(axis=-1))


def period_s(curves: np.ndarray) -> np.ndarray:
    """Return the dominant period of each column, whose rows are the long delays."""
    trend = np.polynomial.polynomial.polyfit(_LONG_S, curves, 2)
    detrended = curves - np.polynomial.polynomial.polyval(_LONG_S, trend).T
    strength = np.abs(np.exp(1j * math.tau * _LONG_S / _PERIODS_S[:, None]) @ detrended)
    return np.asarray(_PERIODS_S[strength.argmax(axis=0)])


def study(cohort: Cohort) -> tuple[list[Claim], Figure]:
    curves = fitness(cohort)
    running_min = np.minimum.accumulate(curves)
    rise = (curves - running_min).max(axis=0)
    short_rise = (curves - running_min)[: len(_SHORT_S)].max(axis=0)
    broken = running_min < curves[0] / 4
    breaks_s = np.where(broken[-1], DELAYS_S[broken.argmax(axis=0)], np.nan)
    recovers = (broken & (curves > curves[0] / 2)).any(axis=0)

    late = cohort.trace({DELAY: LONGEST_DELAY_S})
    half = len(late.time_s) // 2
    turned_rad = np.median(np.abs(late.heading_rad[-1] - late.heading_rad[half]), axis=-1)
    turning_s = math.tau * (late.time_s[-1] - late.time_s[half]) / np.maximum(turned_rad, 1e-9)
    repeats_s = period_s(curves[len(_SHORT_S) :])
    periods_match = np.abs(repeats_s / turning_s - 1) <= 0.2

    traces = [cohort.trace({DELAY: delay_s}) for delay_s in _CYCLOID_S]
    loops, baseline = np.array([trace.arrives_in_loops for trace in traces]), cohort.trace({})
    gaps = []
    for trace in traces:
        receding, going = np.diff(trace.distance_m, axis=0) > 0, trace.approaching[1:]
        order = trace.order[1:]
        gaps.append(mean_where(order, going & receding) - mean_where(order, going & ~receding))
    gap = np.array(gaps)[loops.argmax(axis=0), np.arange(len(rise))][loops.any(axis=0)]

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
            short_rise >= 0.1,
        ),
        judge(
            "Nor in delays up to 100 s: it regains 0.3 or more",
            "figure 5.5b",
            rise >= 0.3,
            f"median {median(rise):.2f}",
        ),
        judge(
            "The loop breaks (a quarter of the fitness), and works again (half) at a longer delay",
            "broken at 8 s, working at 28 s",
            recovers,
            f"median break at {median(breaks_s):.0f} s",
        ),
        judge(
            "Fitness repeats in the delay with the agent's turning period, within 20%",
            "28 s for both (figures 5.5b, 5.8)",
            periods_match,
            f"medians {median(repeats_s):.0f} and {median(turning_s):.0f} s",
        ),
        judge(
            "A delay of 1.3 to 4 s turns a path with no loop into a cycloid that arrives",
            "at 1.3 s (figure 5.6a)",
            baseline.arrives_straight & loops.any(axis=0),
            f"{(baseline.arrives_straight & loops[0]).sum()} at 1.3 s",
        ),
        judge(
            "In a delayed cycloid, r is higher by 0.02 or more when receding than approaching",
            "0.97 and 0.86 (figure 5.7)",
            gap >= 0.02,
            f"median difference {median(gap):.2f}",
        ),
    ], figure
