"""A network's rates and synapses, laid out for `cycle`: the last axis is LANES units."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np

from bbd_controller.brains.darwin import cycle
from bbd_controller.brains.darwin.anatomy import Anatomy, Rule
from bbd_controller.brains.darwin.phases import Phases
from bbd_controller.brains.darwin.wiring import Synapses
from bbd_controller.kernels.compiler import compiled
from bbd_controller.kernels.memory import aligned
from bbd_controller.kernels.vectors import LANES


class _Table:
    """Builds a flat array by appending parts."""

    def __init__(self, dtype: Any) -> None:
        self._parts, self._size = [np.zeros(0, dtype)], 0

    def add(self, part: np.ndarray) -> int:
        """Append a part, and return its offset."""
        self._parts.append(part.ravel().astype(self._parts[0].dtype))
        self._size += part.size
        return self._size - part.size

    def joined(self) -> np.ndarray:
        return np.concatenate(self._parts, out=aligned(self._size, dtype=self._parts[0].dtype))


def _grouped(rows: np.ndarray, spare: int = 0) -> np.ndarray:
    """From (unit, synapse) to (group, synapse, lane)."""
    padded = np.pad(rows, ((0, -len(rows) % LANES), (0, 0)), constant_values=spare)
    return padded.reshape(-1, LANES, rows.shape[1]).transpose(0, 2, 1)


def _first_sources(sources: np.ndarray, absent: int) -> np.ndarray | None:
    """Return lane 0's source for each (group, synapse), if the other lanes' follow on from it."""
    shifted = np.where(sources == absent, -LANES, sources - np.arange(LANES, dtype=np.int32))
    first: np.ndarray = shifted.max(axis=2)
    return first if ((shifted == first[..., None]) | (sources == absent)).all() else None


def _rule_fields(rule: Rule) -> dict[str, float]:
    low, high = rule.thresholds
    return {"low": low, "high": high, **rule.model_dump(exclude={"thresholds", "gate"})}


class Network:
    def __init__(self, anatomy: Anatomy, synapses: Mapping[str, Synapses]) -> None:
        self.anatomy, self.synapses = anatomy, synapses
        self._index = {name: index for index, name in enumerate(anatomy.areas)}
        self._areas = np.zeros(len(anatomy.areas), cycle.AREA)
        self._pathways = np.zeros(len(synapses), cycle.PATHWAY)
        self._learned_at: dict[str, int] = {}
        self.is_learning = True
        self.all_rates = aligned(self._lay_out_areas())
        self.rates = {
            name: self.all_rates[first : first + area.units].reshape(area.shape)
            for (name, area), first in zip(anatomy.areas.items(), self._areas["first"], strict=True)
        }
        self.means = {name: self._areas["mean"][at : at + 1] for name, at in self._index.items()}
        starts, sources, fixed, initial_weights = self._lay_out_pathways()
        self.learned = aligned(len(initial_weights))
        self.learned[:] = initial_weights
        drive = aligned(len(self.all_rates))
        state, tables = (self.all_rates, drive), (sources, fixed, self.learned, initial_weights)
        by_rate = np.flatnonzero([p.projection.coupling == "rate" for p in anatomy.pathways()])
        self._arguments = self._areas, self._pathways[by_rate], *state, starts, *tables
        self._cycle = compiled(cycle.cycle, *self._arguments, True, cycle.WHOLE)
        self.phases: Phases | None = None
        if anatomy.phased:
            self.phases = Phases(anatomy, self._areas, self._pathways, *state, *tables)

    def _lay_out_areas(self) -> int:
        """Pad each area with silent units, for absent synapses and for loads across its edge."""
        input_areas = {name for names in self.anatomy.inputs.values() for name in names}
        first = LANES
        for index, (name, area) in enumerate(self.anatomy.areas.items()):
            constants = area.gain, area.persistence, area.threshold
            self._areas[index] = (first, area.units, name in input_areas, False, *constants, 0)
            first += (area.units // LANES + 2) * LANES
        return first

    def _lay_out_pathways(self) -> list[np.ndarray]:
        tables = starts, sources, fixed, plastic = [_Table(t) for t in ("i4", "u2", "f4", "f4")]
        pairs = zip(self.anatomy.pathways(), self.synapses.items(), strict=True)
        for index, (pathway, (name, synapses)) in enumerate(pairs):
            absent = self.anatomy.areas[pathway.source].units
            chosen, weights = _grouped(synapses.sources, absent), _grouped(synapses.weights)
            fields: dict[str, Any] = {"fan_in": chosen.shape[1]}
            fields |= {"source": self._index[pathway.source], "target": self._index[pathway.target]}
            by_rate = pathway.projection.coupling == "rate"
            if rule := self.anatomy.rules.get(pathway.projection.rule):
                at = self._learned_at[name] = plastic.add(weights)
                fields |= {"kind": cycle.PLASTIC, "gate": self._index.get(rule.gate, -1)}
                fields |= {"sources_at": sources.add(chosen), "weights_at": at}
                fields |= _rule_fields(rule)
            elif by_rate and (first := _first_sources(chosen, absent)) is not None:
                # Groups with equal weights, as a kernel gives, share one copy that stays in cache.
                copies = {group.tobytes(): group for group in weights}
                places = {key: fixed.add(group) for key, group in copies.items()}
                rows = np.column_stack([[places[group.tobytes()] for group in weights], first])
                fields |= {"kind": cycle.SHIFTED, "sources_at": starts.add(rows)}
            else:
                fields |= {"kind": cycle.SCATTERED, "sources_at": sources.add(chosen)}
                fields["weights_at"] = fixed.add(weights)
            for field, value in fields.items():
                self._pathways[field][index] = value
        return [table.joined() for table in tables]

    def step(self) -> None:
        """Run one cycle, with the rates that have been written to the input areas."""
        if self.phases is None:
            self._cycle(*self._arguments, self.is_learning, cycle.WHOLE)
        else:
            self._cycle(*self._arguments, self.is_learning, cycle.SUMMING)
            self.phases.step(self.is_learning)
            self._cycle(*self._arguments, self.is_learning, cycle.FIRING)

    def lesion(self, names: Collection[str]) -> None:
        """Silence these areas from the next cycle on, and no others."""
        self._areas["is_lesioned"] = [name in names for name in self._index]

    @property
    def plastic_pathways(self) -> list[str]:
        return list(self._learned_at)

    def _learned_groups(self, name: str) -> np.ndarray:
        units, fan_in = self.synapses[name].weights.shape
        size = -(-units // LANES) * LANES * fan_in
        return self.learned[self._learned_at[name] :][:size].reshape(-1, fan_in, LANES)

    def weights(self, name: str) -> np.ndarray:
        """Return a copy of a pathway's current weights, as (target unit, synapse)."""
        first = self.synapses[name].weights
        if name not in self._learned_at:
            return first.copy()
        by_unit = self._learned_groups(name).transpose(0, 2, 1).copy()
        return by_unit.reshape(-1, first.shape[1])[: len(first)]

    def set_weights(self, name: str, weights: np.ndarray) -> None:
        self._learned_groups(name)[...] = _grouped(weights)

    def count_synapses(self) -> int:
        pairs = zip(self.anatomy.pathways(), self.synapses.values(), strict=True)
        areas = self.anatomy.areas
        return sum(int((each.sources < areas[path.source].units).sum()) for path, each in pairs)
