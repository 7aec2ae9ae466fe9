"""A Kuramoto network as a live brain: a population of one."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.brains.oscillator import kuramoto
from bbd_controller.brains.oscillator.tuning import AS_EVOLVED, tuned
from bbd_controller.brains.snapshots import copies, restore_arrays
from bbd_controller.core.brain import (
    HALTED,
    Plot,
    Probed,
    Restorable,
    Signals,
    Tunable,
    count_numbers,
    split_channels,
)
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed, flatten
from bbd_controller.core.errors import UserError
from bbd_controller.kernels.population import Population

_LARGEST = 1e12  # Products of two parameters, and sums of those, then fit float32.
_STATE = ("phase_turn", "halt_level", "halted")
_LEARNT = "learnt_turn"
_MOST_SHOWN = 16  # The couplings of more oscillators would swamp a report's memory.


def checked_parameters(file: BrainFile) -> dict[str, np.ndarray]:
    """Return a file's parameters as those of a population of one."""
    header, arrays = file.header, file.arrays
    if header.family != "kuramoto" or header.outputs[-1:] != (HALTED,):
        raise UserError(f"the brain is not a kuramoto brain whose last output is {HALTED}")
    n, units = (np.size(arrays.get(name, ())) for name in ("frequency_radps", "halt_bias"))
    if n < 2:
        raise UserError("the brain is damaged: frequency_radps should have two entries or more")
    sizes = count_numbers(header.inputs), count_numbers(header.outputs) - 1
    parameters = {
        name: file.numbers(name, shape, _LARGEST)[..., None]
        for name, shape in kuramoto.parameter_shapes(n, *sizes, units).items()
    }
    if (parameters["halt_tau_s"] < 0).any():
        raise UserError("the brain is damaged: halt_tau_s is negative")
    return parameters


class KuramotoBrain(Probed, Restorable, Tunable):
    plots = (
        Plot("phase_rad", "phases", "{}", kind="phases"),
        Plot("received_frequency_radps", "received frequency (rad/s)", is_noisy=True),
        Plot("order_parameter", "order parameter $r$", span=(0, 1)),
        Plot("relative_phase_rad", "relative phase (rad)", r"$\phi_{{1,{}}}$", 2, is_angle=True),
        Plot("halt_level", "halting unit (halts at 1)"),
    )

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        self._parameters = checked_parameters(file)
        self.inputs, self.outputs = file.header.inputs, file.header.outputs
        self._dt_s = dt_s
        self._layout = kuramoto.layout(self._parameters, plastic=True)
        self._population = population = Population(self._layout)
        self._state = {name: population.view(name) for name in _STATE}
        self._learnt, self._learnt_scale, self._coupling_turn = map(
            population.view, (f"hebbian.{_LEARNT}", "hebbian.scale", "coupling_turn")
        )
        self._advance_turn = population.view("advance_turn")
        self._sensing = np.flatnonzero(self._parameters["input_gain"].any(axis=(1, 2)))
        self._inputs = split_channels(population.view("inputs"), self.inputs)
        self._outputs = split_channels(population.view("outputs"), self.outputs[:-1])
        self._outputs[HALTED.name] = self._state["halted"]
        self._observe, self._step = map(population.bind, (kuramoto.observe, kuramoto.step))
        self._tuning = AS_EVOLVED
        self.tune({})
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._population.fill(kuramoto.initial_state(seed, len(self._advance_turn)))
        self._learnt[...] = 0
        self._observe()

    def step(self, inputs: Signals) -> Signals:
        for name, slot in self._inputs.items():
            slot[...] = inputs[name]
        self._step()
        return copies(self._outputs)

    def tune(self, changes: Mapping[str, Any]) -> None:
        tuning = changed(self._tuning, changes, "tuning")
        parameters = tuned(self._parameters, tuning)
        self._population.fill(kuramoto.constants(parameters, self._layout, self._dt_s))
        self._tuning, self.tuning = tuning, flatten(tuning)

    def snapshot(self) -> Signals:
        state = copies(self._state)
        if np.count_nonzero(self._learnt):  # Until then, digests are those of a fixed network.
            state[_LEARNT] = self._learnt.copy()
        return state

    def restore(self, snapshot: Signals) -> None:
        state = {**self._state, _LEARNT: self._learnt}
        restore_arrays(state, {_LEARNT: np.zeros_like(self._learnt), **snapshot})
        self._observe()

    def probes(self) -> Signals:
        relative_rad = self._state["phase_turn"].astype(float) * math.tau
        first_rad, relative_rad[0] = relative_rad[0], 0.0
        frequency_radps = self._advance_turn * (math.tau / self._dt_s)
        probes = {
            "phase_rad": (relative_rad + first_rad) % math.tau,
            "relative_phase_rad": relative_rad[1:],
            "frequency_radps": frequency_radps,
            "received_frequency_radps": frequency_radps[self._sensing],
            "order_parameter": np.array([abs(kuramoto.order_parameter(relative_rad))]),
            "halt_level": self._state["halt_level"].copy(),
        }
        if (n := len(relative_rad)) <= _MOST_SHOWN:
            probes["coupling_radps"] = couplings = np.zeros((n, n))
            couplings[: len(self._learnt)] = self._coupling_turn + self._learnt_scale * self._learnt
            couplings *= math.tau / self._dt_s
        return probes
