"""The Kuramoto transition from incoherence to synchrony (section 3.4, figure 3.2)."""

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis import assemblies
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.coordination import networks
from bbd_controller.experiments.coordination.config import CoordinationConfig, Crowd
from bbd_controller.plotting.drawing import BLUE, GREY, RED
from bbd_controller.reproduce import intervals, prevalence
from bbd_controller.reproduce.claim import Claim, Control

_TOTALS = np.array([0.5, 1, 1.3, 1.5, 1.6, 1.7, 1.8, 1.9, 2, 2.1, 2.2, 2.35, 2.5, 2.75, 3, 4])
_FITTED_ORDER = 0.4, 0.82  # Below this, a finite network's fluctuations round the transition off.
_SAMPLE_PERIOD_S = 0.25
_COUPLINGS, _LATE = np.linspace(0, 0.5, 64), slice(400, None)
_SMALL_NETWORKS = 8  # The first is shown.


def theory_radps(spread_radps: float) -> float:
    """Return 2 / (pi g(0)), for a Gaussian density g of frequencies."""
    return float(spread_radps * np.sqrt(8 / np.pi))


def orders(crowd: Crowd, dt_s: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return values of K, and r as (network, K)."""
    totals_radps = _TOTALS * crowd.spread_radps
    seeds = np.repeat(fresh_seeds(seed, crowd.networks), len(_TOTALS))
    frequency_radps = crowd.spread_radps * networks.stratified_gaussian(seeds, crowd.oscillators)
    each = np.tile(totals_radps, crowd.networks)
    order = networks.mean_field_order(frequency_radps, each, seeds, 100 / crowd.spread_radps, dt_s)
    return totals_radps, order.reshape(crowd.networks, -1)


def critical_coupling(totals_radps: np.ndarray, order: np.ndarray) -> float:
    """Return where r would vanish: near the transition, 1 / K is a power series in r squared."""
    fitted = (order > _FITTED_ORDER[0]) & (order < _FITTED_ORDER[1])
    if fitted.sum() < 4:
        return np.nan
    return float(1 / np.polyfit(order[fitted] ** 2, 1 / totals_radps[fitted], 2)[-1])


def _recruitment(seed: int, dt_s: float) -> tuple[np.ndarray, np.ndarray]:
    """Return a small network's mean frequencies and its largest assembly, at each coupling."""
    seeds = np.full(len(_COUPLINGS), seed, np.uint64)
    natural = 3 + networks.gaussian(seeds, networks.OSCILLATORS)
    history = networks.run(natural, _COUPLINGS[None, None], seeds, (300, _SAMPLE_PERIOD_S, dt_s))
    largest = [
        max((len(a.members) for a in assemblies(p, _SAMPLE_PERIOD_S, 100, locking=0.8)), default=1)
        for p in np.moveaxis(history.phase_rad[_LATE], -1, 0)
    ]
    return history.rate_radps[_LATE].mean(axis=0), np.array(largest)


def _quarters(largest: np.ndarray) -> np.ndarray:
    return np.asarray(largest.reshape(4, -1).mean(axis=1))


def _recruits(largest: np.ndarray) -> bool:
    grows = (np.diff(_quarters(largest)) >= 0).all()
    return bool(grows and largest[0] < largest[-1] == networks.OSCILLATORS)


def study(config: CoordinationConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    totals_radps, by_network = orders(config.crowd, dt_s, seed)

    def estimate(some: np.ndarray) -> float:
        return critical_coupling(totals_radps, some.mean(axis=0))

    order = by_network.mean(axis=0)
    found, theory = estimate(by_network), theory_radps(config.crowd.spread_radps)
    small = [_recruitment(each, dt_s) for each in fresh_seeds(seed, _SMALL_NETWORKS).tolist()]
    (rate_radps, largest), recruit = small[0], [_recruits(each) for _, each in small]

    figure = Figure(figsize=(11, 3.8), layout="constrained")
    figure.suptitle("The Kuramoto transition (compare figure 3.2)")
    crowd, rates, sizes = figure.subplots(1, 3)
    crowd.plot(totals_radps, order, "o-", color=BLUE, markersize=4)
    crowd.axvline(theory, color=GREY, label="$K_c$ in theory")
    crowd.axvline(found, color=RED, linestyle="--", label="measured")
    crowd.set(title=f"{config.crowd.oscillators:,} oscillators", ylabel="order parameter r")
    crowd.set_xlabel("K = N k (rad/s)")
    crowd.legend(frameon=False, loc="lower right")
    rates.plot(_COUPLINGS, rate_radps.T, color=BLUE, linewidth=1)
    sizes.plot(_COUPLINGS, largest, ".", color=BLUE)
    for axes, label in (rates, "mean frequencies (rad/s)"), (sizes, "largest assembly"):
        axes.set(title=f"{networks.OSCILLATORS} oscillators", xlabel="k (rad/s)", ylabel=label)
    return [
        Claim.judge(
            "Synchrony sets in at the critical coupling, within 5%; r is over 0.9 well above it",
            f"closed form, {theory:.3f} rad/s",
            f"{found:.3f} rad/s, {found / theory - 1:+.1%}; r reaches {order[-1]:.2f}",
            abs(found / theory - 1) <= 0.05 and order[-1] > 0.9,
            intervals.bootstrap(estimate, by_network, "networks", ".3f"),
            control=Control(f"a third of that coupling: r is {order[0]:.2f}", order[0] < 0.1),
        ),
        Claim.judge(
            "As the coupling grows, a cluster recruits more of 10 oscillators, and at last all",
            "figure 3.2",
            f"{prevalence.count(recruit)} networks; in the first, the largest assembly is "
            f"{', '.join(f'{size:.1f}' for size in _quarters(largest))} by quarters",
            prevalence.recurs(recruit),
            intervals.wilson(recruit, "networks"),
        ),
    ], figure
