"""The sensed wave's frequency is scaled (sections 5.2.2 and 5.3)."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.experiments.phonotaxis.perturbed.cohort import Cohort, judge, mean_where, median
from bbd_controller.plotting.drawing import BLUE, RED
from bbd_controller.reproduce.claim import Claim

SCALES = (0.6, 0.7, 0.8, 0.9, 0.96, 1, 1.2, 1.4)


def study(cohort: Cohort) -> tuple[list[Claim], Figure]:
    traces = {scale: cohort.trace({"tuning.sensor_frequency_scale": scale}) for scale in SCALES}
    arrives = {scale: trace.arrives for scale, trace in traces.items()}
    loops = {scale: trace.arrives_in_loops for scale, trace in traces.items()}
    baseline, high = traces[1], traces[1.4]
    straight = baseline.arrives_straight
    lower = np.any([loops[scale] for scale in SCALES if scale < 1], axis=0)
    higher = np.any([loops[scale] for scale in SCALES if scale > 1], axis=0)
    detuned = cohort.trace({"tuning.sensor_frequency_scale": 1.2 * 0.96})
    received = mean_where(baseline.received_radps, baseline.approaching)

    def undone(scale: float) -> np.ndarray:
        """Return the share of the change in the wave's frequency that each agent undoes."""
        shift = mean_where(traces[scale].received_radps, traces[scale].approaching) - received
        added_radps = (scale - 1) * cohort.brains.parameters["frequency_radps"][-1]
        return np.asarray(1 - shift / (added_radps + 1e-9))

    slower = high.approaching.sum(axis=(0, 2)) > baseline.approaching.sum(axis=(0, 2))

    figure = Figure(figsize=(11, 6.8), layout="constrained")
    figure.suptitle("The sensed frequency, scaled (compare figure 5.4)")
    axes = figure.subplot_mosaic("abc;ddd", height_ratios=[3, 2])
    shown = int(np.argmax(1 * straight + loops[0.9] + arrives[1.4]))
    for key, scale in zip("abc", (0.9, 1, 1.4), strict=True):
        traces[scale].draw(axes[key], shown, f"agent {shown + 1}, times {scale}")
    for found, colour, label in (arrives, BLUE, "arrive"), (loops, RED, "arrive by a cycloid"):
        counts = [each.sum() for each in found.values()]
        axes["d"].plot(SCALES, counts, "o-", color=colour, label=label)
    axes["d"].set(xlabel="scale of the frequency", ylabel=f"agents, of {len(straight)}")
    axes["d"].legend(frameon=False)
    return [
        judge("With the frequency times 0.9 it still arrives", "figure 5.4a", arrives[0.9]),
        judge("With the frequency times 1.4 it still arrives", "figure 5.4b", arrives[1.4]),
        judge(
            "At 1.4 it makes no loop, comes later, and so undoes half or more of the change in "
            "the frequency that it receives",
            "section 5.3",
            high.arrives_straight & slower & (undone(1.4) >= 0.5),
            f"median {median(undone(1.4)):.0%} undone",
            ("at 0.6, however long it takes", traces[0.6].arrives_straight & (undone(0.6) >= 0.5)),
        ),
        judge(
            "It makes no loop as evolved, and a cycloid at some frequency from 0.6 to 0.96",
            "figure 5.4a",
            straight & lower,
            f"{loops[1].sum()} make a cycloid as evolved",
            ("at 1.2 or 1.4", straight & higher),
        ),
        judge(
            "It is evolved to the border of stability: the cycloid is there by 0.96",
            "below 0.97 (section 5.3)",
            straight & loops[0.96],
            control=(
                "the same 4% from 1.2 times the evolved frequency",
                traces[1.2].arrives_straight & detuned.arrives_in_loops,
            ),
        ),
    ], figure
