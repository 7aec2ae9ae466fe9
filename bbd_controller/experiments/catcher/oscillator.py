"""The hand-built circuit that gives the catcher its own instructions.

Two neurons oscillate while nothing is in sight. An object drives them to one of two fixed
points, depending on their phase, and the first neuron's rate is the instruction. The paper gives no
parameters; these are ours, and so is a third neuron that pools the noisy rays into "in sight".
"""

import numpy as np

from bbd_controller.brains.ctrnn.analysis import Circuit
from bbd_controller.core.brain_file import BrainFile

_WEIGHT = np.array([[6.0, 2.0], [-2.0, 6.0]])
_BIAS = np.array([-4.0, -2.0])
_FROM_SIGHT = np.array([-1.0, 5.0])
_TAU_S = 0.15
# The pool is on above this many rays in the mean, and is slow enough to ignore single misreadings.
_POOL_RAYS, _POOL_GAIN, _POOL_TAU_S = 0.6, 30.0, 0.5
INSTRUCTION_NEURON = -3  # The first of the three, which come last in the joined network.


def circuit(in_sight: bool) -> Circuit:
    return Circuit(_WEIGHT, _BIAS, np.ones(2), np.full(2, _TAU_S), _FROM_SIGHT * in_sight)


def attach(instructed: BrainFile, is_linked: bool = True) -> BrainFile:
    """Return a catcher in which the circuit takes the place of the last input.

    Unless it `is_linked`, the circuit runs but that input stays at zero.
    """
    arrays = instructed.arrays
    n = len(arrays["bias"])
    weight = np.pad(arrays["weight"], (0, 3))
    weight[:n, n] = arrays["input_weight"][:, -1] * is_linked
    weight[n:-1, n:] = np.column_stack([_WEIGHT, _FROM_SIGHT])
    input_weight = np.pad(arrays["input_weight"][:, :-1], ((0, 3), (0, 0)))
    input_weight[-1] = 1
    joined = {
        "weight": weight,
        "input_weight": input_weight,
        "bias": np.append(arrays["bias"], [*_BIAS, -_POOL_RAYS]),
        "gain": np.append(arrays["gain"], [1, 1, _POOL_GAIN]),
        "tau_s": np.append(arrays["tau_s"], [_TAU_S, _TAU_S, _POOL_TAU_S]),
        "readout": np.pad(arrays["readout"], ((0, 0), (0, 3))),
        "readout_bias": arrays["readout_bias"],
    }
    header = instructed.header
    return BrainFile(header, joined).fitted(header.inputs[:-1], header.outputs)
