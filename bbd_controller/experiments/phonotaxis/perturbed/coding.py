"""How well the relative phase encodes the goal's bearing and distance (section 5.4)."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis.samples import wrapped
from bbd_controller.experiments.phonotaxis.perturbed.cohort import (
    SETTLING_SAMPLES,
    Cohort,
    Trace,
    judge,
    median,
)
from bbd_controller.plotting.drawing import BLUE
from bbd_controller.reproduce.claim import Claim

_NEAR_M, _NEAREST_M = 2, 0.5
_CYCLOID_SCALES = 0.9, 0.8, 0.7, 0.6
_BINS, _MIN_SAMPLES = 24, 50
_HIGH, _LOW = 0.5, 0.2  # Shares of the variance.


def explained_variance(phase_rad: np.ndarray, value: np.ndarray, mask: np.ndarray) -> float:
    """Return the share of a value's variance that the phase predicts in trials not fitted to.

    Each is (samples, trials). The predictor is a lookup table over equally filled bins.
    """
    odd = np.arange(mask.shape[1]) % 2 == 1
    fitted, tested = mask & odd, mask & ~odd
    if min(fitted.sum(), tested.sum()) < _MIN_SAMPLES:
        return np.nan
    edges = np.quantile(phase_rad[fitted], np.arange(1, _BINS) / _BINS)
    row = np.searchsorted(edges, phase_rad)
    table = np.bincount(row[fitted], value[fitted], _BINS).astype(float)
    table /= np.maximum(np.bincount(row[fitted], minlength=_BINS), 1)
    return float(1 - np.mean((table[row] - value)[tested] ** 2) / value[tested].var())


def _bearing(trace: Trace) -> np.ndarray:
    """Return the goal's direction from the agent's heading."""
    return wrapped(np.angle(trace.goal_m - trace.position_m) - trace.heading_rad)


def _explained_shares(trace: Trace) -> np.ndarray:
    """Return how much phi_12 explains of the bearing, near distance and far distance, by agent."""
    distance_m, bearing = trace.distance_m, np.cos(_bearing(trace))  # One sensor gives no side.
    inbound = ~np.logical_or.accumulate(distance_m < _NEAREST_M)
    inbound[:4] = False  # The phases begin at random.
    near, far = inbound & (distance_m < _NEAR_M), inbound & (distance_m >= _NEAR_M)
    far[:SETTLING_SAMPLES] = False  # While it turns to the goal, it is also at its farthest.
    phase_rad, agents = trace.relative_rad[..., 1], range(distance_m.shape[1])
    cases = (bearing, inbound), (distance_m, near), (distance_m, far)
    return np.array(
        [[explained_variance(phase_rad[:, a], v[:, a], m[:, a]) for a in agents] for v, m in cases]
    )


def study(cohort: Cohort) -> tuple[list[Claim], Figure]:
    baseline = cohort.trace({})
    bearing, near, far = _explained_shares(baseline)
    unrelated = baseline._replace(relative_rad=np.roll(baseline.relative_rad, 2, axis=2))
    null_bearing, null_near, _ = _explained_shares(unrelated)
    other_trial = "the phase at the same time in another trial"
    traces = [cohort.trace({"tuning.sensor_frequency_scale": scale}) for scale in _CYCLOID_SCALES]
    loops = np.array([trace.arrives_in_loops for trace in traces])
    which, looping = loops.argmax(axis=0), loops.any(axis=0)
    each = np.array([_explained_shares(trace) for trace in traces])[which, :, np.arange(len(which))]
    loop_bearing, loop_near, _ = each[looping].T

    figure = Figure(figsize=(11, 6.6), layout="constrained")
    shown = int(np.argmax(1 * looping + (near >= _HIGH) + (bearing >= _HIGH)))
    figure.suptitle(f"The relative phase of agent {shown + 1} (compare figures 5.12 to 5.15)")
    rows = figure.subplots(2, 3)
    for (by_distance, by_bearing, all_agents), trace, name, shares in (
        (rows[0], baseline, "as evolved", (bearing, near, far)),
        (rows[1], traces[which[shown]], "in a cycloid", each[looping].T),
    ):
        phase_rad = trace.relative_rad[4:, shown, :10, 1]
        style = {"color": BLUE, "markersize": 1}
        by_distance.plot(trace.distance_m[4:, shown, :10], phase_rad, ".", **style)
        by_distance.set(xlabel="distance (m)", ylabel=rf"$\phi_{{12}}$ (rad), {name}")
        by_bearing.plot(_bearing(trace)[4:, shown, :10], phase_rad, ".", **style)
        by_bearing.set_xlabel("bearing (rad)")
        labels = ["bearing", "near distance", "far distance"]
        all_agents.plot(labels, np.clip(shares, 0, 1), "o", color=BLUE, alpha=0.4)
        all_agents.set(ylabel="variance explained, each agent", ylim=(-0.05, 1.05))
        all_agents.margins(x=0.2)
    return [
        judge(
            f"Across trials, phi_12 explains {_HIGH:.0%} or more of the variance of cos(bearing)",
            "figures 5.12, 5.13",
            bearing >= _HIGH,
            f"median {median(bearing):.0%}",
            (other_trial, null_bearing >= _HIGH),
        ),
        judge(
            f"It explains as much of the distance within {_NEAR_M} m",
            "figures 5.12, 5.13",
            near >= _HIGH,
            f"median {median(near):.0%}",
            (other_trial, null_near >= _HIGH),
        ),
        judge(
            f"Farther off it explains under {_LOW:.0%} of the distance",
            "figure 5.14",
            far < _LOW,
            f"median {median(far):.0%}",
            (f"within {_NEAR_M} m", near < _LOW),
        ),
        judge(
            f"In a cycloid it explains the bearing, and under {_LOW:.0%} of a near distance",
            "figure 5.15",
            (loop_bearing >= _HIGH) & (loop_near < _LOW),
            f"medians {median(loop_bearing):.0%} and {median(loop_near):.0%}",
            ("as evolved", (bearing >= _HIGH) & (near < _LOW)),
        ),
    ], figure
