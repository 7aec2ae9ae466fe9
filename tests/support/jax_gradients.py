"""Our gradients against JAX's. A program of its own: JAX takes 1 GB, and makes forking unsafe."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from bbd_controller.brains.predictive.mixture import Mixture
from bbd_controller.brains.predictive.network import parts
from bbd_controller.brains.predictive.objective import SETTLING, NetworkObjective
from bbd_controller.kernels.memory import aligned
from bbd_controller.kernels.vectors import LANES
from tests.support.predictive import LEVEL, design

KINDS = {
    "RNN": {"middle": 0, "slow": 0, "biases": 0, "fast_tau": 1, "intention": "none"},
    "RNNPB": {"middle": 0, "slow": 0, "intention": "biases"},
    "MTRNN": {"biases": 0, "intention": "slow", "feedback": 0.9, "fast": 30},
    "S-MTRNN": {"variance_floor": 0.001, "prior_variance": 0.01},
}


def jax_loss(own, weights, first, sequence, length):
    """The equations of docs/predictive.md. The sequence is padded beyond `length`."""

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

    steps = np.arange(len(sequence))
    return jax.lax.scan(step, first, (sequence, (steps >= SETTLING) & (steps < length)))[1].sum()


def check_loss_and_gradients(kind):
    own, random = design(**{"variance_floor": 0} | KINDS[kind]), np.random.default_rng(0)
    lengths, labels = np.array([9, 14, 9]), [0, 1, 0]
    padded = random.uniform(-0.8, 0.8, (3, 14, 5)).astype("f4")
    sequences = [each[:length] for each, length in zip(padded, lengths, strict=True)]
    objective = NetworkObjective(own, sequences, labels, seed=1)
    at = objective.start + random.normal(0, 0.3, len(objective.start)).astype("f4") * (
        objective.scales > 0
    )

    def loss(flat):
        matrix, mean, offsets = objective.split(flat)
        states = mean + min(1, own.prior_variance**0.5) * offsets
        weights, total = parts(matrix, len(mean), 5), ((states - mean) ** 2).sum()
        total /= 2 * own.prior_variance
        # One scan for all sequences compiles much faster than one for each.
        losses = jax.vmap(partial(jax_loss, own, weights))(
            states[np.array(labels)], padded, lengths
        )
        total += losses.sum()
        return total / sum(sequence.size for sequence in sequences)

    expected, slopes = jax.jit(jax.value_and_grad(loss))(at)
    found, gradient = objective.gradient(at, np.arange(3), 0)
    np.testing.assert_allclose(found, expected, atol=1e-4, err_msg=kind)
    np.testing.assert_allclose(
        gradient, slopes * (objective.scales > 0), atol=2e-5, rtol=1e-3, err_msg=kind
    )


def check_gates_are_at_a_stationary_point():
    mixture, random = Mixture(LEVEL, 3), np.random.default_rng(0)
    likelihood, beta = aligned(40, LANES), aligned(40, LANES)
    likelihood[:, :3] = random.uniform(0, 1, (40, 3)) ** 6

    def objective(own):
        fit = jnp.log((jax.nn.softmax(own) * likelihood[:, :3]).sum(axis=1)).sum()
        return fit - LEVEL.stiffness * (jnp.diff(own, axis=0) ** 2).sum() / 2

    slope = jax.jit(jax.grad(objective))
    assert np.abs(slope(beta[:, :3])).max() > 0.3
    gate, _ = mixture.fit(likelihood, beta, 500)
    assert np.abs(slope(beta[:, :3])).max() < 2e-3
    np.testing.assert_allclose(gate, jax.nn.softmax(beta[:, :3]), atol=1e-4)


if __name__ == "__main__":
    for name in KINDS:
        check_loss_and_gradients(name)
        print(name)
    check_gates_are_at_a_stationary_point()
    print("gates")
