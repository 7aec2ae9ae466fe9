"""The toad as a live brain: a population of one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.brains.intermittent import toad
from bbd_controller.brains.snapshots import copies, restore_arrays
from bbd_controller.core.brain import HALTED, Plot, Probed, Restorable, Signals, Tunable
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed, flatten
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.population import Population

_LARGEST = 100


def checked_parameters(file: BrainFile) -> dict[str, np.ndarray]:
    """Return a file's parameters as those of a population of one."""
    header, arrays = file.header, file.arrays
    if header.family != "intermittent":
        raise UserError(f"the brain is a {header.family} brain, not an intermittent brain")
    shapes = [channel.shape for channel in (*header.inputs, *header.outputs)]
    if shapes != [(4,), (2,), (1,)] or header.outputs[1:] != (HALTED,):
        raise UserError("the brain is damaged: it should have four eyes, two motors and `halted`")
    for name in toad.PARAMETERS:
        if name not in arrays or arrays[name].shape != () or not 0 < arrays[name] <= _LARGEST:
            raise UserError(f"the brain is damaged: {name} should be a number in (0, {_LARGEST}]")
    return {name: arrays[name].astype(float)[None] for name in toad.PARAMETERS}


class ToadBrain(Probed, Restorable, Tunable):
    plots = (
        Plot("aim", "aim $f$, as last seen", span=(0, 1)),
        Plot("threshold", "aim at which it goes", span=(0, 1)),
        Plot("deploying", r"deploying $\gamma$", span=(0, 1)),
    )

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        self._parameters, self._dt_s = checked_parameters(file), dt_s
        self.inputs, self.outputs = file.header.inputs, file.header.outputs
        self._population = population = Population(toad.LAYOUT)
        self._state = {name: population.view(name) for name in toad.STATE}
        self._eyes, self._motors = population.view("inputs"), population.view("outputs")
        self._step = population.bind(toad.step)
        self._tuning = toad.AS_EVOLVED
        self.tune({})
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._population.fill(toad.initial_state(seed))

    def step(self, inputs: Signals) -> Signals:
        self._eyes[:] = inputs[self.inputs[0].name]
        self._step()
        # A toad never halts.
        return {self.outputs[0].name: self._motors.copy(), HALTED.name: np.zeros(1, np.float32)}

    def tune(self, changes: Mapping[str, Any]) -> None:
        tuning = changed(self._tuning, changes, "tuning")
        self._population.fill(toad.constants(self._parameters, tuning, self._dt_s))
        self._tuning, self.tuning = tuning, flatten(tuning)

    def snapshot(self) -> Signals:
        return copies(self._state)

    def restore(self, snapshot: Signals) -> None:
        restore_arrays(self._state, snapshot)

    def probes(self) -> Signals:
        own = {name: self._state[name].copy() for name in ("aim", "threshold")}
        return own | {"deploying": self._motors.mean(keepdims=True)}
