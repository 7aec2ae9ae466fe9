"""An architecture's state, as arrays by name, and its Euler steps."""

import math
from collections.abc import Collection

import numpy as np

from bbd_controller.brains.fields import dynamics, loops, shapes
from bbd_controller.brains.fields.architecture import Architecture
from bbd_controller.brains.fields.program import Program
from bbd_controller.core.seeds import random_bits
from bbd_controller.kernels.compiler import compiled
from bbd_controller.kernels.vectors import LANES


class Network:
    """`u` and `rates` are views. Inputs are written into `rates`, and outputs read from it."""

    def __init__(self, spec: Architecture, step_ms: float | None = None, seed: int = 0) -> None:
        self.spec, self.step_ms = spec, step_ms or spec.step_ms
        self._fields = {name: spec.field(name) for name in spec.fields}
        self._program = program = Program(spec, self.step_ms)
        self._arrays = program.memory, program.ops, program.tables
        self._run = compiled(dynamics.run, *self._arrays, 1)
        self.terms = program.terms
        self.state = program.memory[program.state]
        self.u = {name: self._view(name, at) for name, at in program.activations.items()}
        self.rates = {name: self._view(name, at) for name, at in program.rates.items()}
        for name in spec.weights:
            self.rates[name][...] = shapes.initial_weights(spec, name)
        self._lesioned: Collection[str] = ()
        self._noise_scale = 1.0
        self.reset(seed)

    def _view(self, part: str, at: int) -> np.ndarray:
        shape, cells = self.spec.shape(part), self._program.cells[part]
        return self._program.memory[at : at + cells].reshape(loops.padded(shape))[..., : shape[-1]]

    def reset(self, seed: int) -> None:
        """Put every field at rest, forget what was learned, and silence the inputs."""
        self.state[:] = 0
        for name in (*self.spec.inputs, *self.spec.outputs):
            self.rates[name][...] = 0
        for name, at in self._program.generators.items():
            self.u[name][...] = self._fields[name].rest
            bits = random_bits(seed, name, LANES)[:, 0].astype(np.uint32) | np.uint32(1)
            self._program.memory.view(np.uint32)[at : at + LANES] = bits
        self.refresh()

    def set_tuning(self, lesioned: Collection[str], noise_scale: float) -> None:
        self._lesioned, self._noise_scale = lesioned, noise_scale
        self.refresh()

    def refresh(self) -> None:
        """Recompute the fields' outputs, after `state` or `u` was written."""
        memory, ops, tables = self._arrays
        self._set_constants(0.0)
        self._run(memory, ops[-len(self.u) :], tables, 1)  # The fields' own operations.
        self._set_constants(self.step_ms)

    def _set_constants(self, step_ms: float) -> None:
        for name, at in self._program.constants.items():
            field = self._fields[name]
            values = vars(field) | {
                "pace": step_ms / field.tau_ms,
                "noise": self._noise_scale * field.noise * math.sqrt(step_ms) / field.tau_ms,
                "alive": name not in self._lesioned,
            }
            constants = [values[key] for key in dynamics.CONSTANTS]
            self._program.memory[at : at + len(constants)] = constants

    def step(self, steps: int = 1) -> None:
        self._run(*self._arrays, steps)

    def run(self, duration_ms: float, **inputs: np.ndarray | float) -> None:
        """Set some inputs and simulate for `duration_ms`. Other inputs keep their values."""
        for name, value in inputs.items():
            self.rates[name][...] = value
        self.step(round(duration_ms / self.step_ms))
