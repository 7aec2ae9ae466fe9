"""The stochastic MTRNN in JAX and PyTorch, with all that can be taken out of the loop taken out."""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import torch

Arrays = dict[str, Any]


class Job(NamedTuple):
    parameters: Arrays  # The network's parts; `state`, the mean initial state; and `offsets`.
    exists: Arrays  # 1 for each of them that learns.
    rate: np.ndarray
    seen: np.ndarray  # (steps, takes, signals)
    weight: np.ndarray  # (steps, 1, 1)
    floor: float
    prior_variance: float


def _misfit(xp: Any, job: Job, weights: Arrays, states: Any, seen: Any) -> Any:
    active = xp.tanh(states)
    mean = xp.tanh(active @ weights["mean"] + weights["mean_bias"])
    variance = xp.exp(active @ weights["variance"] + weights["variance_bias"]) + job.floor
    return ((mean - seen) ** 2 / variance + xp.log(variance)) / 2


def _jax_loss(job: Job, weights: Arrays, first: Any, seen: Any, weight: Any) -> Any:
    def step(state: Any, drive: Any) -> Any:
        return state + job.rate * (jnp.tanh(state) @ weights["recurrent"] + drive - state), state

    _, states = jax.lax.scan(step, first, seen @ weights["input"] + weights["bias"])
    return (weight * _misfit(jnp, job, weights, states, seen)).sum()


def jax_training(job: Job) -> tuple[Callable[[], None], float, np.ndarray]:
    """Return an epoch of Adam, and the first loss and gradient of the recurrent weights."""

    def loss(own: Arrays) -> Any:
        total = _jax_loss(job, own, own["state"] + own["offsets"], job.seen, job.weight)
        return (total + (own["offsets"] ** 2).sum() / (2 * job.prior_variance)) / job.seen.size

    @jax.jit
    def update(own: Arrays, mean: Arrays, square: Arrays) -> Any:
        value, slopes = jax.value_and_grad(loss)(own)
        slopes = {name: slope * job.exists[name] for name, slope in slopes.items()}
        mean = {name: 0.9 * mean[name] + 0.1 * slopes[name] for name in own}
        square = {name: 0.99 * square[name] + 0.01 * slopes[name] ** 2 for name in own}
        own = {n: own[n] - 1e-3 * mean[n] / (jnp.sqrt(square[n]) + 1e-10) for n in own}
        return (own, mean, square), value, slopes["recurrent"]

    nothing = jax.tree.map(jnp.zeros_like, job.parameters)
    now, value, slope = update(jax.tree.map(jnp.asarray, job.parameters), nothing, nothing)

    def epoch() -> None:
        nonlocal now
        now = jax.block_until_ready(update(*now))[0]

    return epoch, float(value), np.asarray(slope)


def torch_training(job: Job) -> tuple[Callable[[], None], float, np.ndarray]:
    torch.set_num_threads(1)
    own = {name: torch.tensor(value, requires_grad=True) for name, value in job.parameters.items()}
    exists = {name: torch.tensor(value) for name, value in job.exists.items()}
    rate, seen, weight = map(torch.tensor, (job.rate, job.seen, job.weight))
    adam, losses = torch.optim.Adam(own.values(), 1e-3), []

    def epoch() -> None:
        adam.zero_grad()
        states = [own["state"] + own["offsets"]]
        for drive in (seen[:-1] @ own["input"] + own["bias"]).unbind():
            target = torch.addmm(drive, states[-1].tanh(), own["recurrent"])
            states.append(torch.lerp(states[-1], target, rate))
        total = (weight * _misfit(torch, job, own, torch.stack(states), seen)).sum()
        loss = (total + (own["offsets"] ** 2).sum() / (2 * job.prior_variance)) / seen.numel()
        loss.backward()
        for name, value in own.items():
            value.grad *= exists[name]
        adam.step()
        losses.append(loss.item())

    epoch()
    return epoch, losses[0], np.array(own["recurrent"].grad.tolist())


def jax_regression(job: Job, rates: np.ndarray, iterations: int) -> Callable[[Any, Any], Any]:
    """Return a function from a state and a window to the best state that Adam meets."""

    @jax.jit
    def regress(first: Any, seen: Any) -> Any:
        def iterate(count: Any, carried: Any) -> Any:
            state, mean, square, best, least = carried
            value, slope = jax.value_and_grad(_jax_loss, 2)(job, job.parameters, state, seen, 1.0)
            mean, square = 0.7 * mean + 0.3 * slope, 0.9 * square + 0.1 * slope**2
            move = mean / (1 - 0.7**count) / (jnp.sqrt(square / (1 - 0.9**count)) + 1e-8)
            best = jnp.where(value < least, state, best)
            return state - rates * move, mean, square, best, jnp.minimum(value, least)

        start = first, 0 * first, 0 * first, first, jnp.inf
        return jax.lax.fori_loop(1, iterations + 2, iterate, start)[3]

    return lambda first, seen: np.asarray(regress(first, seen))
