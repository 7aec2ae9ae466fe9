"""The goal moves away, and then slows down (section 5.3)."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.experiments.phonotaxis.perturbed.cohort import (
    CYCLOID_TURNS,
    SETTLING_SAMPLES,
    Cohort,
    in_most_trials,
    judge,
    median,
)
from bbd_controller.plotting.drawing import BLUE, GREY
from bbd_controller.reproduce.claim import Claim

_SLOWS_AT_S, _SLOWS_TO = 250, 0.3
_SPEED_SHARE = 0.1  # Of the agent's top speed. The thesis gives no value.
_FAR_M = 50  # So that it never arrives, and all of a trial is pursuit.


class _Pursuit:
    def __init__(self, cohort: Cohort, speed_mps: float, slows_to: float) -> None:
        goal = {"goal_speed_mps": speed_mps, "goal_slows_at_s": _SLOWS_AT_S}
        task = {"start_distance_m": _FAR_M, "goal_slows_to": slows_to, **goal}
        self.trace = trace = cohort.trace({"duration_s": 2 * _SLOWS_AT_S, "task": task})
        half, distance_m = len(trace.time_s) // 2, trace.distance_m
        step_m = np.diff(trace.position_m, axis=0)
        closing = (step_m * np.conj(trace.goal_m - trace.position_m)[1:]).real > 0
        halves = (closing[first + SETTLING_SAMPLES : first + half] for first in (0, half))
        self.shares = np.array([each.mean(axis=(0, 2)) for each in halves])
        self.deploys_more = self.shares[1] - self.shares[0] >= 0.02
        turns = np.abs(trace.heading_rad[half] - trace.heading_rad[SETTLING_SAMPLES]) / (2 * np.pi)
        self.loops = in_most_trials(turns >= CYCLOID_TURNS)
        self.gains = in_most_trials(distance_m[half] < distance_m[SETTLING_SAMPLES])


def study(cohort: Cohort) -> tuple[list[Claim], Figure]:
    speed_mps = _SPEED_SHARE * cohort.config.body.top_speed_mps
    found = _Pursuit(cohort, speed_mps, _SLOWS_TO)
    still, unslowed = _Pursuit(cohort, 0, 1), _Pursuit(cohort, speed_mps, 1)
    trace, loops, gains, shares = found.trace, found.loops, found.gains, found.shares
    (fast, slow), half, distance_m = shares, len(trace.time_s) // 2, trace.distance_m

    figure = Figure(figsize=(11, 3.9), layout="constrained")
    title = f"A goal that flees at {speed_mps:g} m/s, and slows (compare figures 5.9, 5.10)"
    figure.suptitle(title)
    path, distance, share = figure.subplots(1, 3)
    shown = int(np.argmax(1 * loops + gains + (slow > fast)))
    path_m = trace.position_m[:, shown, 0]
    for part, colour, label in (path_m[: half + 1], BLUE, "fast"), (path_m[half:], GREY, "slow"):
        path.plot(part.real, part.imag, color=colour, linewidth=0.9, label=f"goal {label}")
    path.set(title=f"agent {shown + 1}", xlabel="x (m)", ylabel="y (m)")
    path.set_aspect("equal", adjustable="datalim")
    path.legend(frameon=False)
    distance.plot(trace.time_s, distance_m[:, :, 0], color=GREY, linewidth=0.5, alpha=0.5)
    distance.plot(trace.time_s, distance_m[:, shown, 0], color=BLUE)
    distance.set(xlabel="time (s)", ylabel="distance (m)")
    share.plot(["goal fast", "goal slow"], shares, "o-", color=BLUE, linewidth=0.8, markersize=4)
    share.set_ylabel("share of time moving towards it")
    share.margins(x=0.2)
    return [
        judge(
            "After a fleeing goal it goes in loops, and yet gains on it",
            "figure 5.9",
            loops & gains,
            f"{loops.sum()} loop, and {gains.sum()} gain",
            ("a still goal", still.loops & still.gains),
        ),
        judge(
            "When the goal slows to 30%, it moves towards it for a share larger by 0.02 or more",
            "figure 5.10",
            found.deploys_more,
            f"medians {median(fast):.2f} and {median(slow):.2f}",
            ("a goal that keeps its speed", unslowed.deploys_more),
        ),
    ], figure
