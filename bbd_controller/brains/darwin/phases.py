"""The phases of a network's units, and the pathways that carry them."""

from collections.abc import Collection

import numpy as np

from bbd_controller.brains.darwin.anatomy import Anatomy
from bbd_controller.brains.darwin.phase_cycle import BINS, RECEIVER, choose_phases
from bbd_controller.core.seeds import random_bits
from bbd_controller.kernels.compiler import compiled
from bbd_controller.kernels.memory import aligned


def tuning_curves(sharpness: float) -> np.ndarray:
    """Return T as (source's phase, bin). Rounding hides how libm's last digit varies by CPU."""
    lead_rad = np.subtract.outer(np.arange(BINS), np.arange(BINS)) * (2 * np.pi / BINS)
    return np.asarray((((1 + np.cos(lead_rad)) / 2) ** sharpness).round(5), np.float32)


class Phases:
    def __init__(
        self, anatomy: Anatomy, areas: np.ndarray, pathways: np.ndarray, *arrays: np.ndarray
    ) -> None:
        """`arrays` are the network's: rates, drive, sources, and three tables of weights."""
        names, projections = list(anatomy.areas), [path.projection for path in anatomy.pathways()]
        own = np.flatnonzero([each.coupling != "rate" for each in projections])
        keys = 2 * pathways["target"] + [each.coupling == "voltage" for each in projections]
        own = own[np.argsort(keys[own], kind="stable")]
        self._pathways = pathways[own]
        self._is_reentrant = np.array([projections[index].reentrant for index in own])
        self._receivers = np.zeros(len(anatomy.phased), RECEIVER)
        self.all_bins = aligned(len(arrays[0]), dtype=np.uint8)
        self.bins = {}
        for row, name in enumerate(anatomy.phased):
            index, area = names.index(name), anatomy.areas[name]
            run = np.searchsorted(keys[own], 2 * index + np.arange(3))
            self._receivers[row] = (index, *run, False, area.jitter)
            first = areas["first"][index]
            self.bins[name] = self.all_bins[first : first + area.units].reshape(area.shape)
        self.clock = np.zeros(1, np.uint64)  # The only state of the random draws.
        curves = aligned(BINS * BINS)
        curves[:] = tuning_curves(anatomy.sharpness).ravel()
        scratch = aligned(len(self.all_bins), dtype=np.uint8), aligned(BINS)
        network = self._receivers, areas, self._pathways, *arrays
        self._arguments = *network, curves, self.all_bins, *scratch, self.clock
        self._choose = compiled(choose_phases, *self._arguments, True)

    def reset(self, seed: int) -> None:
        self.all_bins[:], self.clock[:] = 0, random_bits(seed, "phases", 1)[0]

    def step(self, is_learning: bool) -> None:
        self._choose(*self._arguments, is_learning)

    def tune(self, has_reentry: bool, scrambled: Collection[str]) -> None:
        self._pathways["is_cut"] = self._is_reentrant & (not has_reentry)
        self._receivers["is_scrambled"] = [name in scrambled for name in self.bins]

    def radians(self, name: str) -> np.ndarray:
        """Return an area's phases, from -pi to pi. A silent unit's phase is meaningless."""
        return np.asarray(self.bins[name] * np.float32(2 * np.pi / BINS) - np.float32(np.pi))
