"""Hebbian couplings (section 3.4.1): oscillators lock or drift, depending on their start."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis import phase_locking
from bbd_controller.brains.oscillator.tuning import Tuning
from bbd_controller.core.seeds import fresh_seeds, uniform
from bbd_controller.experiments.coordination import networks
from bbd_controller.experiments.coordination.config import CoordinationConfig
from bbd_controller.plotting.drawing import BLUE, GREY, RED
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control

_RUNS = 32  # From each kind of start.
_NATURAL_RADPS = np.linspace(0.1, 1.9, networks.OSCILLATORS)[:, None]
_PAIRS = ~np.eye(networks.OSCILLATORS, dtype=bool)


def _locking(history: networks.History) -> np.ndarray:
    late = np.moveaxis(history.phase_rad[-200:], -1, 0)
    return np.array([phase_locking(phases)[_PAIRS].mean() for phases in late])


def _lag_rad(history: networks.History) -> np.ndarray:
    """Return theta_j - theta_i at the end."""
    return np.asarray(history.phase_rad[-1] - history.phase_rad[-1][:, None])


def _errors(history: networks.History, alpha: float) -> np.ndarray:
    """Return each run's largest departure from k = alpha cos(lag), as a share of alpha."""
    off = history.coupling_radps / alpha - np.cos(_lag_rad(history))
    return np.asarray(np.abs(off[_PAIRS]).max(axis=0))


def study(config: CoordinationConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    alpha, rate_hz = config.hebbian.strength_radps, config.hebbian.rate_hz
    seeds, strong = np.tile(fresh_seeds(seed, _RUNS), 2), np.arange(2 * _RUNS) < _RUNS
    side = np.sign(uniform(seeds, "sides", (-1, 1), networks.OSCILLATORS))
    initial = alpha * strong * side * side[:, None]  # Two groups in anti-phase, or no couplings.
    times_s = max(400, 12 / rate_hz), 1, dt_s
    history, decaying, frozen = (
        networks.run(
            _NATURAL_RADPS,
            initial,
            seeds,
            times_s,
            Tuning(hebbian_rate_hz=rate, hebbian_strength_radps=strength),
        )
        for rate, strength in ((rate_hz, alpha), (rate_hz, 0), (0, alpha))
    )
    locking, lag_rad = _locking(history), _lag_rad(history)
    locks, drifts = locking[strong] > 0.99, locking[~strong] < 0.5
    learnt, errors = history.coupling_radps[_PAIRS] / alpha, _errors(history, alpha)[strong]
    drifting = np.abs(learnt).mean(axis=0)[~strong]
    doubled_radps = _NATURAL_RADPS + alpha / 2 * np.sin(2 * lag_rad).sum(axis=1)
    residuals_radps = np.abs(history.rate_radps[-1] - doubled_radps).max(axis=0)[strong]
    error, residual_radps = errors.max(), residuals_radps.max()
    obeys = (errors <= 0.02) & (residuals_radps <= 0.02 * alpha)
    decayed, frozen_error = _locking(decaying)[strong].max(), _errors(frozen, alpha)[strong].min()

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    figure.suptitle("Hebbian couplings among ten oscillators (eqs. 3.4 and 3.5)")
    *rates, couplings = figure.subplots(1, 3)
    starts = {"initially coupled": (strong, BLUE), "initially uncoupled": (~strong, RED)}
    for axes, (name, (group, colour)) in zip(rates, starts.items(), strict=True):
        rate_radps = history.rate_radps[:, :, group.argmax()]
        axes.plot(1 + np.arange(len(rate_radps)), rate_radps, color=colour, linewidth=0.7)
        axes.set(title=name, xlabel="time (s)", ylabel="frequency (rad/s)", ylim=(-0.2, 2.2))
        axes.set_xscale("log")
        points = lag_rad[_PAIRS][:, group].ravel() % (2 * np.pi), learnt[:, group].ravel()
        couplings.plot(*points, ".", color=colour, markersize=3)
    circle = np.linspace(0, 2 * np.pi, 100)
    couplings.plot(circle, np.cos(circle), color=GREY, linewidth=0.8)
    couplings.set(title="at the end", xlabel="lag (rad)", ylabel=r"$k / \alpha$, and cos(lag)")
    return [
        Claim.judge(
            "Hebbian couplings are multistable: phase locking ends over 0.99 from strong couplings "
            "and under 0.5 from none, in every run",
            "section 3.4.1",
            f"at least {locking[strong].min():.3f}, and at most {locking[~strong].max():.2f}",
            locks.all() and drifts.all(),
            intervals.wilson({"lock": locks, "drift": drifts}, "runs"),
            control=Control(
                f"couplings that only decay, from strong: at most {decayed:.2f}", decayed <= 0.99
            ),
        ),
        Claim.judge(
            "Locked oscillators learn k = alpha cos(lag) and obey the double-phase equation, "
            "within 2% of alpha; drifting ones keep couplings under a tenth of alpha",
            "eq. 3.5",
            f"off by {error:.2%} and {residual_radps / alpha:.2%}; drifting {drifting.mean():.1%}",
            obeys.all() and drifting.mean() < 0.1,
            f"{intervals.wilson({'within 2%': obeys}, 'runs')}; "
            + intervals.student({"drifting": drifting}, "runs", ".1%"),
            control=Control(
                f"couplings held at full strength: off by {frozen_error:.0%} or more",
                frozen_error > 0.02,
            ),
        ),
    ], figure
