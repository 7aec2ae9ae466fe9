"""A CTRNN as a live brain: a population of one."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.tuning import AS_EVOLVED, tuned
from bbd_controller.core.brain import Channel, Plot, Probed, Restorable, Signals, Tunable
from bbd_controller.core.brain_file import BrainFile, Header
from bbd_controller.core.config import changed, flatten
from bbd_controller.core.errors import UserError
from bbd_controller.core.population import Population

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
    header, arrays = file.header, file.arrays
    if header.family != "ctrnn":
        raise UserError(f"the brain is a {header.family} brain, not a ctrnn brain")
    inputs, outputs = (sum(math.prod(c.shape) for c in s) for s in (header.inputs, header.outputs))
    neurons, plastic = max(1, np.size(arrays.get("bias", ()))), "learning_rate_hz" in arrays
    shapes = network.parameter_shapes(neurons, inputs, outputs, plastic)
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].shape != shape:
            raise UserError(f"the brain is damaged: {name} should be an array of shape {shape}")
        if not (np.abs(arrays[name]) <= _LARGEST).all():
            raise UserError(f"the brain is damaged: {name} is not finite, or is over {_LARGEST:g}")
    if (arrays["tau_s"] <= 0).any():
        raise UserError("the brain is damaged: tau_s should be above zero")
    if plastic and (np.diff(arrays["bands"].astype(float)) < 0).any():
        raise UserError("the brain is damaged: the edges in bands should rise")
    if plastic and np.abs(arrays["weight"]).max() > arrays["weight_limit"]:
        raise UserError("the brain is damaged: weight goes past weight_limit")
    network.check_step("tau_s", float(arrays["tau_s"].min()), dt_s)
    return {name: arrays[name].astype(float)[..., None] for name in shapes}


def _slots(flat: np.ndarray, channels: tuple[Channel, ...]) -> Iterator[tuple[str, np.ndarray]]:
    for channel in channels:
        size = math.prod(channel.shape)
        yield channel.name, flat[:size].reshape(channel.shape)
        flat = flat[size:]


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
        self._inputs = dict(_slots(population.view("inputs"), self.inputs))
        self._outputs = dict(_slots(population.view("outputs"), self.outputs))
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
        return {name: slot.copy() for name, slot in self._outputs.items()}

    def tune(self, changes: Mapping[str, Any]) -> None:
        tuning = changed(self._tuning, changes, "tuning")
        values = network.constants(tuned(self._parameters, tuning), self._layout, self._dt_s)
        # What has been learnt stays.
        self._population.fill({name: v for name, v in values.items() if name != "weight"})
        self._observe()
        self._tuning, self.tuning = tuning, flatten(tuning)

    def snapshot(self) -> Signals:
        return {name: value.copy() for name, value in self._changing.items()}

    def restore(self, snapshot: Signals) -> None:
        wanted, given = (
            {name: (value.dtype.name, value.shape) for name, value in arrays.items()}
            for arrays in (self._changing, snapshot)
        )
        if given != wanted:
            raise ValueError(f"the snapshot should hold {wanted}")
        for name, value in self._changing.items():
            value[...] = snapshot[name]
        self._observe()

    def probes(self) -> Signals:
        probes = {**self.snapshot(), "rate": self._rate.copy()}
        if "weight" in probes:
            change = probes.pop("weight") - self._birth_weight
            probes["weight_change"] = np.sqrt(np.mean(change**2)).reshape(1)
        return probes
