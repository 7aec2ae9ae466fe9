"""The Darwin brain family. A step is one network cycle, whatever the length of a tick."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bbd_controller.brains.darwin import cycle, subject
from bbd_controller.brains.darwin.network import Network
from bbd_controller.brains.darwin.wiring import generate_synapses
from bbd_controller.brains.description_errors import Listing, names_in, require
from bbd_controller.brains.family import Family
from bbd_controller.brains.snapshots import check_snapshot, copies, restore_arrays
from bbd_controller.core.brain import Control, Learner, Plot, Restorable, Signals
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings, setting
from bbd_controller.kernels.compiler import compiled


class Tuning(Settings):
    lesion: Listing = setting(
        "Areas to silence, with commas between them; empty or `none` for none.",
        default="none",
        label="Lesion areas",
    )
    learning: bool = setting("Whether weights change.", default=True)


class PhaseTuning(Tuning):
    reentry: bool = setting(
        "Whether reentrant projections work.", default=True, label="Reentrant connections"
    )
    scramble: Listing = setting(
        "Areas that get each projection's phases turned at random.",
        default="none",
        label="Scramble the phases of",
    )


def _map_plot(area: str, has_phases: bool) -> Plot:
    rates = Plot(f"{area}_rates", area, kind="map", span=(0, 1), part=area)
    phases = rates._replace(probe=f"{area}_phases", kind="phase_map", brightness=rates.probe)
    return phases if has_phases else rates


class DarwinBrain(Family, Learner, Restorable):
    network: Network

    @classmethod
    def tuning_for(cls, file: BrainFile) -> type[Settings]:
        return PhaseTuning if subject.anatomy_of(file).phased else Tuning

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        super().__init__(file, dt_s)
        self.anatomy = anatomy = subject.anatomy_of(file)
        self.inputs, self.outputs = anatomy.input_channels, anatomy.output_channels
        self.parts = tuple(anatomy.areas)
        means = {name: out for name, out in anatomy.outputs.items() if out.read == "mean"}
        read = {area: name for name, out in means.items() for area in out.areas}
        self.plots = (
            *(_map_plot(area, area in anatomy.phased) for area in anatomy.areas),
            *(
                Plot(f"{area}_mean", f"{name} ({area})", span=(0, 1), part=area)
                for area, name in read.items()
            ),
        )
        self._seed = 0
        saved = subject.saved_network(file, anatomy)
        self._is_saved = saved is not None
        self._set_network(saved or Network(anatomy, generate_synapses(anatomy, self._seed)))
        examples = np.zeros((1, 1), np.float32), np.zeros(3, np.float32)
        self._vector_sum = compiled(cycle.vector_sum, *examples)

    def _set_network(self, network: Network) -> None:
        self.network, self._learned_at_reset = network, network.learned.copy()
        self._vector_sums: list[tuple[np.ndarray, np.ndarray]] = []
        self._reads = [
            (channel.name, channel.shape, [self._source(area, out.read) for area in out.areas])
            for channel, out in zip(self.outputs, self.anatomy.outputs.values(), strict=True)
        ]
        self.tune({})

    def _rewire(self, seed: int) -> None:
        if seed != self._seed and not self._is_saved:
            self._seed = seed
            self._set_network(Network(self.anatomy, generate_synapses(self.anatomy, seed)))

    def reset(self, seed: int) -> None:
        """Generate this seed's wiring. A saved subject returns to its saved weights instead."""
        self._rewire(seed)
        self.network.all_rates[:] = 0
        self.network.learned[:] = self._learned_at_reset
        if self.network.phases:
            self.network.phases.reset(seed)

    def step(self, inputs: Signals) -> Signals:
        rates = self.network.rates
        for channel, names in self.anatomy.inputs.items():
            stacked = np.asarray(inputs[channel]).reshape(len(names), *rates[names[0]].shape)
            for index, name in enumerate(names):
                rates[name][...] = stacked[index]
        self.network.step()
        for sums in self._vector_sums:
            self._vector_sum(*sums)
        return {name: np.array(parts).reshape(shape) for name, shape, parts in self._reads}

    def _source(self, area: str, how: str) -> np.ndarray:
        """Return the array that holds a part of an output after each step."""
        if how == "vector":
            self._vector_sums.append((self.network.rates[area], np.empty(3, np.float32)))
            return self._vector_sums[-1][1]
        return (self.network.means if how == "mean" else self.network.rates)[area]

    def _apply_tuning(self, tuning: Tuning) -> None:
        for name in names_in(tuning.lesion):
            require("area", name, self.anatomy.areas, "tuning.lesion")
        if isinstance(tuning, PhaseTuning) and (phases := self.network.phases):
            for name in names_in(tuning.scramble):
                require("phased area", name, phases.bins, "tuning.scramble")
            phases.tune(tuning.reentry, names_in(tuning.scramble))
        self.network.lesion(names_in(tuning.lesion))
        self.network.is_learning = tuning.learning

    def control(self, key: str) -> Control:
        if key == "scramble":
            return Control(tuple(filter(self.anatomy.phased.__contains__, self.parts)), True)
        return super().control(key)

    def _state(self) -> dict[str, np.ndarray]:
        seed = np.array([self._seed], np.uint64)  # It determines the wiring.
        state = {"seed": seed, "rates": self.network.all_rates, "weights": self.network.learned}
        if phases := self.network.phases:
            state |= {"phases": phases.all_bins, "clock": phases.clock}
        return state

    def snapshot(self) -> Signals:
        return copies(self._state())

    def contiguous_state(self) -> Iterable[np.ndarray]:
        return self._state().values()

    def restore(self, snapshot: Signals) -> None:
        check_snapshot(self._state(), snapshot)  # Before the wiring is replaced.
        self._rewire(snapshot["seed"].item())
        restore_arrays(self._state(), snapshot)

    def probes(self) -> Signals:
        rates, phases = self.network.rates, self.network.phases
        probes = {f"{name}_mean": np.array([area.mean()]) for name, area in rates.items()}
        probes |= {f"{name}_rates": area.copy() for name, area in rates.items()}
        if phases:
            probes |= {f"{name}_phases": phases.radians(name) for name in phases.bins}
        return probes

    @property
    def is_naive(self) -> bool:
        """A network with no plastic synapses has nothing to learn, and is not naive."""
        network = self.network
        return bool(network.plastic_pathways) and all(
            np.array_equal(network.weights(name), network.synapses[name].weights)
            for name in network.plastic_pathways
        )

    def to_file(self, origin: dict[str, Any] | None = None) -> BrainFile:
        """Return the subject with its current weights. Tuning is not saved."""
        return subject.saved_file(self.network, origin)
