"""The HKB model as the detuning grows: multistable, monostable, metastable (figure 2.2)."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis import Unmeasurable, dwell_times
from bbd_controller.brains.oscillator.hkb import Pairs, flow_radps
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.coordination.config import CoordinationConfig
from bbd_controller.plotting.drawing import BLUE, GREEN, GREY, RED
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import DETERMINISTIC, Claim, Control

_REGIMES_RADPS = {"multistable": 0.5, "monostable": 1.5, "metastable": 2.1}
_STARTS, _SAMPLE_S, _LONGER = 16, 0.1, 1.25


def attractors(a_radps: float, b_radps: float, detunings: np.ndarray, dt_s: float) -> np.ndarray:
    """Count, at each detuning, the phases at which runs from all around the circle settle."""
    starts_rad = np.tile(np.arange(_STARTS) * 2 * np.pi / _STARTS + 0.1, len(detunings))
    pairs = Pairs(starts_rad, fresh_seeds(0, len(starts_rad)), dt_s)
    detuning = np.repeat(detunings, _STARTS)
    path = pairs.run(200, 1, detuning_radps=detuning, a_radps=a_radps, b_radps=b_radps)
    points = np.exp(1j * path[100:]).reshape(100, len(detunings), _STARTS)
    rests = np.abs(points - points[-1]).max(axis=(0, 2)) < 0.05
    apart = np.abs(points[-1] - points[-1, :, :1]).max(axis=1) > 0.5
    return np.asarray(rests * (1 + apart))


def _dwell_time(phase_rad: np.ndarray, about_rad: float) -> tuple[float, int]:
    """Return the time that one run spends near a phase, and in how many stays."""
    try:
        stays_s = dwell_times(phase_rad, _SAMPLE_S, about_rad)
    except Unmeasurable:
        return 0.0, 0
    return stays_s.sum(), len(stays_s)


def _mean_dwells_s(runs: np.ndarray) -> dict[str, float]:
    time_s, stays = runs.sum(axis=0).T
    first, second, *between = time_s / np.where(stays, stays, np.nan)
    return {"first": first, "second": second, "between": np.max(between)}


def _stays(phase_rad: np.ndarray) -> np.ndarray:
    """Return each run's `_dwell_time` where the attractors were, and then between them."""
    abouts_rad = [k * np.pi / 4 for k in (1, 5, 3, 7)]
    return np.array([[_dwell_time(run, about) for about in abouts_rad] for run in phase_rad.T])


def _dwells(stays: np.ndarray) -> tuple[str, bool]:
    """Describe the dwell times, and say whether they are longer where the attractors were."""
    near, far, between = _mean_dwells_s(stays).values()
    text = f"{near:.1f} s and {far:.1f} s against {between:.1f} s"
    return text, bool(np.min([near, far]) > _LONGER * between)


def study(config: CoordinationConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    a, b, q = config.hkb.a_radps, config.hkb.b_radps, config.hkb.noise_rad2ps
    detunings = np.arange(0.01, 4, 0.02)
    counts = attractors(a, b, detunings, dt_s)
    ends = [0.02 * np.sum(counts >= least) for least in (2, 1)]

    seeds, ramp = fresh_seeds(seed, 64), 1.5 - np.abs(np.linspace(-1.5, 1.5, 31))
    pairs = Pairs(np.pi, seeds, dt_s)
    ramped = [pairs.run(20, 20, detuning_radps=d, a_radps=a, b_radps=b, q=q)[0] for d in ramp]
    anti = (np.cos(ramped) < 0).mean(axis=1)
    held = Pairs(np.pi, seeds, dt_s).run(20 * len(ramp), 20, a_radps=a, b_radps=b, q=q)
    kept = (np.cos(held[-1]) < 0).mean()

    paths = {
        name: Pairs(np.linspace(0, 2 * np.pi, 64), seeds, dt_s).run(
            200, _SAMPLE_S, detuning_radps=detuning, a_radps=a, b_radps=b, q=q
        )
        for name, detuning in _REGIMES_RADPS.items()
    }
    metastable = paths["metastable"]
    uncoupled = Pairs(np.linspace(0, 2 * np.pi, 64), seeds, dt_s).run(
        200, _SAMPLE_S, detuning_radps=_REGIMES_RADPS["metastable"], a_radps=0, b_radps=0, q=q
    )
    dwells, is_longer = _dwells(stays := _stays(metastable))
    uncoupled_dwells, is_longer_uncoupled = _dwells(_stays(uncoupled))
    turns = np.ptp(np.unwrap(metastable, axis=0), axis=0).min() / (2 * np.pi)

    figure = Figure(figsize=(10, 6), layout="constrained")
    figure.suptitle("The HKB model as the detuning grows (compare figure 2.2)")
    axes = figure.subplot_mosaic("abc;def")
    circle = np.linspace(-np.pi / 2, 3 * np.pi / 2, 200)
    for key, colour, (name, path) in zip("abc", (BLUE, GREEN, RED), paths.items(), strict=True):
        shown, detuning = np.unwrap(path[:200, ::8], axis=0), _REGIMES_RADPS[name]
        axes[key].plot(np.arange(200) * _SAMPLE_S, shown, color=colour, linewidth=0.8)
        axes[key].set(title=f"{name}, {detuning} rad/s", xlabel="time (s)", ylabel=r"$\phi$ (rad)")
        axes["d"].plot(circle, flow_radps(circle, detuning, a, b), color=colour)
    axes["d"].axhline(0, color=GREY, linewidth=0.8)
    axes["d"].set(xlabel=r"$\phi$ (rad)", ylabel=r"$\dot\phi$ (rad/s)")
    axes["e"].plot(detunings, counts, color=BLUE)
    axes["e"].set(xlabel=r"$\delta\omega$ (rad/s)", ylabel="attractors", yticks=[0, 1, 2])
    axes["f"].plot(ramp[:16], anti[:16], ".-", color=BLUE, label="rising")
    axes["f"].plot(ramp[15:], anti[15:], color=RED, label="then falling")
    axes["f"].set(xlabel=r"$\delta\omega$ (rad/s)", ylabel="share in anti-phase")
    axes["f"].legend(frameon=False)
    return [
        Claim.judge(
            "Two attractors give way to one and then to none, within 0.1 rad/s of where published",
            "at detunings of 1 and 2",
            f"at {ends[0]:.2f} and {ends[1]:.2f}",
            bool((np.diff(counts) <= 0).all() and np.allclose(ends, [1, 2], 0, 0.1)),
            DETERMINISTIC,
            fitted="a and b",
        ),
        Claim.judge(
            "Hysteresis in detuning: at least 95% of runs leave anti-phase, and do not return",
            "section 2.4.1",
            f"in anti-phase {anti[0]:.0%} at first and {anti[-1]:.0%} at last",
            anti[0] >= 0.95 and anti[-1] <= 0.05,
            intervals.wilson({"at last": np.cos(ramped[-1]) < 0}, "runs"),
            control=Control(f"no detuning, same noise: {kept:.0%} end in anti-phase", kept > 0.5),
        ),
        Claim.judge(
            f"Metastability: the phase keeps slipping, yet dwells over {_LONGER} times as long "
            "where each attractor was as between them",
            "section 2.4.1",
            f"{dwells}, in {turns:.0f} turns",
            turns > 2 and is_longer,
            intervals.bootstrap(_mean_dwells_s, stays, "runs", ".2f"),
            control=Control(f"no coupling: {uncoupled_dwells}", not is_longer_uncoupled),
        ),
    ], figure
