"""A CTRNN as a live brain: a population of one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.tuning import AS_EVOLVED, tuned
from bbd_controller.brains.snapshots import copies, restore_arrays
from bbd_controller.core.brain import (
    Channel,
    Plot,
    Probed,
    Restorable,
    Signals,
    Tunable,
    count_numbers,
    split_channels,
)
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.config import changed, flatten
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.population import Population

_LARGEST = 1e12  # Products of two parameters, and sums of those, then fit float32.


def brain_file(
    parameters: network.Parameters,
    inputs: tuple[Channel, ...],
    outputs: tuple[Channel, ...],
    origin: dict[str, Any],
) -> BrainFile:
    """Return the file of a population's first agent."""
    header = Header(family="ctrnn", inputs=inputs, outputs=outputs, origin=origin)
    return BrainFile(header, {name: value[..., 0] for name, value in parameters.items()})


def checked_parameters(file: BrainFile, dt_s: float) -> dict[str, np.ndarray]:
    """Return a file's parameters as those of a population of one."""
    file.require_family("ctrnn")
    sizes = count_numbers(file.header.inputs), count_numbers(file.header.outputs)
    neurons = max(1, np.size(file.arrays.get("bias", ())))
    plastic = "learning_rate_hz" in file.arrays
    shapes = network.parameter_shapes(neurons, *sizes, plastic)
    arrays = {name: file.numbers(name, shape, _LARGEST) for name, shape in shapes.items()}
    if (arrays["tau_s"] <= 0).any():
        raise UserError("the brain is damaged: tau_s should be above zero")
    if plastic and (np.diff(arrays["bands"]) < 0).any():
        raise UserError("the brain is damaged: the edges in bands should rise")
    if plastic and np.abs(arrays["weight"]).max() > arrays["weight_limit"]:
        raise UserError("the brain is damaged: weight goes past weight_limit")
    network.check_step("tau_s", float(arrays["tau_s"].min()), dt_s)
    return {name: array[..., None] for name, array in arrays.items()}


class CtrnnBrain(Probed, Restorable, Tunable):
    plots: tuple[Plot, ...] = (
        Plot("rate", "firing rate", "$z_{{{}}}$", span=(0, 1)),
        Plot("rate", "firing rate by neuron", kind="map", span=(0, 1)),
    )

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        self._parameters = checked_parameters(file, dt_s)
        self.inputs, self.outputs = file.header.inputs, file.header.outputs
        self._dt_s = dt_s
        self._layout = network.layout(self._parameters)
        self._population = population = Population(self._layout)
        self._inputs = split_channels(population.view("inputs"), self.inputs)
        self._outputs = split_channels(population.view("outputs"), self.outputs)
        self._observe, self._step = map(population.bind, (network.observe, network.step))
        population.fill(network.constants(self._parameters, self._layout, dt_s))
        self._weight, self._rate = population.view("weight"), population.view("rate")
        self._birth_weight = self._weight.copy()
        self._changing = {"state": population.view("state")}
        if "learning_rate_hz" in self._parameters:
            self._changing["weight"] = self._weight
            self.plots += (Plot("weight_change", "RMS change of weights since birth"),)
        self._tuning = AS_EVOLVED
        self.tune({})
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._population.fill(network.initial_state(seed, len(self._rate)))
        self._weight[...] = self._birth_weight
        self._observe()

    def step(self, inputs: Signals) -> Signals:
        for name, slot in self._inputs.items():
            slot[...] = inputs[name]
        self._step()
        return copies(self._outputs)

    def tune(self, changes: Mapping[str, Any]) -> None:
        tuning = changed(self._tuning, changes, "tuning")
        values = network.constants(tuned(self._parameters, tuning), self._layout, self._dt_s)
        # What has been learnt stays.
        self._population.fill({name: v for name, v in values.items() if name != "weight"})
        self._observe()
        self._tuning, self.tuning = tuning, flatten(tuning)

    def snapshot(self) -> Signals:
        return copies(self._changing)

    def restore(self, snapshot: Signals) -> None:
        restore_arrays(self._changing, snapshot)
        self._observe()

    def probes(self) -> Signals:
        probes = {**self.snapshot(), "rate": self._rate.copy()}
        if "weight" in probes:
            change = probes.pop("weight") - self._birth_weight
            probes["weight_change"] = np.sqrt(np.mean(change**2)).reshape(1)
        return probes
