"""Measures the phase differences of units in V2 and V4, by the shape that drives them."""

import numpy as np

from bbd_controller.brains.darwin.network import Network
from bbd_controller.brains.darwin.phase_cycle import BINS
from bbd_controller.experiments.darwin8.task import Darwin8Task
from bbd_controller.sim.cards import seen_from

FEATURES = "red", "green", "0", "45", "90", "135"
GAPS_DEG = np.arange(BINS // 2 + 1) * 360 / BINS
_GAP = BINS // 2 - abs(np.subtract.outer(np.arange(BINS), np.arange(BINS)) % BINS - BINS // 2)


def maps(*stages: str) -> list[str]:
    return [f"{stage}_{feature}" for stage in stages for feature in FEATURES]


PHASE_MAPS = maps("V2", "V4")


def midline(task: Darwin8Task, half_width: float) -> float:
    """Return where the image is midway between a pair, from 0 at its left to 1 at its right."""
    ahead_m, left_m, _ = seen_from(task.camera, np.array([c.centre_m for c in task.cards])).T
    return float(1 - np.mean(left_m / ahead_m) / half_width) / 2


def count_pairs(network: Network, middle: float) -> np.ndarray:
    """Count pairs of firing units by their gap in phase: [on one side of `middle`, on either].

    A pair is a unit for a colour and one for an edge. Units of one feature agree without reentry.
    """
    assert network.phases
    counts = np.zeros((2, 2 * BINS), int)
    for name in PHASE_MAPS:
        rates, bins = network.rates[name], network.phases.bins[name]
        is_right = np.arange(rates.shape[1]) + 0.5 > middle * rates.shape[1]
        is_edge = name[-1].isdigit()
        counts[int(is_edge)] += np.bincount((bins + BINS * is_right)[rates > 0], minlength=2 * BINS)
    pairs = np.outer(*counts)
    (left, across), (back, right) = pairs.reshape(2, BINS, 2, BINS).transpose(0, 2, 1, 3)
    return np.array([np.bincount(_GAP.ravel(), n.ravel()) for n in (left + right, across + back)])


def mean_gap_deg(counts: np.ndarray) -> np.ndarray:
    return np.asarray((counts * GAPS_DEG).sum(axis=-1) / np.maximum(counts.sum(axis=-1), 1))
