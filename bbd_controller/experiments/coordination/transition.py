"""The Kuramoto transition from incoherence to synchrony (section 3.4, figure 3.2)."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis import assemblies
from bbd_controller.core.drawing import BLUE, GREY, RED
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.base import Claim
from bbd_controller.experiments.coordination import networks
from bbd_controller.experiments.coordination.config import CoordinationConfig, Crowd

_TOTALS = np.array([0.5, 1, 1.3, 1.5, 1.6, 1.7, 1.8, 1.9, 2, 2.1, 2.2, 2.35, 2.5, 2.75, 3, 4])
_FITTED_ORDER = 0.4, 0.82  # Below this, a finite network's fluctuations round the transition off.
_EVERY_S = 0.25


def theory_radps(spread_radps: float) -> float:
    """Return 2 / (pi g(0)), for a Gaussian density g of frequencies."""
    return float(spread_radps * np.sqrt(8 / np.pi))


def mean_order(crowd: Crowd, dt_s: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return values of K, and r at each, averaged over networks."""
    totals_radps = _TOTALS * crowd.spread_radps
    seeds = np.repeat(fresh_seeds(seed, crowd.networks), len(_TOTALS))
    frequency_radps = crowd.spread_radps * networks.gaussian(seeds, crowd.oscillators)
    each = np.tile(totals_radps, crowd.networks)
    order = networks.crowd_order(frequency_radps, each, seeds, 100 / crowd.spread_radps, dt_s)
    return totals_radps, order.reshape(crowd.networks, -1).mean(axis=0)


def critical_coupling(totals_radps: np.ndarray, order: np.ndarray) -> float:
    """Return where r would vanish: near the transition, 1 / K is a power series in r squared."""
    fitted = (order > _FITTED_ORDER[0]) & (order < _FITTED_ORDER[1])
    if fitted.sum() < 4:
        return np.nan
    return float(1 / np.polyfit(order[fitted] ** 2, 1 / totals_radps[fitted], 2)[-1])


def study(config: CoordinationConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    totals_radps, order = mean_order(config.crowd, dt_s, seed)
    found, theory = critical_coupling(totals_radps, order), theory_radps(config.crowd.spread_radps)

    couplings, seeds = np.linspace(0, 0.5, 64), fresh_seeds(seed, 1).repeat(64)
    natural = 3 + networks.gaussian(seeds, networks.SMALL)
    history = networks.run(natural, couplings[None, None], seeds, (300, _EVERY_S, dt_s))
    late = slice(len(history.phase_rad) // 3, None)
    largest = np.array(
        [
            max((len(a.members) for a in assemblies(p, _EVERY_S, 100, locking=0.8)), default=1)
            for p in np.moveaxis(history.phase_rad[late], -1, 0)
        ]
    )
    quarters = largest.reshape(4, -1).mean(axis=1)

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    figure.suptitle("The Kuramoto transition (compare figure 3.2)")
    crowd, rates, sizes = figure.subplots(1, 3)
    crowd.plot(totals_radps, order, "o-", color=BLUE, markersize=4)
    crowd.axvline(theory, color=GREY, label="$K_c$ in theory")
    crowd.axvline(found, color=RED, linestyle="--", label="measured")
    crowd.set(title=f"{config.crowd.oscillators:,} oscillators", ylabel="order parameter r")
    crowd.set_xlabel("K = N k (rad/s)")
    crowd.legend(frameon=False, loc="lower right")
    rates.plot(couplings, history.rate_radps[late].mean(axis=0).T, color=BLUE, linewidth=1)
    sizes.plot(couplings, largest, ".", color=BLUE)
    for axes, label in (rates, "mean frequencies (rad/s)"), (sizes, "largest assembly"):
        axes.set(title=f"{networks.SMALL} oscillators", xlabel="k (rad/s)", ylabel=label)
    return [
        Claim.judge(
            "Synchrony sets in at the critical coupling, within 5%: r is under 0.1 well below it "
            "and over 0.9 well above",
            f"closed form, {theory:.3f} rad/s",
            f"{found:.3f} rad/s, {found / theory - 1:+.1%}; r {order[0]:.2f} to {order[-1]:.2f}",
            bool(abs(found / theory - 1) <= 0.05 and order[0] < 0.1 and order[-1] > 0.9),
        ),
        Claim.judge(
            "As the coupling grows, a cluster recruits more of 10 oscillators, and at last all",
            "figure 3.2",
            "largest assembly " + ", ".join(f"{size:.1f}" for size in quarters) + " by quarters",
            bool((np.diff(quarters) >= 0).all() and largest[0] < largest[-1] == networks.SMALL),
        ),
    ], figure
