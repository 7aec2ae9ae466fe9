"""The Kuramoto family."""

import math
from functools import partial

import numpy as np

from bbd_controller.brains.batch import BatchFamily, BrainBatch, BrainKernel, Parameters
from bbd_controller.brains.oscillator import kuramoto
from bbd_controller.brains.oscillator.genome import Network, general_genome
from bbd_controller.brains.oscillator.tuning import Tuning, tuned
from bbd_controller.brains.snapshots import restore_arrays
from bbd_controller.core.brain import HALTED, Plot, Signals, count_numbers
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError

_LARGEST = 1e12  # Products of two parameters, and sums of those, then fit float32.
_LEARNT = "learnt_turn"
_MOST_SHOWN = 16  # The couplings of more oscillators would take too much of a report's memory.


class KuramotoBrain(BatchFamily):
    tuning_type, network_type = Tuning, Network
    genome = staticmethod(general_genome)
    state_names = "phase_turn", "halt_level", "halted"
    plots = (
        Plot("phase_rad", "phases, and their mean", "{}", kind="phases", part="{}"),
        Plot("received_frequency_radps", "received frequency (rad/s)", is_noisy=True),
        Plot("order_parameter", "order parameter $r$", span=(0, 1)),
        Plot("relative_phase_rad", "relative phase (rad)", r"$\phi_{{1,{}}}$", 2, is_angle=True),
        Plot("halt_level", "halting unit (halts at 1)"),
    )

    @classmethod
    def parameters(cls, file: BrainFile, dt_s: float) -> Parameters:
        file.require_family("kuramoto")
        header, arrays = file.header, file.arrays
        n, units = (np.size(arrays.get(name, ())) for name in ("frequency_radps", "halt_bias"))
        if n < 2:
            raise UserError("the brain is damaged: frequency_radps should have two entries or more")
        if units and HALTED not in header.outputs:
            raise UserError(f"the brain is damaged: it has halting units, but no output {HALTED}")
        motors = count_numbers(header.outputs) - (HALTED in header.outputs)
        shapes = kuramoto.parameter_shapes(n, count_numbers(header.inputs), motors, units)
        parameters = {name: file.numbers(name, shape, _LARGEST) for name, shape in shapes.items()}
        if (parameters["halt_tau_s"] < 0).any():
            raise UserError("the brain is damaged: halt_tau_s is negative")
        return {name: array[..., None] for name, array in parameters.items()}

    @classmethod
    def kernel(
        cls, brains: BrainBatch, tuning: Tuning, dt_s: float, plastic: bool = False
    ) -> BrainKernel:
        parameters = brains.parameters
        layout = kuramoto.layout(parameters, plastic or tuning.hebbian_rate_hz > 0)
        constants = kuramoto.constants(tuned(parameters, tuning), layout, dt_s)
        return BrainKernel(
            layout,
            constants,
            partial(kuramoto.initial_state, oscillators=len(parameters["frequency_radps"])),
            kuramoto.observe,
            kuramoto.step,
            largest_output=np.abs(parameters["readout"]).sum(axis=1).max(),
            can_halt=len(parameters["halt_bias"]) > 0,
            fixed=constants.keys() - {"hebbian"},
        )

    def __init__(self, file: BrainFile, dt_s: float) -> None:
        super().__init__(file, dt_s)
        self._learnt, self._learnt_scale, self._coupling_turn, self._advance_turn = map(
            self._population.view,
            (f"hebbian.{_LEARNT}", "hebbian.scale", "coupling_turn", "advance_turn"),
        )
        self._sensing = np.flatnonzero(self._brains.parameters["input_gain"].any(axis=(1, 2)))
        self._number_parts(len(self._advance_turn))

    def _live_kernel(self, tuning: Tuning) -> BrainKernel:
        return self.kernel(self._brains, tuning, self._dt_s, plastic=True)

    def reset(self, seed: int) -> None:
        self._population.view(f"hebbian.{_LEARNT}")[...] = 0
        super().reset(seed)

    def _current_state(self) -> Signals:
        if np.count_nonzero(self._learnt):  # Until then, digests are those of a fixed network.
            return {**self._state, _LEARNT: self._learnt}
        return self._state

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
