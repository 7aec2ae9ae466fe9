"""A reflex holds a brain in a batch by undoing its step, in all but the `fixed` fields."""

import numpy as np
import pytest

from bbd_controller.brains import family_type
from bbd_controller.kernels.population import Population
from tests.support.helpers import EXAMPLE_BRAINS, random_ctrnn


@pytest.mark.parametrize(
    ("file", "changes"),
    [
        (EXAMPLE_BRAINS["kuramoto"][0], {"hebbian_rate_hz": 0.2}),
        (random_ctrnn(5, seed=3), {}),
        (random_ctrnn(5, seed=3, plastic=False), {}),
    ],
)
def test_a_step_changes_no_fixed_field(file, changes):
    family = family_type(file.header.family)
    kernel = family.kernel(family.batch_of(file, 0.02), family.tuning_type(**changes), 0.02)
    state = Population(kernel.layout)
    state.fill({**kernel.constants, **kernel.initial_state(np.arange(1)), "inputs": 1.0})
    state.bind(kernel.observe)()
    before, step = state.blocks.copy(), state.bind(kernel.step)
    for _ in range(200):
        step()
    changed = {n for n in kernel.layout if state.blocks[n].tobytes() != before[n].tobytes()}
    assert "outputs" in changed
    assert "readout" in kernel.fixed
    assert not changed & set(kernel.fixed)
