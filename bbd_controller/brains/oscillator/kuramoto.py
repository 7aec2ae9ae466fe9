"""A Kuramoto network of any size (Aguilera 2011, eqs. 3.2, 3.3, 3.8 and 5.1).

    d theta_i / dt = omega_i + sum_m z_im I_m + sum_j k_ij sin(theta_j - theta_i)

Outputs are sums of sin(theta_j - theta_1). Eq. 5.1 is the case of an oscillator with no incoming
couplings, whose input is the rate of the range and whose gain is -2k.

Halting units are our addition. Each is a leaky integrator of the sines and cosines of the relative
phases. When one passes 1, the brain halts: its outputs are zero from then on.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.batch import Parameters, count_in_use
from bbd_controller.brains.oscillator import hebbian
from bbd_controller.core.seeds import uniform
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, fma, where
from bbd_controller.kernels.numerics import sin_cos, wrap
from bbd_controller.kernels.population import Layout, Values, is_on, scalars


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


def layout(parameters: Parameters, plastic: bool = False) -> Layout:
    """Return the fields of a population with these parameters (agents last).

    `step` is compiled only for the first oscillators that are coupled, the last that sense, and the
    first that are read out. The rest have zero weights in every agent.
    """
    n, inputs = parameters["input_gain"].shape[:-1]
    outputs, units = len(parameters["readout"]), len(parameters["halt_bias"])
    coupled = count_in_use(parameters["coupling_radps"].any(axis=(1, 2)))
    sensing = count_in_use(parameters["input_gain"][::-1].any(axis=(1, 2)))
    read = count_in_use(parameters["readout"].any(axis=(0, 2)))
    if plastic:
        learning = hebbian.plastic_couplings(parameters).any(axis=(1, 2))
        coupled = max(coupled, count_in_use(learning))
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
        "hebbian": hebbian.layout(coupled * plastic, n),
    }


def constants(parameters: Parameters, fields: Any, dt_s: float) -> Values:
    """Return the parameters in the form that `step` uses, with rates in turns per tick.

    `fields` is the layout of these parameters, or of some with fewer zeros. If it is plastic, they
    must have been `tuned`.
    """
    per_tick = dt_s / math.tau
    coupled, sensing = fields["coupling_turn"][0], fields["input_turn"][0]
    plastic = fields["hebbian"]["learnt_turn"][0] > 0
    return {
        "hebbian": hebbian.constants(parameters, coupled, dt_s) if plastic else {},
        "frequency_turn": parameters["frequency_radps"] * per_tick,
        "coupling_turn": parameters["coupling_radps"][:coupled] * per_tick,
        "input_turn": parameters["input_gain"][-sensing:] * per_tick,
        "readout": parameters["readout"][:, : fields["readout"][1]],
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
            advance = _add_coupling(brain, i, advance)
        if i >= first_sensing:
            for m in range(len(brain.inputs)):
                advance = fma(brain.input_turn[i - first_sensing, m], brain.inputs[m], advance)
        brain.advance_turn[i] = advance
    hebbian.learn(brain)
    brain.phase_turn[0] = wrap(brain.phase_turn[0] + brain.advance_turn[0])
    for i in range(1, n):
        gained = brain.advance_turn[i] - brain.advance_turn[0]
        brain.phase_turn[i] = wrap(brain.phase_turn[i] + gained)
    observe(brain)
    if is_on(brain.halt_level):
        _integrate_halting(brain)
    for output in range(len(brain.outputs)):
        total = brain.readout[output, 0] * brain.sin[1]
        for j in range(1, brain.readout.shape[1]):
            total = fma(brain.readout[output, j], brain.sin[j + 1], total)
        if is_on(brain.halt_level):
            total = where(brain.halted > 0, 0, total)
        brain.outputs[output] = total


@equation
def _add_coupling(brain: Block, i: int, advance: Lanes) -> Lanes:
    """Add sum_j k_ij sin(theta_j - theta_i), expanded so that it needs no sine for each pair."""
    sines, cosines = 0.0, hebbian.coupling(brain, i, 0)
    for j in range(1, len(brain.phase_turn)):
        if j != i:
            coupling = hebbian.coupling(brain, i, j)
            sines = fma(coupling, brain.sin[j], sines)
            if i > 0:
                cosines = fma(coupling, brain.cos[j], cosines)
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
    return np.asarray(np.exp(1j * phase_rad).sum(axis=-1) / phase_rad.shape[-1])
