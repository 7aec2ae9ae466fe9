"""The HKB model as b/a falls: anti-phase fluctuates more, loses stability and does not return."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis.samples import wrapped
from bbd_controller.brains.oscillator.hkb import Pairs
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.coordination.config import CoordinationConfig
from bbd_controller.plotting.drawing import BLUE, GREY, RED
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim, Control

CRITICAL_RATIO = 0.25
_PERTURBATION_RAD = 0.01
_PAIRS = 64


def critical_ratio(a_radps: float, dt_s: float) -> float:
    """Return the least b/a at which a perturbation of anti-phase decays, or NaN."""
    ratios = np.linspace(0.1003, 0.4003, 601)
    pairs = Pairs(np.pi - _PERTURBATION_RAD, fresh_seeds(0, len(ratios)), dt_s)
    phase_rad = pairs.run(200, 200, a_radps=a_radps, b_radps=ratios * a_radps)[-1]
    holds = np.abs(wrapped(phase_rad - np.pi)) <= _PERTURBATION_RAD
    return float(ratios[holds].min()) if holds.any() else np.nan


def _spreads_rad(runs_rad: np.ndarray) -> dict[str, float]:
    return dict(zip(("first", "last"), runs_rad.std(axis=(0, 2)), strict=True))


def study(config: CoordinationConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    a, q = config.hkb.a_radps, config.hkb.noise_rad2ps
    found = critical_ratio(a, dt_s)

    down = np.linspace(1, 0.05, 39)
    pairs, ratios = Pairs(np.pi, fresh_seeds(seed, _PAIRS), dt_s), np.append(down, down[::-1])
    phase_rad = np.array([pairs.run(40, 1, a_radps=a, b_radps=ratio * a, q=q) for ratio in ratios])
    anti = (np.cos(phase_rad[:, -1]) < 0).mean(axis=1)
    held = Pairs(np.pi, fresh_seeds(seed, _PAIRS), dt_s)
    held_rad = held.run(40 * len(ratios), 40, a_radps=a, b_radps=a, q=q)
    kept = (np.cos(held_rad[-1]) < 0).mean()
    stable = np.flatnonzero(down > 0.34)
    spread_rad = wrapped(phase_rad[stable, 10:] - np.pi).std(axis=(1, 2))
    theory_rad = np.sqrt(q / (2 * a * (4 * down[stable] - 1)))
    error = np.abs(spread_rad / theory_rad - 1).max()
    at_ends_rad = np.moveaxis(wrapped(phase_rad[stable[[0, -1]], 10:] - np.pi), -1, 0)

    figure = Figure(figsize=(9, 3.8), layout="constrained")
    figure.suptitle(f"The noisy HKB model, in {_PAIRS} runs that begin in anti-phase")
    left, right = figure.subplots(1, 2, sharex=True)
    left.plot(down, anti[: len(down)], ".-", color=BLUE, label="b/a falling")
    left.plot(down[::-1], anti[len(down) :], color=RED, label="then rising")
    right.plot(down[stable], spread_rad, "o", color=BLUE, label="measured")
    right.plot(down[stable], theory_rad, color=GREY, label=r"$\sqrt{Q / 2(4b - a)}$")
    for axes, label in (left, "share in anti-phase"), (right, "spread about anti-phase (rad)"):
        axes.axvline(CRITICAL_RATIO, color=GREY, linestyle=":")
        axes.set(xlabel="b/a", ylabel=label)
        axes.legend(frameon=False)
    return [
        Claim.judge(
            "Anti-phase loses its stability at b/a = 1/4, within 1%",
            "closed form of eq. 2.1",
            f"{found:.4f}",
            abs(found / CRITICAL_RATIO - 1) <= 0.01,
            DETERMINISTIC,
            source="ours",
        ),
        Claim.judge(
            "With noise, anti-phase fluctuates more as b/a falls, within 10% of linear theory",
            "closed form of eq. 2.1",
            f"{spread_rad[0]:.3f} to {spread_rad[-1]:.3f} rad, at worst {error:.1%} off",
            error <= 0.1,
            intervals.bootstrap(_spreads_rad, at_ends_rad, "runs", ".3f"),
            source="ours",
        ),
        Claim.judge(
            "Hysteresis in b/a: at least 95% of runs fall into phase, and stay when b/a returns",
            "shown for the detuning only (section 2.4.1)",
            f"in anti-phase {anti[0]:.0%} at first and {anti[-1]:.0%} at last",
            anti[0] >= 0.95 and anti[-1] <= 0.05,
            intervals.wilson({"at last": np.cos(phase_rad[-1, -1]) < 0}, "runs"),
            source="ours",
            control=Control(f"b/a held at 1: {kept:.0%} end in anti-phase", kept > 0.5),
        ),
    ], figure
