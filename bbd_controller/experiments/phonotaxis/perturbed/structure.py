"""Random frequencies, and a cut sensor (section 5.6)."""

from dataclasses import replace

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.phonotaxis.perturbed.cohort import Cohort, Trace, judge, median
from bbd_controller.plotting.drawing import BLUE, RED
from bbd_controller.reproduce.claim import Claim

_DRAWS, _COUPLING_SCALE = 8, 2
_CHANCE = 0.01


def heeds_goal(trace: Trace) -> np.ndarray:
    """Return whether each agent's trials end in a common direction from that of their goals.

    Goals lie at random, so no motion that is blind to them has one. This is Rayleigh's test.
    """
    way = np.angle(
        (trace.place_m[-1] - trace.place_m[0]) * np.conj(trace.goal_m - trace.place_m)[0]
    )
    length = np.abs(np.exp(1j * way).mean(axis=-1))
    return np.asarray(way.shape[-1] * length**2 > -np.log(_CHANCE))


def study(cohort: Cohort) -> tuple[list[Claim], Figure]:
    n, agents = cohort.brains.parameters["frequency_radps"].shape
    heeds, gained_m = [], []
    for draw in range(_DRAWS):
        frequencies = cohort.brains.parameters["frequency_radps"].copy()
        span = cohort.config.network.frequency_radps
        drawn = uniform(cohort.seeds[0], f"frequencies {draw}", span, (n - 1) * agents)
        frequencies[:-1] = drawn.reshape(n - 1, agents)
        other = replace(cohort, brains=cohort.brains.with_values(frequency_radps=frequencies))
        trace = other.trace({"tuning.coupling_scale": _COUPLING_SCALE})
        heeds.append(heeds_goal(trace))
        gained_m.append(np.median(trace.distance_m[0] - trace.distance_m[-1], axis=-1))
    heeding, gain_m = np.array(heeds), np.array(gained_m)
    cut, plain = cohort.trace({"tuning.lesion": n}), cohort.trace({})
    half = len(cut.time_s) // 2
    unrest, plain_unrest = (np.median(t.order[half:].std(axis=0), axis=-1) for t in (cut, plain))

    figure = Figure(figsize=(11, 6.8), layout="constrained")
    figure.suptitle("Random frequencies, and a cut sensor (compare figures 5.16 and 5.17)")
    axes = figure.subplot_mosaic("abc;dde")
    for key, pick, title in ("a", np.argmax, "towards"), ("b", np.argmin, "away"):
        trace.draw(axes[key], int(pick(gain_m[-1] * heeding[-1])), f"random: {title}")
    cut.draw(axes["c"], 0, "agent 1, cut")
    kinds, labels = [gain_m[heeding], gain_m[~heeding]], ["heeds the goal", "does not"]
    axes["d"].hist(kinds, 30, stacked=True, color=[BLUE, RED], label=labels)
    axes["d"].set(xlabel="distance gained on the goal (m)", ylabel="random networks")
    axes["d"].legend(frameon=False)
    axes["e"].plot(["whole", "cut"], [plain_unrest, unrest], "o-", color=BLUE, linewidth=0.8)
    axes["e"].set_ylabel("deviation of r")
    axes["e"].margins(x=0.2)
    return [
        judge(
            f"With random frequencies and doubled couplings its motion depends on the goal in all "
            f"of {_DRAWS} draws",
            "always (figure 5.16)",
            np.asarray(heeding.all(axis=0)),
            f"{heeding.mean():.0%} of draws, of which {np.mean(gain_m[heeding] > 0):.0%} approach",
        ),
        judge(
            "With its sensor cut, its motion no longer depends on the goal",
            "figure 5.17b",
            heeds_goal(plain) & ~heeds_goal(cut),
        ),
        judge(
            "And it is unstable: r wavers by 0.05 or more, and twice as much as before",
            "figure 5.17b",
            (unrest >= 0.05) & (unrest >= 2 * plain_unrest),
            f"medians {median(unrest):.3f} and {median(plain_unrest):.3f}",
        ),
    ], figure
