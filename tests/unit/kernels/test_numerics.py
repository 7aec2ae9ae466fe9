import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbd_controller.core.seeds import MAX_SEED, fresh_seeds, random_bits, training_seeds, uniform
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.numerics import normal, sin_cos, wrap
from bbd_controller.kernels.population import Population, scalars
from bbd_controller.plotting.decimation import Decimated


@equation
def _trigonometry(block):
    block.sin, block.cos = sin_cos(wrap(block.angle_turn))


@equation
def _draw(block):
    for i in range(len(block.draws)):
        block.draws[i], block.generator = normal(block.generator)


def test_sine_and_cosine_are_within_their_stated_error():
    angle_turn = np.linspace(-3, 3, 200_001, dtype=np.float32)
    population = Population(scalars("angle_turn sin cos"), len(angle_turn))
    population.fill({"angle_turn": angle_turn})
    population.bind(_trigonometry)()
    angle_rad = 2 * np.pi * angle_turn.astype(float)
    assert np.abs(population["sin"] - np.sin(angle_rad)).max() < 1.5e-6
    assert np.abs(population["cos"] - np.cos(angle_rad)).max() < 1.5e-6


def test_noise_is_white_with_unit_deviation_and_gaussian_tails():
    population = Population({"draws": (500,), "generator": ()}, 1000)
    bits = random_bits(np.arange(1000), "test", 1)[0].astype(np.uint32) | np.uint32(1)
    population.fill({"generator": bits.view(np.float32)})
    population.bind(_draw)()
    draws = population["draws"].astype(float)
    assert draws.mean() == pytest.approx(0, abs=0.01)
    assert draws.std() == pytest.approx(1, abs=0.01)
    assert (draws[1:] * draws[:-1]).mean() == pytest.approx(0, abs=0.01)
    assert (np.abs(draws) > 2).mean() == pytest.approx(0.0455, abs=0.003)


@given(st.integers(1, 200))
def test_population_gives_back_what_it_was_filled_with(agents):
    population = Population({"count": int, "inner": {"rows": (2, 3), "one": ()}}, agents)
    rows = np.arange(6 * agents, dtype=np.float32).reshape(2, 3, agents)
    population.fill({"count": 7, "inner": {"rows": rows, "one": 0.5}})
    assert np.array_equal(population["inner.rows"], rows)
    assert population["inner.one"].tolist() == [0.5] * agents
    assert population["count"].tolist() == [7] * agents


def test_values_repeat_for_a_multiple_of_their_agents_and_are_refused_for_others():
    population = Population({"x": (2,)}, 99, width=16, group=2)
    population.fill({"x": [1, 2, 3]})
    assert population["x"].tolist() == [[1, 2, 3] * 33] * 2
    with pytest.raises(ValueError, match="x has 2 values for 99 agents"):
        population.fill({"x": [1, 2]})


def test_a_seeds_draws_do_not_depend_on_its_neighbours():
    batch = uniform(fresh_seeds(3, 1000), "test", (2, 5), count=2)
    assert np.array_equal(batch[:, 17:18], uniform(3_000_017, "test", (2, 5), count=2))
    assert np.histogram(batch, bins=3, range=(2, 5))[0] == pytest.approx([667] * 3, rel=0.1)
    assert abs(np.corrcoef(batch[0], uniform(fresh_seeds(3, 1000), "other")[0])[0, 1]) < 0.1


def test_training_never_uses_a_seed_that_a_user_can_give():
    assert training_seeds(0, "validation", 10_000).min() > MAX_SEED


@given(st.integers(1, 500))
def test_decimated_history_is_bounded_even_and_keeps_both_ends(count):
    history = Decimated(capacity=16)
    for item in range(count):
        history.add(item)
    items = history.items()
    assert (items[0], items[-1]) == (0, count - 1)
    assert min(count, 8) <= len(items) <= 17
    assert len(set(np.diff(items[:-1]))) <= 1
