"""A Kuramoto network of any size as a brain (Aguilera 2011, eqs. 3.2, 3.3, 3.8 and 5.1).

    d theta_i / dt = omega_i + sum_m z_im I_m + sum_j k_ij sin(theta_j - theta_i)

Outputs are sums of sin(theta_j - theta_1). Eq. 5.1 is the case of an oscillator with no incoming
couplings, whose input is the rate of the range and whose gain is -2k.

Halting units are our addition. Each is a leaky integrator of the sines and cosines of the relative
phases. When one passes 1, the brain halts: its outputs are zero from then on.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.brain import Channel, Signals
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.core.kernels import Block, equation
from bbd_controller.core.lanes import Lanes, fma, where
from bbd_controller.core.numerics import sin_cos, wrap
from bbd_controller.core.population import Layout, Population, Values, scalars
from bbd_controller.core.seeds import uniform

HALTED = Channel("halted", (1,), "1")  # Always the last output.


def parameter_shapes(
    oscillators: int, inputs: int, outputs: int, halting_units: int
) -> dict[str, tuple[int, ...]]:
    return {
        "frequency_radps": (oscillators,),
        "coupling_radps": (oscillators, oscillators),  # (target, source)
        "input_gain": (oscillators, inputs),  # rad/s for each unit of input
        "readout": (outputs, oscillators - 1),
        "halt_sin": (halting_units, oscillators - 1),
        "halt_cos": (halting_units, oscillators - 1),
        "halt_bias": (halting_units,),
        "halt_tau_s": (halting_units,),
    }


def _in_use(parameters: Mapping[str, np.ndarray]) -> tuple[int, int, int]:
    """Count the first oscillators that are coupled, the last that sense, and the first read out.

    The rest have zero weights in every agent, and `step` is compiled without them.
    """
    used = (
        parameters["coupling_radps"].any(axis=(1, 2)),
        parameters["input_gain"][::-1].any(axis=(1, 2)),
        parameters["readout"].any(axis=(0, 2)),
    )
    coupled, sensing, read = (int(np.flatnonzero(rows).max(initial=0)) + 1 for rows in used)
    return coupled, sensing, read


def layout(parameters: Mapping[str, np.ndarray]) -> Layout:
    """Return the fields of a population with these parameters (agents last)."""
    n, inputs = parameters["input_gain"].shape[:-1]
    outputs, units = len(parameters["readout"]), len(parameters["halt_bias"])
    coupled, sensing, read = _in_use(parameters)
    return {
        # Entry 0 of `phase_turn` is theta_1; the others, like `sin` and `cos`, are relative to it.
        **dict.fromkeys(("phase_turn", "sin", "cos", "advance_turn", "frequency_turn"), (n,)),
        "coupling_turn": (coupled, n),
        "input_turn": (sensing, inputs),
        "inputs": (inputs,),
        "readout": (outputs, read),
        "outputs": (outputs,),
        **dict.fromkeys(("halt_sin", "halt_cos"), (units, n - 1)),
        **dict.fromkeys(("halt_bias", "halt_leak", "halt_level"), (units,)),
        **scalars("halted"),
    }


def constants(parameters: Mapping[str, np.ndarray], dt_s: float) -> Values:
    """Return the parameters as `step` wants them, with rates in turns per tick."""
    per_tick = dt_s / math.tau
    coupled, sensing, read = _in_use(parameters)
    return {
        "frequency_turn": parameters["frequency_radps"] * per_tick,
        "coupling_turn": parameters["coupling_radps"][:coupled] * per_tick,
        "input_turn": parameters["input_gain"][-sensing:] * per_tick,
        "readout": parameters["readout"][:, :read],
        "halt_leak": dt_s / (parameters["halt_tau_s"] + dt_s),  # Stable at any step.
        **{name: parameters[name] for name in ("halt_sin", "halt_cos", "halt_bias")},
    }


def initial_state(seeds: ArrayLike, oscillators: int) -> Values:
    """Return random phases. `observe` must run before the first `step`."""
    phase_turn = uniform(seeds, "phases", (-0.5, 0.5), oscillators)
    return {"phase_turn": phase_turn, "advance_turn": 0.0, "halt_level": 0.0, "halted": 0.0}


@equation
def observe(brain: Block) -> None:
    """Take the sine and cosine of each relative phase, for the outputs and for the next step."""
    for i in range(1, len(brain.phase_turn)):
        brain.sin[i], brain.cos[i] = sin_cos(brain.phase_turn[i])


@equation
def step(brain: Block) -> None:
    """Take one Euler step from `inputs`, and set `outputs` and `halted`."""
    n = len(brain.phase_turn)
    first_sensing = n - len(brain.input_turn)
    for i in range(n):
        advance = brain.frequency_turn[i]
        if i < len(brain.coupling_turn):
            advance = _add_pull(brain, i, advance)
        if i >= first_sensing:
            for m in range(len(brain.inputs)):
                advance = fma(brain.input_turn[i - first_sensing, m], brain.inputs[m], advance)
        brain.advance_turn[i] = advance
    brain.phase_turn[0] = wrap(brain.phase_turn[0] + brain.advance_turn[0])
    for i in range(1, n):
        gained = brain.advance_turn[i] - brain.advance_turn[0]
        brain.phase_turn[i] = wrap(brain.phase_turn[i] + gained)
    observe(brain)
    _integrate_halting(brain)
    for output in range(len(brain.outputs)):
        total = brain.readout[output, 0] * brain.sin[1]
        for j in range(1, brain.readout.shape[1]):
            total = fma(brain.readout[output, j], brain.sin[j + 1], total)
        brain.outputs[output] = where(brain.halted > 0, 0, total) if can_halt(brain) else total


@equation
def can_halt(brain: Block) -> bool:
    return len(brain.halt_level) > 0


@equation
def _add_pull(brain: Block, i: int, advance: Lanes) -> Lanes:
    """Add sum_j k_ij sin(theta_j - theta_i), expanded so that it needs no sine for each pair."""
    sines, cosines = 0.0, brain.coupling_turn[i, 0]
    for j in range(1, len(brain.phase_turn)):
        if j != i:
            sines = fma(brain.coupling_turn[i, j], brain.sin[j], sines)
            cosines = fma(brain.coupling_turn[i, j], brain.cos[j], cosines)
    if i == 0:
        return advance + sines
    return fma(-cosines, brain.sin[i], fma(sines, brain.cos[i], advance))


@equation
def _integrate_halting(brain: Block) -> None:
    for unit in range(len(brain.halt_level)):
        drive = brain.halt_bias[unit]
        for j in range(1, len(brain.phase_turn)):
            drive = fma(brain.halt_sin[unit, j - 1], brain.sin[j], drive)
            drive = fma(brain.halt_cos[unit, j - 1], brain.cos[j], drive)
        level = brain.halt_level[unit]
        brain.halt_level[unit] = fma(brain.halt_leak[unit], drive - level, level)
        brain.halted = where(brain.halt_level[unit] > 1, 1, brain.halted)


def order_parameter(phase_rad: np.ndarray) -> np.ndarray:
    """Return r e^(i psi) of eq. 3.3. Oscillators are the last axis."""
    return np.asarray(np.exp(1j * phase_rad).mean(axis=-1))


def checked_parameters(file: BrainFile) -> dict[str, np.ndarray]:
    """Return a file's parameters as those of a population of one."""
    header, arrays = file.header, file.arrays
    if header.family != "kuramoto" or header.outputs[-1:] != (HALTED,):
        raise UserError(f"the brain is not a kuramoto brain whose last output is {HALTED}")
    sizes = [np.size(arrays.get(name, ())) for name in ("frequency_radps", "halt_bias")]
    if sizes[0] < 2:
        raise UserError("the brain is damaged: frequency_radps should have two entries or more")
    shapes = parameter_shapes(sizes[0], _size(header.inputs), _size(header.outputs) - 1, sizes[1])
    for name, shape in shapes.items():
        if name not in arrays or arrays[name].shape != shape:
            raise UserError(f"the brain is damaged: {name} should be an array of shape {shape}")
    if (arrays["halt_tau_s"] < 0).any():
        raise UserError("the brain is damaged: halt_tau_s is negative")
    return {name: arrays[name].astype(float)[..., None] for name in shapes}


def _size(channels: tuple[Channel, ...]) -> int:
    return sum(math.prod(channel.shape) for channel in channels)


def _split(flat: np.ndarray, channels: tuple[Channel, ...]) -> dict[str, np.ndarray]:
    """Return a view of `flat` for each channel."""
    parts = np.split(flat, np.cumsum([math.prod(channel.shape) for channel in channels]))
    return {c.name: part.reshape(c.shape) for c, part in zip(channels, parts, strict=False)}


class KuramotoBrain:
    def __init__(self, file: BrainFile, dt_s: float) -> None:
        parameters = checked_parameters(file)
        self.inputs, self.outputs = file.header.inputs, file.header.outputs
        self._dt_s = dt_s
        self._state = Population(layout(parameters))
        self._state.fill(constants(parameters, dt_s))
        self._inputs = _split(self._state.view("inputs"), self.inputs)
        self._outputs = _split(self._state.view("outputs"), self.outputs[:-1])
        self._outputs[HALTED.name] = self._state.view("halted")
        self._observe, self._step = self._state.bind(observe), self._state.bind(step)
        self.reset(0)

    def reset(self, seed: int) -> None:
        self._state.fill(initial_state(seed, len(self._state.view("phase_turn"))))
        self._observe()

    def step(self, inputs: Signals) -> Signals:
        for name, slot in self._inputs.items():
            slot[...] = inputs[name]
        self._step()
        return {name: value.copy() for name, value in self._outputs.items()}

    def probes(self) -> Signals:
        relative_rad = self._state.view("phase_turn").astype(float) * math.tau
        first_rad, relative_rad[0] = relative_rad[0], 0.0
        phase_rad = (relative_rad + first_rad) % math.tau
        return {
            "phase_rad": phase_rad,
            "relative_phase_rad": relative_rad[1:],
            "frequency_radps": self._state.view("advance_turn") * (math.tau / self._dt_s),
            "order_parameter": np.abs(order_parameter(phase_rad)).reshape(1),
            "halt_level": self._state.view("halt_level").copy(),
        }
