"""Small circuits under constant input: equilibria, their stability, nullclines and paths."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.brains.ctrnn.network import check_step
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError

MAX_NEURONS = 6  # The search for equilibria starts from a grid.
_STARTS, _NEWTON_STEPS, _HALVINGS = 4096, 60, 30
_MERGE_DISTANCE = 1e-4  # States nearer than this are one equilibrium.


class Equilibrium(NamedTuple):
    state: np.ndarray
    eigenvalues_hz: np.ndarray

    @property
    def stability(self) -> Literal["stable", "unstable", "saddle", "marginal"]:
        growth = self.eigenvalues_hz.real
        if (np.abs(growth) < 1e-7).any():
            return "marginal"
        return "stable" if growth.max() < 0 else "unstable" if growth.min() > 0 else "saddle"


@dataclass(frozen=True)
class Circuit:
    """A small CTRNN under constant input. In every method, neurons are the last axis of `state`.

    Attributes:
        weight: The weights, as (target, source).
        bias: Each neuron's bias.
        gain: Each neuron's gain.
        tau_s: Each neuron's time constant.
        drive: The constant input to each neuron.
    """

    weight: np.ndarray
    bias: np.ndarray
    gain: np.ndarray
    tau_s: np.ndarray
    drive: np.ndarray

    def __post_init__(self) -> None:
        n = np.size(self.bias)
        for name, given in vars(self).items():
            value, shape = np.asarray(given, float), (n, n) if name == "weight" else (n,)
            if value.shape != shape or not np.isfinite(value).all():
                raise UserError(f"{name} should be finite numbers of shape {shape}")
            object.__setattr__(self, name, value)
        if (self.tau_s <= 0).any():
            raise UserError("tau_s should be above zero")

    @classmethod
    def of(cls, file: BrainFile, inputs: ArrayLike) -> "Circuit":
        """Return a brain's network with its initial weights and constant inputs."""
        weight, bias, gain, tau_s = (file.arrays[n] for n in ("weight", "bias", "gain", "tau_s"))
        return cls(weight, bias, gain, tau_s, file.arrays["input_weight"] @ np.asarray(inputs))

    def rate(self, state: np.ndarray) -> np.ndarray:
        """Return each neuron's output, from 0 to 1."""
        return np.asarray((1 + np.tanh(self.gain * (state + self.bias) / 2)) / 2)

    def flow(self, state: np.ndarray) -> np.ndarray:
        """Return the state's rate of change, per second."""
        return np.asarray((self.rate(state) @ self.weight.T + self.drive - state) / self.tau_s)

    def jacobian(self, state: np.ndarray) -> np.ndarray:
        """Return the derivative of `flow` by the state."""
        rate = self.rate(state)
        slope = (self.gain * rate * (1 - rate))[..., None, :]
        return np.asarray((self.weight * slope - np.eye(len(self.bias))) / self.tau_s[:, None])

    def bounds(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the corners of the box that every path enters and never leaves."""
        low, high = np.minimum(self.weight, 0), np.maximum(self.weight, 0)
        return self.drive + low.sum(axis=1), self.drive + high.sum(axis=1)

    def equilibria(self) -> list[Equilibrium]:
        """Return the equilibria, each with its `state`, `stability` and `eigenvalues_hz`.

        Newton's method starts from a grid, for up to 6 neurons. With several, it may miss some.
        """
        if (n := len(self.bias)) > MAX_NEURONS:
            raise UserError(f"equilibria are found for {MAX_NEURONS} neurons at most, not {n}")
        side = np.linspace(0, 1, round(_STARTS ** (1 / n)) | 1)
        rates = np.stack(np.meshgrid(*[side] * n), axis=-1).reshape(-1, n)
        # Two starts for each: the state that those rates would drive, and the one that gives them.
        inner = 2 * np.arctanh(np.clip(2 * rates - 1, -0.999, 0.999))
        from_rates = inner / np.where(self.gain == 0, 1, self.gain) - self.bias
        state = np.vstack([rates @ self.weight.T + self.drive, from_rates])
        moving = np.arange(len(state))
        for _ in range(_NEWTON_STEPS):
            before = state[moving]
            jacobian = self.jacobian(before)
            jacobian[np.linalg.det(jacobian) == 0] = -np.eye(n)
            step = np.linalg.solve(jacobian, self.flow(before)[..., None])[..., 0]
            state[moving] = np.clip(before - step, *self.bounds())
            moving = moving[np.abs(state[moving] - before).max(axis=1) > 1e-14]
        converged = state[np.abs(self.flow(state) * self.tau_s).max(axis=1) < 1e-12]
        found = []
        while len(converged):
            found.append(Equilibrium(converged[0], np.linalg.eigvals(self.jacobian(converged[0]))))
            converged = converged[np.abs(converged - converged[0]).max(axis=1) > _MERGE_DISTANCE]
        return sorted(found, key=lambda each: each.state.round(6).tolist())

    def nullcline(self, neuron: int, points: int = 2000) -> np.ndarray:
        """Return a line of states of a two-neuron circuit at which this neuron is at rest.

        Rows of NaN separate the curve's branches.
        """
        if len(self.bias) != 2:
            raise UserError(f"nullclines are drawn for 2 neurons, not {len(self.bias)}")
        other, (low, high) = 1 - neuron, self.bounds()
        if self.weight[neuron, other] * self.gain[other] == 0:  # Straight lines.
            own = [neuron]
            drive = self.drive[own] + self.weight[neuron, other] / 2
            parts = self.bias[own], self.gain[own], self.tau_s[own], drive
            curve, lines = np.zeros((points, 2)), []
            for rest in Circuit(self.weight[np.ix_(own, own)], *parts).equilibria():
                curve[:, neuron] = rest.state[0]
                curve[:, other] = np.linspace(low[other] - 1, high[other] + 1, points)
                lines += [curve.copy(), np.full((1, 2), np.nan)]
            return np.vstack(lines)
        own_state = np.linspace(low[neuron], high[neuron], points)
        for _ in range(_HALVINGS):  # A branch ends in an asymptote, which even steps would miss.
            ends = np.flatnonzero(np.diff(np.isnan(self._resting(neuron, own_state))))
            own_state = np.insert(own_state, ends + 1, (own_state[ends] + own_state[ends + 1]) / 2)
        return np.column_stack([own_state, self._resting(neuron, own_state)])[:, [neuron, other]]

    def _resting(self, neuron: int, own_state: np.ndarray) -> np.ndarray:
        """Return the other neuron's state at which this one rests, or NaN if there is none."""
        other = 1 - neuron
        from_itself = self.weight[neuron, neuron] * self.rate(own_state[:, None])[:, neuron]
        needed = (own_state - from_itself - self.drive[neuron]) / self.weight[neuron, other]
        needed = np.where((needed > 0) & (needed < 1), needed, np.nan)
        return np.asarray(np.log(needed / (1 - needed)) / self.gain[other] - self.bias[other])

    def paths(self, starts: ArrayLike, duration_s: float, steps: int = 2000) -> np.ndarray:
        """Return the states at `steps` + 1 even times, time first (fourth-order Runge-Kutta)."""
        dt_s, states = duration_s / steps, [np.asarray(starts, float)]
        check_step("tau_s", self.tau_s.min(), dt_s, cure="take more steps")
        for _ in range(steps):
            slopes = [self.flow(states[-1])]
            for share in (0.5, 0.5, 1):
                slopes.append(self.flow(states[-1] + share * dt_s * slopes[-1]))
            states.append(states[-1] + dt_s * np.average(slopes, 0, weights=(1, 2, 2, 1)))
        return np.array(states)
