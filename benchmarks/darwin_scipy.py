"""A Darwin network's cycle in scipy.sparse, as its own users would write it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from bbd_controller.brains.darwin.anatomy import Rule
from bbd_controller.brains.darwin.network import Network
from bbd_controller.brains.darwin.phase_cycle import BINS
from bbd_controller.brains.darwin.phases import tuning_curves

Rates = Mapping[str, np.ndarray]  # By area.


def matrices(network: Network) -> list[tuple[Any, sparse.csr_matrix]]:
    """Return each pathway with its first weights, as (target unit, source unit)."""
    anatomy, found = network.anatomy, []
    for pathway, synapses in zip(anatomy.pathways(), network.synapses.values(), strict=True):
        shape = anatomy.areas[pathway.target].units, anatomy.areas[pathway.source].units
        rows, places = np.nonzero(synapses.sources < shape[1])
        entries = synapses.weights[rows, places], (rows, synapses.sources[rows, places])
        found.append((pathway, sparse.csr_matrix(entries, shape, np.float32)))
    return found


class Scipy:
    """One matrix for all fixed synapses and one for each rule's, in float32."""

    def __init__(self, network: Network) -> None:
        self._anatomy = anatomy = network.anatomy
        sizes = [area.units for area in anatomy.areas.values()]
        self._firsts = dict(zip(anatomy.areas, np.cumsum([0, *sizes]), strict=False))
        self._all = np.zeros(sum(sizes), np.float32)
        self.rates = {n: self._all[at:][: anatomy.areas[n].units] for n, at in self._firsts.items()}
        self._gain, self._persistence, self._threshold = (
            np.repeat([getattr(area, key) for area in anatomy.areas.values()], sizes).astype("f4")
            for key in ("gain", "persistence", "threshold")
        )
        by_rule: dict[str, list[Any]] = {}
        for pathway, matrix in matrices(network):
            if pathway.projection.coupling != "rate":
                continue
            coo, firsts = matrix.tocoo(), self._firsts
            part = coo.data, coo.row + firsts[pathway.target], coo.col + firsts[pathway.source]
            by_rule.setdefault(pathway.projection.rule, []).append(part)
        whole = {}
        for name, parts in by_rule.items():
            data, rows, columns = map(np.concatenate, zip(*parts, strict=True))
            whole[name] = sparse.csr_matrix((data, (rows, columns)), (len(self._all),) * 2)
        self._fixed, self._plastic = whole.pop(""), []
        for name, matrix in whole.items():
            counts, rule = np.diff(matrix.indptr), anatomy.rules[name]
            targets = np.flatnonzero(counts)
            pull, sources = matrix.data * np.float32(rule.decay), matrix.indices.astype(np.intp)
            self._plastic.append((rule, matrix, targets, counts[targets], sources, pull))

    def step(self, inputs: Rates) -> None:
        for name, values in inputs.items():
            self.rates[name][:] = values
        rates = self._all
        drive = self._fixed @ rates
        for rule, matrix, targets, counts, sources, pull in self._plastic:
            drive += matrix @ rates
            change = _bcm(rates[targets], rule) * np.float32(rule.rate)
            change *= self.rates[rule.gate].mean() if rule.gate else 1
            kept = 1 - np.float32(rule.decay) - np.maximum(change, 0) * np.float32(rule.competition)
            matrix.data *= np.repeat(kept, counts)
            matrix.data += np.repeat(change, counts) * rates.take(sources) + pull
            np.clip(matrix.data, 0, rule.max_weight, out=matrix.data)
        self._add_phases(drive)
        fired = np.tanh(self._gain * (drive + self._persistence * rates))
        np.multiply(fired, fired >= self._threshold, out=rates)

    def _add_phases(self, drive: np.ndarray) -> None:
        """Darwin VII has none."""

    def read(self, area: str) -> np.ndarray:
        return self.rates[area]

    def learned(self) -> float:
        return sum(float(matrix.data.sum(dtype=float)) for _, matrix, *_ in self._plastic)


def _bcm(rate: np.ndarray, rule: Rule) -> np.ndarray:
    low, high = rule.thresholds
    trough = np.minimum(np.maximum(low - rate, rate - high), 0) * np.float32(rule.depression)
    return trough + np.tanh(6 * np.maximum(rate - high, 0)) * np.float32(rule.potentiation / 6)


class PhasedScipy(Scipy):
    """A unit sends a row of 32 bins. Only the columns of firing units are multiplied."""

    def __init__(self, network: Network) -> None:
        super().__init__(network)
        anatomy, self._random = network.anatomy, np.random.default_rng(0)
        self._curves, self.bins = tuning_curves(anatomy.sharpness), np.zeros(len(self._all), int)
        sizes = [anatomy.areas[name].units for name in anatomy.phased]
        self._rows = dict(zip(anatomy.phased, np.cumsum([0, *sizes]), strict=False))
        self.phased = np.concatenate([self._units(name) for name in anatomy.phased])
        self._jitter = np.repeat([anatomy.areas[n].jitter for n in anatomy.phased], sizes)
        self.forced: np.ndarray | None = None  # Phases to take in place of drawn ones.
        self.allowed = 1.0  # The share of those that it could have drawn.
        parts: dict[str, list[Any]] = {"phase": [], "voltage": []}
        self._learning = []
        for (source, target, projection), matrix in matrices(network):
            if projection.coupling != "rate" and projection.rule:
                assert projection.coupling == "phase"
                rule = anatomy.rules[projection.rule]
                self._learning.append((rule, source, target, matrix.toarray(), matrix.toarray()))
            elif projection.coupling != "rate":
                coo = matrix.tocoo()
                part = coo.data, coo.row + self._rows[target], coo.col + self._firsts[source]
                parts[projection.coupling].append(part)
        self._by_phase, self._by_voltage = (
            sparse.csc_matrix((data, (rows, columns)), (len(self.phased), len(self._all)))
            for data, rows, columns in (
                map(np.concatenate, zip(*each, strict=True)) for each in parts.values()
            )
        )

    def _units(self, area: str) -> np.ndarray:
        return np.asarray(self._firsts[area] + np.arange(self._anatomy.areas[area].units))

    def _add_phases(self, drive: np.ndarray) -> None:
        rates, bins = self._all, self.bins
        firing = self.phased[rates[self.phased] > 0]
        sent = rates[firing, None] * self._curves[bins[firing]]
        post = self._by_phase[:, firing] @ sent
        for rule, source, target, weights, first in self._learning:
            before, after = self._units(source), self._units(target)
            felt = rates[before, None] * self._curves[bins[before]]
            post[self._rows[target] :][: len(after)] += weights @ felt
            change = _bcm(rates[after], rule)[:, None] * rule.rate * self.rates[rule.gate].mean()
            cost = np.maximum(change, 0) * rule.competition * weights
            weights += rule.decay * (first - weights) + change * felt.T[bins[after]] - cost
            np.clip(weights, 0, rule.max_weight, out=weights)
        driven = np.flatnonzero((post @ np.ones(BINS, np.float32) != 0) | (drive[self.phased] > 0))
        units = self.phased[driven]
        post = post[driven] + drive[units, None]
        post += np.maximum(post, 0) * (self._by_voltage[:, firing] @ sent)[driven]
        best, rows = post.max(axis=1), np.arange(len(units))
        is_near = post >= (best - np.abs(best) * self._jitter[driven])[:, None]
        chosen = (is_near * self._random.random(post.shape, np.float32)).argmax(axis=1)
        if self.forced is not None:
            chosen = self.forced[driven]
            self.allowed = is_near[rows, chosen][best > 0].mean() if (best > 0).any() else 1.0
        bins[units], drive[units] = chosen, np.where(best > 0, post[rows, chosen], best)

    def learned(self) -> float:
        return super().learned() + sum(float(each[3].sum(dtype=float)) for each in self._learning)
