"""The CTRNN family."""

from functools import partial

import numpy as np

from bbd_controller.brains.batch import BatchFamily, BrainBatch, BrainKernel, Parameters
from bbd_controller.brains.ctrnn import network
from bbd_controller.brains.ctrnn.genome import Network, general_genome
from bbd_controller.brains.lesions import Lesion, lesioned
from bbd_controller.core.brain import HALTED, Control, Plot, Signals, count_numbers
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import Settings, setting
from bbd_controller.core.errors import UserError

_LARGEST = 1e12  # Products of two parameters, and sums of those, then fit float32.
_SILENT = -100.0  # Far below where the logistic function is flat.


class Tuning(Settings):
    """Changes that leave the file alone, and may come in mid-run."""

    input_scale: float = setting(
        "Multiplies every input weight.", -10, 10, 1.0, label="Input strength (factor)"
    )
    plasticity_scale: float = setting(
        "Multiplies every learning rate; 0 freezes weights.",
        0,
        100,
        1.0,
        label="Learning rate (factor)",
    )
    lesion: Lesion = setting(
        "Neurons to hold at a rate of zero, from 1; 0 is none.", default=0, label="Lesion neurons"
    )


def tuned(parameters: Parameters, tuning: Tuning) -> dict[str, np.ndarray]:
    """Return the parameters with the tuning applied. Weights are left, so a lesion can heal."""
    result = {**parameters, "input_weight": parameters["input_weight"] * tuning.input_scale}
    if "learning_rate_hz" in result:
        result["learning_rate_hz"] = result["learning_rate_hz"] * tuning.plasticity_scale
    if units := lesioned(tuning.lesion, len(parameters["bias"]), "neurons"):
        # A vanishing gain on a vast bias: the rate no longer depends on the state.
        for name, value in (("gain", 1e-20), ("bias", _SILENT * 1e20), ("learning_rate_hz", 0)):
            if name in result:
                result[name] = result[name].copy()
                result[name][units] = value
    return result


class CtrnnBrain(BatchFamily):
    tuning_type, network_type = Tuning, Network
    sigma = 0.15
    genome = staticmethod(general_genome)
    state_names = ("state",)
    plots: tuple[Plot, ...] = (
        Plot("rate", "firing rate", "$z_{{{}}}$", span=(0, 1), part="{}"),
        Plot("rate", "firing rate by neuron", kind="map", span=(0, 1), part="{}"),
    )

    @classmethod
    def parameters(cls, file: BrainFile, dt_s: float) -> Parameters:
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

    @classmethod
    def kernel(cls, brains: BrainBatch, tuning: Tuning, dt_s: float) -> BrainKernel:
        parameters, can_halt = brains.parameters, HALTED in brains.template.header.outputs
        layout = network.layout(parameters, can_halt)
        constants = network.constants(tuned(parameters, tuning), layout, dt_s)
        return BrainKernel(
            layout,
            constants,
            partial(network.initial_state, neurons=len(parameters["bias"])),
            network.observe,
            network.step,
            can_halt=can_halt,
            fixed=constants.keys() - ({"weight"} if "learning" in constants else set()),
        )

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        super().__init__(file, dt_s)
        view = self._population.view
        self._rate, self._birth_weight = view("rate"), view("weight").copy()
        if "learning_rate_hz" in file.arrays:
            self._state["weight"] = view("weight")
            self.plots += (Plot("weight_change", "RMS change of weights since birth"),)
        if self._kernel.can_halt:
            self._state |= {name: view(name) for name in ("halt_level", "halted")}
            self.plots += (Plot("halt_level", "halting output (halts at 1)"),)
        self._number_parts(len(self._rate))

    def control(self, key: str) -> Control:
        is_unused = key == "plasticity_scale" and "weight" not in self._state
        return Control(acts="never") if is_unused else super().control(key)

    def probes(self) -> Signals:
        probes = {**self.snapshot(), "rate": self._rate.copy()}
        probes.pop("halted", None)  # It is an output.
        if "weight" in probes:
            change = probes.pop("weight") - self._birth_weight
            probes["weight_change"] = np.sqrt(np.mean(change**2)).reshape(1)
        return probes
