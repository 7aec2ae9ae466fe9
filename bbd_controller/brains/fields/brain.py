"""The neural field brain family. A tick is a whole number of Euler steps."""

import math

import numpy as np

from bbd_controller.brains.description_errors import Listing, names_in, require, within
from bbd_controller.brains.family import Family
from bbd_controller.brains.fields.architecture import MAX_TICK_TERMS
from bbd_controller.brains.fields.architecture_file import architecture_of
from bbd_controller.brains.fields.network import Network
from bbd_controller.brains.snapshots import restore_arrays
from bbd_controller.core.brain import Plot, Restorable, Signals
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings, setting


class Tuning(Settings):
    lesion: Listing = setting(
        "Fields to silence, with commas between them; empty or `none` for none.",
        default="none",
        label="Lesion fields",
    )
    noise_scale: float = setting(
        "Multiplies every field's noise.", 0, 100, default=1.0, label="Noise (factor)"
    )

    @property
    def lesioned(self) -> list[str]:
        return names_in(self.lesion)


class FieldBrain(Family, Restorable):
    tuning_type = Tuning

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        super().__init__(file, dt_s)
        spec = architecture_of(file)
        self.inputs, self.outputs = spec.input_channels, spec.output_channels
        self._steps = max(1, math.ceil(round(1000 * dt_s / spec.step_ms, 6)))
        self.network = Network(spec, 1000 * dt_s / self._steps)
        tick = f"a tick of {self._steps:,} steps of step_ms"
        within(self._steps * self.network.terms, MAX_TICK_TERMS, tick, "terms to add up")
        self.plots = tuple(
            Plot(
                f"{name}_u",
                field.shown,
                kind="map" if field.over else "trace",
                part=name,
                axes=field.over,
            )
            for name in spec.fields
            if (field := spec.field(name)).shown
        )
        self.parts = tuple(spec.fields)

    def reset(self, seed: int) -> None:
        self.network.reset(seed)

    def step(self, inputs: Signals) -> Signals:
        rates = self.network.rates
        for channel in self.inputs:
            rates[channel.name][...] = np.asarray(inputs[channel.name]).reshape(channel.shape)
        self.network.step(self._steps)
        return {channel.name: rates[channel.name].copy() for channel in self.outputs}

    def _apply_tuning(self, tuning: Tuning) -> None:
        for name in tuning.lesioned:
            require("field", name, self.network.u, "tuning.lesion")
        self.network.set_tuning(tuning.lesioned, tuning.noise_scale)

    def snapshot(self) -> Signals:
        return {"state": self.network.state.view("u4").copy()}  # It includes generator states.

    def restore(self, snapshot: Signals) -> None:
        restore_arrays({"state": self.network.state.view("u4")}, snapshot)
        self.network.refresh()

    def probes(self) -> Signals:
        """The activation of each field that is `shown`. All are in `network.u`."""
        return {p.probe: self.network.u[p.probe.removesuffix("_u")].copy() for p in self.plots}
