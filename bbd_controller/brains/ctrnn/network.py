"""A CTRNN of any size (Aguilera 2011, eq. 3.1), with homeostatic plasticity if it is wanted.

    tau_i dy_i/dt = -y_i + sum_j w_ij z_j + sum_m u_im I_m,    z_i = logistic(g_i (y_i + b_i))
    dw_ij/dt = eta_ij z_j p(z_i)                               (Di Paolo and Iizuka 2007, figure 5)

p is zero in a low and a high band of rates; elsewhere it is the way to the nearer band, which is
our choice. Outputs are weighted sums of the rates, held within [-1, 1].

A last output named `halted` is our addition. When its sum passes 1 the network halts: its other
outputs are zero from then on.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.batch import Parameters, count_in_use
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import uniform
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, fma, where
from bbd_controller.kernels.numerics import clamp, logistic
from bbd_controller.kernels.population import Layout, Values, is_on, scalars, switch
from bbd_controller.kernels.registers import accumulators

_START_SPREAD = 0.1


def parameter_shapes(
    neurons: int, inputs: int, outputs: int, plastic: bool
) -> dict[str, tuple[int, ...]]:
    fixed = {
        "weight": (neurons, neurons),  # (target, source)
        **dict.fromkeys(("bias", "gain", "tau_s"), (neurons,)),
        "input_weight": (neurons, inputs),
        "readout": (outputs, neurons),
        "readout_bias": (outputs,),
    }
    # `bands` holds the low band's edges and then the high band's.
    changing = {"learning_rate_hz": (neurons, neurons), "bands": (4,), "weight_limit": ()}
    return fixed | changing if plastic else fixed


def centre_crossing_bias(weight: np.ndarray) -> np.ndarray:
    """Return the biases that make a rate of one half in every neuron an equilibrium."""
    return np.asarray(-weight.sum(axis=1) / 2)


def check_step(name: str, shortest_tau_s: float, dt_s: float, cure: str = "") -> None:
    """With a longer step a state overshoots what drives it, and from twice that it diverges."""
    if dt_s > shortest_tau_s * (1 + 1e-6):
        raise UserError(
            f"a time step of {dt_s:g} s is too long for the smallest {name}, {shortest_tau_s:g} s; "
            + (cure or f"rate_hz should be at least {1 / shortest_tau_s:.4g}")
        )


def layout(parameters: Parameters, can_halt: bool = False) -> Layout:
    """Return the fields of a population. Last neurons that never send or sense cost less."""
    n, inputs = parameters["input_weight"].shape[:-1]
    outputs, plastic = len(parameters["readout"]), "learning_rate_hz" in parameters
    sending = n if plastic else count_in_use(parameters["weight"].any(axis=(0, 2)))
    return {
        **dict.fromkeys(("state", "rate", "gain", "gained_bias", "leak"), (n,)),
        "weight": (n, sending),
        "input_weight": (count_in_use(parameters["input_weight"].any(axis=(1, 2))), inputs),
        "inputs": (inputs,),
        "readout": (outputs, n),
        "readout_bias": (outputs,),
        "outputs": (outputs - can_halt,),
        "halt_level": switch(can_halt),
        "learning": (n * plastic, n),
        "bands": (4,),
        **scalars("between_bands weight_limit halted"),
    }


def constants(parameters: Parameters, fields: Any, dt_s: float) -> Values:
    """Return the parameters as `step` wants them, with the weights as they are at birth."""
    values = {
        "gained_bias": parameters["gain"] * parameters["bias"],
        "leak": dt_s / parameters["tau_s"],
        "weight": parameters["weight"][:, : fields["weight"][1]],
        "input_weight": parameters["input_weight"][: fields["input_weight"][0]],
        **{name: parameters[name] for name in ("gain", "readout", "readout_bias")},
    }
    if "learning_rate_hz" in parameters:
        values["learning"] = parameters["learning_rate_hz"] * dt_s
        values["between_bands"] = (parameters["bands"][1] + parameters["bands"][2]) / 2
        values |= {name: parameters[name] for name in ("bands", "weight_limit")}
    return values


def initial_state(seeds: ArrayLike, neurons: int) -> Values:
    """Return states near zero. `observe` must run before the first `step`."""
    state = uniform(seeds, "states", (-_START_SPREAD, _START_SPREAD), neurons)
    return {"state": state, "halted": 0, "halt_level": 0}


@equation
def observe(brain: Block) -> None:
    for i in range(len(brain.state)):
        brain.rate[i] = logistic(fma(brain.gain[i], brain.state[i], brain.gained_bias[i]))


@equation
def step(brain: Block) -> None:
    """Take one Euler step from `inputs`, and set `outputs`."""
    n, group = len(brain.state), 2 if len(brain.learning) else len(accumulators(brain.halted))
    for first in range(0, n - n % group, group):
        _integrate(brain, first, group)
    _integrate(brain, n - n % group, n % group)
    observe(brain)  # Only now: every neuron must see the same instant.
    if is_on(brain.halt_level):
        brain.halt_level[0] = _read_out(brain, len(brain.outputs))
        brain.halted = where(brain.halt_level[0] > 1, 1, brain.halted)
    for output in range(len(brain.outputs)):
        value = clamp(_read_out(brain, output), -1.0, 1.0)
        brain.outputs[output] = (
            where(brain.halted > 0, 0, value) if is_on(brain.halt_level) else value
        )


@equation
def _integrate(brain: Block, first: int, count: int) -> None:
    """Advance the states and weights of a few neurons together, loading each weight once."""
    change, push = accumulators(brain.halted), accumulators(brain.halted)
    for k in range(count):
        change[k], push[k] = -brain.state[first + k], _way_to_band(brain, brain.rate[first + k])
    for m in range(len(brain.inputs)):
        for k in range(count):
            if first + k < len(brain.input_weight):
                change[k] = fma(brain.input_weight[first + k, m], brain.inputs[m], change[k])
    limit = brain.weight_limit
    for j in range(brain.weight.shape[1]):
        rate = brain.rate[j]
        for k in range(count):
            weight = brain.weight[first + k, j]
            change[k] = fma(weight, rate, change[k])
            if is_on(brain.learning):
                weight = fma(brain.learning[first + k, j] * rate, push[k], weight)
                brain.weight[first + k, j] = clamp(weight, -limit, limit)
    for k in range(count):
        brain.state[first + k] = fma(brain.leak[first + k], change[k], brain.state[first + k])


@equation
def _read_out(brain: Block, output: int) -> Lanes:
    total = brain.readout_bias[output]
    for j in range(len(brain.rate)):
        total = fma(brain.readout[output, j], brain.rate[j], total)
    return total


@equation
def _way_to_band(brain: Block, rate: Lanes) -> Lanes:
    bands, is_low = brain.bands, rate < brain.between_bands
    lower, upper = where(is_low, bands[0], bands[2]), where(is_low, bands[1], bands[3])
    return clamp(rate, lower, upper) - rate
