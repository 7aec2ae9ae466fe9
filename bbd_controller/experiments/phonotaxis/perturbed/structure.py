"""Random frequencies, and a lesioned sensor (section 5.6)."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.phonotaxis.perturbed.cohort import Cohort, Trace, judge, median
from bbd_controller.plotting.drawing import BLUE, RED
from bbd_controller.reproduce.claim import Claim

_DRAWS, _COUPLING_SCALE = 8, 2
_SIGNIFICANCE = 0.01


def depends_on_goal(trace: Trace) -> np.ndarray:
    """Return whether each agent's trials end in a common direction from that of their goals.

    Goals are random, so motion that ignores them has no such direction. This is Rayleigh's test.
    """
    moved_m = trace.position_m[-1] - trace.position_m[0]
    to_goal_m = trace.goal_m[0] - trace.position_m[0]
    direction_rad = np.angle(moved_m * np.conj(to_goal_m))
    length = np.abs(np.exp(1j * direction_rad).mean(axis=-1))
    return np.asarray(direction_rad.shape[-1] * length**2 > -np.log(_SIGNIFICANCE))


def _wavering(trace: Trace) -> np.ndarray:
    """Return the late deviation of r, leaving out the sensor, whose phase must drift once cut."""
    late = trace._replace(relative_rad=trace.relative_rad[len(trace.time_s) // 2 :, ..., :-1])
    return np.asarray(np.median(late.order.std(axis=0), axis=-1))


def study(cohort: Cohort) -> tuple[list[Claim], Figure]:
    n, agents = cohort.brains.parameters["frequency_radps"].shape
    by_draw, gained_m = [], []
    for draw in range(_DRAWS):
        frequencies = cohort.brains.parameters["frequency_radps"].copy()
        span = cohort.config.network.frequency_radps
        drawn = uniform(cohort.seeds[0], f"frequencies {draw}", span, (n - 1) * agents)
        frequencies[:-1] = drawn.reshape(n - 1, agents)
        other = replace(cohort, brains=cohort.brains.with_values(frequency_radps=frequencies))
        trace = other.trace({"tuning.coupling_scale": _COUPLING_SCALE})
        by_draw.append(depends_on_goal(trace))
        gained_m.append(np.median(trace.distance_m[0] - trace.distance_m[-1], axis=-1))
    dependent, gain_m = np.array(by_draw), np.array(gained_m)
    random_cut = other.trace_with_sensor_cut({"tuning.coupling_scale": _COUPLING_SCALE})
    cut, baseline = cohort.trace_with_sensor_cut({}), cohort.trace({})
    cut_std, intact_std = _wavering(cut), _wavering(baseline)

    figure = Figure(figsize=(11, 6.8), layout="constrained")
    figure.suptitle("Random frequencies, and a cut sensor (compare figures 5.16 and 5.17)")
    axes = figure.subplot_mosaic("abc;dde")
    for key, pick, title in ("a", np.argmax, "towards"), ("b", np.argmin, "away"):
        trace.draw(axes[key], int(pick(gain_m[-1] * dependent[-1])), f"random: {title}")
    cut.draw(axes["c"], 0, "agent 1, cut")
    kinds, labels = [gain_m[dependent], gain_m[~dependent]], ["depends on the goal", "does not"]
    axes["d"].hist(kinds, 30, stacked=True, color=[BLUE, RED], label=labels)
    axes["d"].set(xlabel="distance gained on the goal (m)", ylabel="random networks")
    axes["d"].legend(frameon=False)
    axes["e"].plot(["intact", "cut"], [intact_std, cut_std], "o-", color=BLUE, linewidth=0.8)
    axes["e"].set_ylabel("deviation of r")
    axes["e"].margins(x=0.2)
    approach = np.count_nonzero(gain_m[dependent] > 0) / max(dependent.sum(), 1)
    return [
        judge(
            f"With random frequencies and doubled couplings its motion depends on the goal in all "
            f"of {_DRAWS} draws",
            "always (figure 5.16)",
            np.asarray(dependent.all(axis=0)),
            f"{dependent.mean():.0%} of draws, of which {approach:.0%} approach",
            ("sensor cut, in one draw", depends_on_goal(random_cut)),
        ),
        judge(
            "With its sensor cut, its motion no longer depends on the goal",
            "figure 5.17b",
            depends_on_goal(baseline) & ~depends_on_goal(cut),
            source="ours",  # Nothing else tells it of the goal, so this holds by construction.
        ),
        judge(
            "And it is unstable: r of the other oscillators wavers by 0.05 or more, and twice "
            "as much as before",
            "figure 5.17b",
            (cut_std >= 0.05) & (cut_std >= 2 * intact_std),
            f"medians {median(cut_std):.3f} and {median(intact_std):.3f}",
            ("wavering with the sensor", intact_std >= 0.05),
        ),
    ], figure
