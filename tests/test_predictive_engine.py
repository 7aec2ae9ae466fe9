"""The predictive networks' equations, against JAX's gradients and against closed forms."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from bbd_controller.brains.predictive import dynamics
from bbd_controller.brains.predictive.equations import MEAN, VARIANCE, WEIGHT
from bbd_controller.brains.predictive.lesson import SETTLING, NetworkLesson, script_of
from bbd_controller.brains.predictive.mixture import Mixture, MixtureLesson
from bbd_controller.brains.predictive.network import Network, parts, zeros
from bbd_controller.brains.predictive.taught import Taught
from bbd_controller.core.vectors import LANES
from bbd_controller.learning.descent import Descent, trained
from tests.rig.predictive import LEVEL, design, random_network

KINDS = {
    "RNN": {"middle": 0, "slow": 0, "biases": 0, "fast_tau": 1, "intention": "none"},
    "RNNPB": {"middle": 0, "slow": 0, "intention": "biases"},
    "MTRNN": {"biases": 0, "intention": "slow", "feedback": 0.9, "fast": 30},
    "S-MTRNN": {"variance_floor": 0.001, "prior_variance": 0.01},
}


def jax_loss(own, weights, first, take):
    """The equations of docs/predictive.md."""

    def step(state, row):
        seen, is_settled = row
        active = jnp.tanh(state)
        mean, variance = jnp.tanh(active @ weights["mean"] + weights["mean_bias"]), 1.0
        if own.variance_floor:
            drive = active @ weights["variance"] + weights["variance_bias"]
            variance = jnp.exp(drive) + own.variance_floor
        given = seen + is_settled * own.feedback * (mean - seen)
        drive = active @ weights["recurrent"] + given @ weights["input"] + weights["bias"]
        loss = is_settled * ((mean - seen) ** 2 / variance + jnp.log(variance)).sum() / 2
        return state + own.rate * (drive - state), loss

    return jax.lax.scan(step, first, (take, np.arange(len(take)) >= SETTLING))[1].sum()


@pytest.mark.parametrize("kind", KINDS)
def test_loss_and_gradients_are_those_that_jax_finds(kind):
    own, random = design(**{"variance_floor": 0} | KINDS[kind]), np.random.default_rng(0)
    takes, owners = [random.uniform(-0.8, 0.8, (n, 5)).astype("f4") for n in (9, 14, 9)], [0, 1, 0]
    lesson = NetworkLesson(own, takes, owners, seed=1)
    at = lesson.start + random.normal(0, 0.3, len(lesson.start)).astype("f4") * (lesson.scales > 0)

    def loss(flat):
        matrix, mean, offsets = lesson.split(flat)
        states = mean + min(1, own.prior_variance**0.5) * offsets
        weights, total = parts(matrix, len(mean), 5), ((states - mean) ** 2).sum()
        total /= 2 * own.prior_variance
        for take, owner in zip(takes, owners, strict=True):
            total += jax_loss(own, weights, states[owner], take)
        return total / sum(take.size for take in takes)

    expected, slopes = jax.jit(jax.value_and_grad(loss))(at)
    found, gradient = lesson.gradient(at, np.arange(3), 0)
    assert found == pytest.approx(float(expected), abs=1e-4)
    np.testing.assert_allclose(gradient, slopes * (lesson.scales > 0), atol=2e-5, rtol=1e-3)


def test_levels_meet_only_their_neighbours_and_biases_take_no_input():
    own = design()
    wired = own.wiring()["recurrent"]
    pairs = {(a, b) for a, b in zip(*(own.groups[side] for side in wired.nonzero()), strict=True)}
    assert {("fast", "middle"), ("slow", "middle"), ("biases", "fast")} <= pairs
    assert not {("fast", "slow"), ("slow", "fast"), ("fast", "biases")} & pairs


@pytest.mark.parametrize("drive", [-13.0, -5.0, 0.0, 2.0, 6.0])
def test_variance_and_its_logarithm_are_accurate_over_their_range(drive):
    network = Network(np.ones(1), 1, 1e-6)
    network.parts["variance_bias"][:] = drive
    script, spans = script_of([np.zeros((SETTLING + 1, 1))])
    loss, *_ = network.learn(script, spans, np.zeros((1, 1)), 0)
    assert script[0, VARIANCE, 0] == pytest.approx(np.exp(drive) + 1e-6, rel=1e-4)
    assert 2 * loss == pytest.approx(np.log(np.exp(drive) + 1e-6), abs=1e-3)


def test_error_regression_finds_the_state_behind_a_window_and_moves_only_the_top_level():
    taught = Taught(random_network(variance_floor=0, biases=0))
    network, top = taught.network, taught.design.regressed
    script = dynamics.closed_loop(30)
    network.run(taught.initial[0], script)
    window, _ = script_of([script[:, MEAN, :3]])
    window[:, WEIGHT, :3] = 1
    start = taught.initial[0] + 0.5 * top
    found = network.regress(start, window, taught.freedom(0.02, top), 400)[0]
    np.testing.assert_allclose(found, taught.initial[0], atol=0.1)
    assert (found[~top] == start[~top]).all()


def test_fitted_gates_are_where_the_objective_is_level_by_jax():
    mixture, random = Mixture(LEVEL, 3), np.random.default_rng(0)
    likelihood, beta = zeros(40, LANES), zeros(40, LANES)
    likelihood[:, :3] = random.uniform(0, 1, (40, 3)) ** 6

    def objective(own):
        fit = jnp.log((jax.nn.softmax(own) * likelihood[:, :3]).sum(axis=1)).sum()
        return fit - LEVEL.stiffness * (jnp.diff(own, axis=0) ** 2).sum() / 2

    slope = jax.jit(jax.grad(objective))
    assert np.abs(slope(beta[:, :3])).max() > 0.3
    gate, _ = mixture.fit(likelihood, beta, 500)
    assert np.abs(slope(beta[:, :3])).max() < 2e-3
    np.testing.assert_allclose(gate, jax.nn.softmax(beta[:, :3]), atol=1e-4)


def test_experts_divide_a_stream_of_two_regimes_between_them():
    def stream(order):
        steps = np.arange(40)[:, None]
        regimes = 0.6 * np.sin(steps / 2 + [0, 1.5]), np.full((40, 2), [-0.7, 0.7])
        return np.concatenate([regimes[each] for each in order])

    level = LEVEL.model_copy(update={"experts": 2, "units": 3})
    lesson = MixtureLesson(level, [stream([0, 1, 0]), stream([1, 0, 1])], seed=0)
    lesson.adopt(trained(lesson, Descent(epochs=150, batch=2, rate=0.02), 0))
    winners = lesson.mixture.recognise(stream([1, 1, 0, 1, 0])).argmax(axis=1)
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
