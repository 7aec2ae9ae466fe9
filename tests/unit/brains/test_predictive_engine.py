"""The predictive networks' equations, against closed forms."""

import numpy as np
import pytest

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.equations import MEAN, VARIANCE, WEIGHT
from bbd_controller.brains.predictive.mixture import MixtureObjective
from bbd_controller.brains.predictive.network import Network
from bbd_controller.brains.predictive.objective import SETTLING, buffer_of
from bbd_controller.brains.predictive.trained import TrainedNetwork
from bbd_controller.learning.descent import Descent, trained
from tests.support.predictive import LEVEL, design, random_network


def test_levels_connect_only_to_their_neighbours_and_biases_take_no_input():
    own = design()
    wired = own.wiring()["recurrent"]
    pairs = {(a, b) for a, b in zip(*(own.groups[side] for side in wired.nonzero()), strict=True)}
    assert {("fast", "middle"), ("slow", "middle"), ("biases", "fast")} <= pairs
    assert not {("fast", "slow"), ("slow", "fast"), ("fast", "biases")} & pairs


def test_top_down_coupling_reaches_the_lower_network_only_through_its_bias():
    own = design(coupling="top_down")
    wired = own.wiring()["recurrent"]
    pairs = {f"{a} {b}" for a, b in zip(*(own.groups[s] for s in wired.nonzero()), strict=True)}
    upper = {"biases slow", "slow slow", "slow middle", "middle slow"}
    assert pairs == {*upper, "middle fast", "fast fast"}
    assert set(own.groups[own.regressed]) == {"middle", "slow", "biases"}
    with pytest.raises(ValueError, match="needs middle and slow units"):
        design(coupling="top_down", middle=0)


@pytest.mark.parametrize("drive", [-13.0, -5.0, 0.0, 2.0, 6.0])
def test_variance_and_its_logarithm_are_accurate_over_their_range(drive):
    network = Network(np.ones(1), 1, 1e-6)
    network.parts["variance_bias"][:] = drive
    buffer, spans = buffer_of([np.zeros((SETTLING + 1, 1))])
    loss, *_ = network.learn(buffer, spans, np.zeros((1, 1)), 0)
    assert buffer[0, VARIANCE, 0] == pytest.approx(np.exp(drive) + 1e-6, rel=1e-4)
    assert 2 * loss == pytest.approx(np.log(np.exp(drive) + 1e-6), abs=1e-3)


def test_error_regression_finds_the_state_behind_a_window_and_moves_only_the_top_level():
    model = TrainedNetwork(random_network(variance_floor=0, biases=0))
    network, top = model.network, model.design.regressed
    buffer = dynamics.closed_loop(30)
    network.run(model.initial[0], buffer)
    window, _ = buffer_of([buffer[:, MEAN, :3]])
    window[:, WEIGHT, :3] = 1
    start = model.initial[0] + 0.5 * top
    found = network.regress(start, window, model.bounds(0.02, top), 400)[0]
    np.testing.assert_allclose(found, model.initial[0], atol=0.1)
    assert (found[~top] == start[~top]).all()


def test_experts_divide_a_stream_of_two_regimes_between_them():
    def stream(order):
        steps = np.arange(40)[:, None]
        regimes = 0.6 * np.sin(steps / 2 + [0, 1.5]), np.full((40, 2), [-0.7, 0.7])
        return np.concatenate([regimes[each] for each in order])

    level = LEVEL.model_copy(update={"experts": 2, "units": 3})
    objective = MixtureObjective(level, [stream([0, 1, 0]), stream([1, 0, 1])], seed=0)
    objective.load(trained(objective, Descent(epochs=150, batch=2, rate=0.02), 0))
    winners = objective.mixture.recognise(stream([1, 1, 0, 1, 0])).argmax(axis=1)
    assert abs(np.corrcoef(winners, np.repeat([1, 1, 0, 1, 0], 40))[0, 1]) > 0.8


def test_lyapunov_exponents_of_a_contracting_network_are_its_eigenvalues():
    network = Network(np.ones(3), 1, 0)
    network.parts["recurrent"][:] = [[0.9, 0.3, 0], [0, 0.7, 0.2], [0, 0, 0.5]]
    network.set_matrix(network.matrix)
    found = dynamics.attractor(network, np.full(3, 0.1), 400)
    np.testing.assert_allclose(found.exponents, np.log([0.9, 0.7]), atol=2e-3)
    assert found.is_a(dynamics.FIXED_POINT)


def test_spectrum_tells_the_four_kinds_apart():
    turn, logistic_map = np.arange(4000) * 0.27, [0.3]
    for _ in turn:
        logistic_map.append(3.99 * logistic_map[-1] * (1 - logistic_map[-1]))
    series = 0 * turn, np.sin(turn) + np.sin(3 * turn) / 2, np.sin(turn) + np.sin(2**0.5 * turn)
    found = [dynamics.kind_by_spectrum(np.c_[each]) for each in (*series, logistic_map)]
    assert tuple(found) == dynamics.KINDS
