"""Information storage and transfer as networks synchronise (section 3.4.2).

The thesis can be read two ways: the coupling grows through the transition, or time passes at a
strong coupling. Each estimate is over many networks at one coupling and one moment. Networks are
rings: in a full network each source is too small a part of the input for transfer to show clearly.
"""

from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure

from bbd_controller.analysis import active_storage, transfer_entropy
from bbd_controller.brains.oscillator.kuramoto import order_parameter
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.experiments.coordination.config import CoordinationConfig, Information
from bbd_controller.experiments.coordination.networks import History, gaussian, run
from bbd_controller.plotting.drawing import BLUE, GREY
from bbd_controller.reproduce import intervals
from bbd_controller.reproduce.claim import Claim, Control


class Rings(NamedTuple):
    networks: int
    oscillators: int
    reach: int  # Neighbours on either side.
    sample_period_s: float
    duration_s: float
    resolution_scale: float  # Multiplies the noise with which a rate is read.


_NARROW = Rings(1024, 10, 1, 2, 120, 1)
# Over time, the start must be incoherent: the pulls of many neighbours then cancel.
_WIDE = Rings(384, 64, 6, 0.16, 19.2, 10)
_SHARES = np.array([0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 1.5, 2.5])  # Of the coupling.
_MOMENTS = np.array([0, 1, 3, 5, 8, 11, 15, 20, 27, 36, 50, 70, 110])  # After the history.
_MIN_BITS = 0.03  # About three standard errors.


def _history(settings: Information, rings: Rings, share: float, seed: int, dt_s: float) -> History:
    seeds, identity = fresh_seeds(seed, rings.networks), np.eye(rings.oscillators)
    natural = settings.spread_radps * gaussian(seeds, rings.oscillators)
    ring = np.sum([np.roll(identity, 1 + k, axis=0) for k in range(rings.reach)], axis=0)
    couplings = share * settings.coupling_radps * (ring + ring.T)[..., None]
    history = run(natural, couplings, seeds, (rings.duration_s, rings.sample_period_s, dt_s))
    noise_radps = rings.resolution_scale * settings.resolution_radps
    read_radps = np.random.default_rng(seed).normal(history.rate_radps, noise_radps)
    return history._replace(rate_radps=read_radps)


def _measure(settings: Information, history: History, last: int) -> np.ndarray:
    """Return each network's r, storage, transfer, and transfer from another network."""
    rates = history.rate_radps[last - settings.history : last + 1]
    target, source = (rates[:, first::2].reshape(len(rates), -1) for first in (0, 1))
    bits = (
        active_storage(target, settings.history),
        transfer_entropy(source, target, settings.history),
        transfer_entropy(np.roll(source, 1, axis=1), target, settings.history),
    )
    order = np.abs(order_parameter(history.phase_rad[last].T))
    return np.array([order, *(each[-1].reshape(-1, len(order)).mean(axis=0) for each in bits)])


def _judge(how: str, measures: np.ndarray, fitted: str = "") -> Claim:
    """Judge (network, measure, coupling or time)."""
    order, storage, transfer, unrelated = measures.mean(axis=0)
    progress = (order - order[0]) / (order[-1] - order[0])
    during = (progress > 0.25) & (progress < 0.9)
    stored, flow, bias = (
        (each[0], each[during].mean() if during.any() else np.nan, each[-1])
        for each in (storage, transfer, unrelated)
    )
    change = measures[..., during].sum(axis=-1) / (during.sum() or np.nan) - measures[..., 0]
    named = {"fall": -change[:, 1], "rise": change[:, 2], "transfer after": measures[:, 2, -1]}
    return Claim.judge(
        f"{how}, storage falls while transfer rises, each by {_MIN_BITS} bits or more, and in "
        "synchrony transfer is below that",
        "section 3.4.2",
        "before, during and after: storage {:.2f}, {:.2f}, {:.2f}; ".format(*stored)
        + "transfer {:.3f}, {:.3f}, {:.3f} bits".format(*flow),
        bool(min(stored[0] - stored[1], flow[1] - flow[0]) >= _MIN_BITS > flow[2]),
        intervals.student(named, "networks", ".3f"),
        control=Control(
            f"a source in another network: a rise of {bias[1] - bias[0]:.3f} bits",
            bias[1] - bias[0] < _MIN_BITS,
        ),
        fitted=fitted,
    )


def study(config: CoordinationConfig, dt_s: float, seed: int) -> tuple[list[Claim], Figure]:
    settings = config.information
    settled = (_history(settings, _NARROW, share, seed, dt_s) for share in _SHARES)
    by_coupling = np.transpose([_measure(settings, h, len(h.phase_rad) - 1) for h in settled])
    history = _history(settings, _WIDE, 1, seed, dt_s)
    moments = _MOMENTS + settings.history
    by_time = np.transpose([_measure(settings, history, last) for last in moments])
    time_s = (moments + 1) * _WIDE.sample_period_s
    couplings_radps = _SHARES * settings.coupling_radps

    figure = Figure(figsize=(9, 6.5), layout="constrained")
    figure.suptitle("Information in the rates of oscillators in a ring")
    columns = figure.subplots(3, 2, sharex="col", sharey="row").T
    for panels, rings, x, measures, label in (
        (columns[0], _NARROW, couplings_radps, by_coupling, "coupling k (rad/s), once settled"),
        (columns[1], _WIDE, time_s, by_time, f"time (s), at k = {settings.coupling_radps:g} rad/s"),
    ):
        rows = measures.mean(axis=0)
        for axes, row in zip(panels, rows, strict=False):
            axes.plot(x, row, "o-", color=BLUE, markersize=4)
        panels[2].plot(x, rows[3], ".--", color=GREY, label="from another network")
        panels[0].set_title(f"{rings.oscillators} oscillators, {2 * rings.reach} neighbours each")
        panels[2].set_xlabel(label)
    columns[1, 2].set_xscale("log")
    columns[0, 2].legend(frameon=False)
    for axes, label in zip(columns[0], ("r", "storage (bits)", "transfer (bits)"), strict=True):
        axes.set_ylabel(label)

    def ends_s(measures: np.ndarray) -> dict[str, float]:
        order, _, transfer, _ = measures.mean(axis=0)
        coherent_s = time_s[np.argmax(order >= 0.95 * order[-1])]
        return {"transfer": time_s[transfer >= _MIN_BITS].max(initial=0), "r": coherent_s}

    flowing_s, coherent_s = ends_s(by_time).values()
    return [
        _judge("As the coupling grows through the transition", by_coupling),
        _judge("As time passes at a strong coupling", by_time, "the neighbours and the resolution"),
        Claim.judge(
            "Transfer ends much earlier than coherence comes: in under three quarters of the time",
            "section 3.4.2",
            f"last over {_MIN_BITS} bits at {flowing_s:.1f} s; "
            f"r 95% of its last at {coherent_s:.1f} s",
            bool(0 < flowing_s < 0.75 * coherent_s),
            intervals.bootstrap(ends_s, by_time, "networks", ".1f"),
        ),
    ], figure
