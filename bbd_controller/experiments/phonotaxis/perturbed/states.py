"""The undisturbed agent's two states: approaching and staying (sections 5.2.1 and 5.5)."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.experiments.phonotaxis.perturbed.cohort import (
    Cohort,
    Trace,
    in_most_trials,
    judge,
    mean_where,
    median,
    turns_where,
)
from bbd_controller.plotting.drawing import BLUE, GREY, RED
from bbd_controller.reproduce.claim import Claim

_STAYING_SAMPLES = 200  # At the end of a trial.


class _States:
    """Measures each agent in the samples in which it is approaching, and staying."""

    def __init__(self, trace: Trace, going: np.ndarray, staying: np.ndarray) -> None:
        self.order, self.received = (
            np.array([mean_where(values, mask) for mask in (going, staying)])
            for values in (trace.order, trace.received_radps)
        )
        on_way, at_goal = self.received
        fluctuation = np.sqrt(mean_where((trace.received_radps - on_way[:, None]) ** 2, going))
        self.holds_frequency = (on_way > at_goal) & (fluctuation <= 0.25 * (on_way - at_goal))
        self.differ = np.abs(self.order[1] - self.order[0]) >= 0.1
        lags_rad = np.moveaxis(trace.relative_rad, -1, 0)[1:]
        slips = np.max([turns_where(lag_rad, going) for lag_rad in lags_rad], axis=0)
        aside = np.max([np.abs(mean_where(np.sin(lag_rad), going)) for lag_rad in lags_rad], axis=0)
        self.locks = in_most_trials(slips < 1) & (aside >= 0.5)


def study(cohort: Cohort) -> tuple[list[Claim], Figure]:
    trace = cohort.trace({})
    going, staying = trace.approaching, trace.arrived
    staying[:-_STAYING_SAMPLES] = False
    intact, cut = (_States(t, going, staying) for t in (trace, cohort.trace_with_sensor_cut({})))
    order, received, when_cut = intact.order, intact.received, "sensor cut, at the same times"
    step_m = np.diff(trace.position_m, axis=0)
    off_rad = np.abs(np.angle(step_m * np.conj(trace.goal_m - trace.position_m)[1:]))
    detour_deg = np.degrees(mean_where(off_rad, going[1:]))

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    figure.suptitle("Each agent's two states (compare figure 5.3)")
    *pairs, detour = figure.subplots(1, 3)
    labels = "order parameter r", "received frequency (rad/s)"
    for axes, values, label in zip(pairs, (order, received), labels, strict=True):
        axes.plot(["approaching", "staying"], values, "o-", color=BLUE, linewidth=0.8, markersize=4)
        axes.set_ylabel(label)
        axes.margins(x=0.2)
    pairs[0].plot([0.6, 0.9], "s--", color=RED, label="published")
    pairs[0].legend(frameon=False)
    detour.hist(detour_deg[np.isfinite(detour_deg)], np.arange(0, 91, 5), color=GREY)
    detour.set(xlabel="mean angle off the straight way (degrees)", ylabel="agents")
    return [
        judge(
            "It takes a detour, 10 degrees or more off the straight way",
            "figure 5.2",
            detour_deg >= 10,
            f"median {median(detour_deg):.0f} degrees",
        ),
        judge(
            "On the way it holds the received frequency above that at the goal, and steady within "
            "a quarter of the difference",
            "about 4, and then under 2 (figure 5.3a)",
            intact.holds_frequency,
            f"medians {median(received[0]):.1f} and {median(received[1]):.1f} rad/s",
            (when_cut, cut.holds_frequency),
        ),
        judge(
            "Approaching and staying differ by 0.1 or more in the order parameter",
            "0.6 and 0.9 (figure 5.3b)",
            intact.differ,
            f"medians {median(order[0]):.2f} and {median(order[1]):.2f}",
            (when_cut, cut.differ),
        ),
        judge(
            "On the way no phase slips a turn, and some lag is 30 degrees or more from both "
            "in-phase and anti-phase",
            "section 5.5",
            intact.locks,
        ),
    ], figure
