"""Metastable against marginally stable switching in the HKB model (section 4.7.1)."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis.samples import runs
from bbd_controller.brains.oscillator.hkb import Pairs, flow_radps
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.intermittency.config import IntermittencyConfig
from bbd_controller.plotting.drawing import BLUE, GREEN, RED
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim, Control

_DETUNING_RADPS, _SAMPLE_S, _DURATION_S = 1, 0.25, 500
_VALUES, _RUNS = 17, 180
_STATE_RAD = np.pi / 4  # Where the flow is slowest. The other state is opposite.
_LINEAR = 0.8, 1.25


class Curve(NamedTuple):
    a_radps: np.ndarray
    shares: np.ndarray  # (run, a): r, the share of the time in the first state.
    path_rad: np.ndarray  # One run with a = 0.
    turns: np.ndarray  # Each run's whole turns at a = 0: their count, total time and its square.

    @property
    def share(self) -> np.ndarray:
        return np.asarray(self.shares.mean(axis=0))


def _slope_ratio(shares: np.ndarray) -> float:
    """Return the slope over the outer quarters of a, over that in the middle half."""
    first, low, high, last = shares.mean(axis=0)[[0, _VALUES // 4, -1 - _VALUES // 4, -1]]
    return float((last - high + low - first) / (high - low))


def _variation(turns: np.ndarray) -> float:
    """Return the deviation of the time for a whole turn, over its mean."""
    count, total, squares = turns.sum(axis=0)
    return float(np.sqrt(max(squares * count / total**2 - 1, 0))) if count else np.nan


def max_a_radps(b_radps: float, min_flow_radps: float) -> float:
    """Return the greatest a at which the flow is nowhere below `min_flow_radps`."""
    phase_rad = np.linspace(0.001, np.pi - 0.001, 2000)
    margin_radps = flow_radps(phase_rad, _DETUNING_RADPS, 0, b_radps) - min_flow_radps
    return float((margin_radps / np.sin(phase_rad)).min())


def measure(b_radps: float, noise: float, span_radps: float, dt_s: float, seed: int) -> Curve:
    a_radps = np.linspace(-0.98, 0.98, _VALUES) * span_radps
    starts_rad = np.tile(np.arange(_RUNS) * 2 * np.pi / _RUNS, _VALUES)
    pairs = Pairs(starts_rad, fresh_seeds(seed, len(starts_rad)), dt_s)
    flow: Any = {"detuning_radps": _DETUNING_RADPS, "b_radps": b_radps, "q": noise**2}
    phase_rad = pairs.run(_DURATION_S, _SAMPLE_S, a_radps=a_radps.repeat(_RUNS), **flow)
    phase_rad = phase_rad.reshape(-1, _VALUES, _RUNS)
    shares = (np.cos(phase_rad - _STATE_RAD) > 0).mean(axis=0).T
    paths_rad = np.unwrap(phase_rad[:, _VALUES // 2], axis=0)
    turns = np.maximum.accumulate((paths_rad + _STATE_RAD) // (2 * np.pi))
    periods = [np.diff(runs(np.diff(each) > 0)[0]) for each in turns.T]
    sums = np.array([(len(each), each.sum(), (each**2).sum()) for each in periods], float)
    return Curve(a_radps, shares, paths_rad[:, 0], sums)


def study(config: IntermittencyConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    # The noisy curves share one span of a, so that they differ in b alone.
    noise, span_radps = config.theory.noise, max_a_radps(0.5, -config.theory.deepest_radps)
    pure = measure(0.3, 0, max_a_radps(0.3, 0), dt_s, seed)
    weak, middle, marginal = (measure(b, noise, span_radps, dt_s, seed) for b in (0.3, 0.45, 0.5))
    curves = pure, middle, marginal
    figure = Figure(figsize=(11, 6.2), layout="constrained")
    figure.suptitle("Two ways to switch (compare figures 4.5 to 4.7)")
    titles = "b = 0.3, no noise", f"b = 0.45, noise {noise:g}", f"b = 0.5, noise {noise:g}"
    columns = figure.subplots(2, 3, sharey="row").T
    colours = BLUE, GREEN, RED
    for (path, share), curve, title, colour in zip(columns, curves, titles, colours, strict=True):
        state = np.cos(curve.path_rad[:400] - _STATE_RAD)
        path.plot(np.arange(400) * _SAMPLE_S, state, color=colour)
        path.set(title=title, xlabel="time (s), at a = 0")
        share.plot(curve.a_radps, curve.share, "o-", color=colour, markersize=4)
        share.set(xlabel="a (rad/s)", ylim=(0, 1))
    columns[0, 0].set_ylabel(r"state: cos($\phi - \pi / 4$)")
    columns[0, 1].set_ylabel("r: share in the first state")
    quiet = Pairs(np.linspace(0, 2 * np.pi, _RUNS), fresh_seeds(seed, _RUNS), dt_s)
    flow: Any = {"detuning_radps": _DETUNING_RADPS, "a_radps": 0, "b_radps": 0.5}
    quiet_rad = np.unwrap(quiet.run(_DURATION_S, _SAMPLE_S, **flow), axis=0)
    quiet_turns = np.ptp(quiet_rad, axis=0).max() / (2 * np.pi)
    periodic, noisy = _variation(pure.turns), _variation(marginal.turns)
    tangent, linear, sigmoid = (_slope_ratio(curve.shares) for curve in curves)
    at_weak, fitted = _slope_ratio(weak.shares), "the span of a"
    slopes = "the slope at the ends is {:.2f} of that in the middle"
    return [
        Claim.judge(
            "Metastable switching is periodic (cycles vary by under 5%), and marginally stable "
            "switching is driven by noise (over 20%)",
            "figure 4.5",
            f"{periodic:.1%} and {noisy:.0%}",
            periodic < 0.05 and noisy > 0.2,
            "with noise " + intervals.bootstrap(_variation, marginal.turns, "runs", ".0%"),
            control=Control(
                f"marginally stable, with no noise: at most {quiet_turns:.1f} turns in a run",
                quiet_turns < 1,
            ),
        ),
        Claim.judge(
            f"If metastable, r(a) is like a tangent: over {_LINEAR[1]} times as steep at its ends",
            "figure 4.6",
            slopes.format(tangent),
            tangent > _LINEAR[1],
            DETERMINISTIC,
        ),
        Claim.judge(
            "With noise and b = 0.45 it is almost linear: {} to {} times".format(*_LINEAR),
            "figure 4.7a",
            slopes.format(linear),
            _LINEAR[0] <= linear <= _LINEAR[1],
            intervals.bootstrap(_slope_ratio, middle.shares, "runs", ".2f"),
            fitted=fitted,
        ),
        Claim.judge(
            f"With noise and b = 0.5 it is a sigmoid: under {_LINEAR[0]} times",
            "figure 4.7b",
            slopes.format(sigmoid),
            sigmoid < _LINEAR[0],
            intervals.bootstrap(_slope_ratio, marginal.shares, "runs", ".2f"),
            control=Control(
                f"b = 0.3, with the same noise and span: {at_weak:.2f}", at_weak >= _LINEAR[0]
            ),
            fitted=fitted,
        ),
    ], figure
