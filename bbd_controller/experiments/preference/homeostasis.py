"""Counts how long a plastic CTRNN's neurons stay in the bands of rates that go with each light."""

from typing import Any

import numpy as np

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import where
from bbd_controller.runtime.vector_task import Shaping


@equation
def is_high_for(light: Any, neuron: Any) -> Any:
    """Whether it is the neuron's high band that goes with the light. Mirror images agree."""
    return neuron // 2 % 2 == light


@equation
def _count(world: Block) -> None:
    bands, rate = world.bands, world.brain.rate
    for light in range(2):
        count = bands.inside[light]
        for neuron in range(len(rate)):
            band = int(is_high_for(light, neuron))
            is_inside = abs(rate[neuron] - bands.middle[band]) <= bands.half_width[band]
            count += where(is_inside, 1, 0)
        bands.inside[light] = count


def counter(edges: np.ndarray) -> Shaping:
    """`edges` has the low band's two and then the high band's, for each brain."""
    low, high = edges[::2], edges[1::2]
    layout = dict.fromkeys(("inside", "middle", "half_width"), (2,))
    constants = {"middle": (low + high) / 2, "half_width": (high - low) / 2}
    return Shaping({"bands": layout}, {"bands": constants}, _count)
