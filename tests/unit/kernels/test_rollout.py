"""What a rollout skips or rearranges leaves the bytes of the plain computation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.brains.ctrnn import network
from bbd_controller.core.seeds import fresh_seeds
from bbd_controller.kernels import packing, uncompiled
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.population import Population
from bbd_controller.runtime.configure import configure
from bbd_controller.runtime.fusion import Fusion
from bbd_controller.sim import beacon
from bbd_controller.sim.settings import Disturbances
from tests.support.trials import brain_batch

DELAYED = Disturbances(
    sensor_delay_s=(0, 0.63),
    sensor_rate_hz=(100, 100),
    range_noise_m=(0, 0),
    wheel_lag_s=(0, 0),
    wheel_gain=(1, 1),
)


def started(name, trials, workers=1):
    setup = configure(name)
    fusion = Fusion.of(setup, setup.brain_file.header)
    return fusion.start(brain_batch(setup), fresh_seeds(4, trials), workers)


@pytest.mark.parametrize("name", ["phonotaxis", "preference"])
def test_a_stretch_of_ticks_leaves_every_field_as_single_ticks_do(name):
    whole, single = started(name, 70), started(name, 70)
    for batch, stretches in (whole, [45]), (single, [1] * 45):
        next(batch.task.stages())
        batch.follow(stretches)
    assert whole.task.tick == 45
    assert (
        whole.state.blocks.view(np.uint8).tobytes() == single.state.blocks.view(np.uint8).tobytes()
    )


@pytest.mark.parametrize("name", ["phonotaxis", "navigation"])
def test_packing_the_trials_that_go_on_changes_no_score(name, monkeypatch):
    sizes, roll_out = [], packing.roll_out
    monkeypatch.setattr(packing, "roll_out", lambda *a: (sizes.append(a[1].agents), roll_out(*a)))
    packed, plain = started(name, 700, workers=2).finish(), started(name, 700)
    assert len(set(sizes)) > 2
    plain.follow(plain.task.stages())
    np.testing.assert_equal(tuple(packed), tuple(plain.task.score()))


@equation
def _read(world):
    world.range_m = beacon.read_range(world.beacon, world.tick)


@given(st.lists(st.integers(0, 63), min_size=2, max_size=8), st.integers(0, 100))
def test_each_agent_reads_the_range_of_its_own_delay_ago(delays, first_tick):
    layout = beacon.layout(DELAYED, 0.01)
    state = Population({"beacon": layout, "tick": int, "range_m": ()}, len(delays))
    state.fill({"beacon.delay_ticks": delays})
    read = state.bind(_read)
    for step in range(140):
        state.fill({"tick": first_tick + step, "beacon.distance_m": step})
        read()
        assert state["range_m"].tolist() == [max(step - delay, 0) for delay in delays]


@pytest.mark.parametrize(("neurons", "sensing", "plastic"), [(11, 9, False), (3, 1, True)])
def test_neurons_that_advance_together_match_one_at_a_time(neurons, sensing, plastic, monkeypatch):
    random, shapes = np.random.default_rng(0), network.parameter_shapes(neurons, 2, 2, plastic)
    parameters = {name: random.uniform(0.2, 1, (*shape, 20)) for name, shape in shapes.items()}
    parameters["input_weight"][sensing:] = 0
    layout = network.layout(parameters)
    together, alone = Population(layout, 20), Population(layout, 20)
    for state in together, alone:
        state.fill(network.constants(parameters, layout, 0.1))
        state.fill({name: parameters["bias"][: layout[name][0]] for name in ("rate", "inputs")})
    together.bind(network.step)()
    monkeypatch.setenv(uncompiled.VARIABLE, "1")
    for neuron in range(neurons):
        alone.bind(lambda brain, neuron=neuron: network._integrate(brain, neuron, 1))()
    assert together["state"].all()
    for name in "state", "weight":
        assert together[name].tobytes() == alone[name].tobytes()
