"""A mixture of small networks that compete to predict, and its training objective."""

import math
from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.predictive import passes
from bbd_controller.brains.predictive.equations import MEAN, SEEN, WEIGHT
from bbd_controller.brains.predictive.network import Network, call
from bbd_controller.brains.predictive.objective import buffer_of, initial_weights
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.kernels.memory import aligned
from bbd_controller.kernels.vectors import LANES

_GATE_STEP = 20.0  # Times the weights' step.
_GATE_ITERATIONS, _SETTLED_ITERATIONS = 3, 200  # For a step of training, and to recognise.


class Level(Settings):
    experts: Count = setting("Networks that compete.", 2, LANES)
    units: Count = setting("Units of each expert.", 1, 128)
    tau: float = setting("Their time constant, in this level's steps.", 1, 1000)
    variance: float = setting(
        "Variance of an expert's error; less sharpens the competition.", 1e-4, 10
    )
    stiffness: float = setting("How strongly the gates are smoothed over time.", 0, 1000)
    noise: float = setting("Deviation of the noise on their input, in training.", 0, 1)

    @property
    def design(self) -> Design:
        """The design of one expert."""
        absent = {"middle": 0, "slow": 0, "biases": 0, "middle_tau": 1, "slow_tau": 1}
        plain = {"intention": "none", "prior_variance": 1, "variance_floor": 0, "feedback": 0}
        own = {"fast": self.units, "fast_tau": self.tau, "noise": self.noise}
        return Design.model_validate({**absent, **plain, **own})


class Mixture:
    def __init__(self, level: Level, signals: int) -> None:
        self.level = level
        self.experts = [Network(level.design.rate, signals, 0) for _ in range(level.experts)]
        self._present = aligned(LANES)
        self._present[: level.experts] = 1

    def likelihood(self, buffers: np.ndarray, variance_gain: float = 0.0) -> np.ndarray:
        """Return (steps, LANES) from the buffer that each expert has run."""
        result, signals = aligned(buffers.shape[1], LANES), self.experts[0].signals
        spread = self.level.variance, float(variance_gain)
        call(passes.relative_likelihoods, buffers, signals, *spread, result)
        return result

    def recognise(self, sequence: np.ndarray) -> np.ndarray:
        """Return the gates that explain a whole sequence best."""
        return self._explain(sequence)[0]

    def error(self, sequence: np.ndarray) -> float:
        """Return the RMS error of its predictions of a sequence, with those gates."""
        return math.sqrt(self.mean_square(*self._explain(sequence)))

    def _explain(self, sequence: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        buffers, beta = self.buffers(sequence), aligned(len(sequence), LANES)
        return self.fit(self.compete(buffers), beta, _SETTLED_ITERATIONS)[0], buffers

    def buffers(self, sequence: np.ndarray) -> np.ndarray:
        return np.stack([buffer_of([sequence])[0]] * len(self.experts))

    def mean_square(self, gate: np.ndarray, buffers: np.ndarray) -> float:
        errors = np.einsum("tk,kts->ts", gate, buffers[:, :, MEAN]) - buffers[0, :, SEEN]
        return float(np.mean(errors[:, : self.experts[0].signals] ** 2))

    def compete(self, buffers: np.ndarray) -> np.ndarray:
        """Run each expert on its buffer from rest, and return their likelihoods."""
        for expert, buffer in zip(self.experts, buffers, strict=True):
            expert.run(np.zeros(expert.units), buffer)
        return self.likelihood(buffers)

    def fit(
        self, likelihood: np.ndarray, beta: np.ndarray, iterations: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Improve `beta` in place. Return the gates, and each expert's posterior."""
        gate, posterior = np.empty_like(beta), np.empty_like(beta)
        fixed = likelihood, self._present, self.level.stiffness, iterations
        call(passes.fit_gates, *fixed, beta, gate, posterior, np.empty(len(beta)))
        return gate[:, : len(self.experts)], posterior[:, : len(self.experts)]


class MixtureObjective:
    """Its parameters are each expert's matrix, and `beta` at each step of each sequence."""

    competes = True  # If not, every expert learns equally from every step: an ablation.

    def __init__(self, level: Level, sequences: Sequence[np.ndarray], seed: int) -> None:
        self.sequence_count, self._level, design = len(sequences), level, level.design
        self.mixture = Mixture(level, sequences[0].shape[1])
        experts = self.mixture.experts
        self._buffers = [self.mixture.buffers(sequence) for sequence in sequences]
        self._errors = np.zeros(len(sequences))
        self._ends = np.cumsum([len(sequence) for sequence in sequences])
        drawn = [initial_weights(design, each, seed * LANES + k) for k, each in enumerate(experts)]
        matrices, exists = zip(*drawn, strict=True)
        beta = np.zeros((self._ends[-1], len(experts)))
        self.start = np.concatenate([matrices, beta], axis=None, dtype=np.float32)
        self.scales = np.concatenate([exists, beta + _GATE_STEP], axis=None, dtype=np.float32)

    def _split(self, parameters: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        count, matrix = self._level.experts, self.mixture.experts[0].matrix
        matrices, beta = np.split(parameters, [count * matrix.size])
        by_sequence = np.split(beta.reshape(-1, count), self._ends[:-1])
        return matrices.reshape(count, *matrix.shape), by_sequence

    def load(self, parameters: np.ndarray) -> list[np.ndarray]:
        """Give the experts these weights, and return each sequence's `beta`.

        Each expert's `beta` has zero mean. Otherwise the first to lead would always win.
        """
        matrices, betas = self._split(parameters)
        for expert, matrix in zip(self.mixture.experts, matrices, strict=True):
            expert.set_matrix(matrix)
        mean = np.concatenate(betas).mean(axis=0)
        return [beta - mean for beta in betas]

    def gradient(
        self, parameters: np.ndarray, sequences: np.ndarray, seed: int
    ) -> tuple[float, np.ndarray]:
        betas, gradient = self.load(parameters), np.zeros_like(parameters)
        (matrices, beta_slopes), experts = self._split(gradient), self.mixture.experts
        rest, signals = np.zeros((1, self._level.units)), experts[0].signals
        loss = numbers = 0.0
        for sequence in sequences:
            buffers, span = self._buffers[sequence], np.array([[0, len(betas[sequence])]])
            beta, likelihood = aligned(len(betas[sequence]), LANES), self.mixture.compete(buffers)
            beta[:, : len(experts)] = betas[sequence]
            gate, posterior = self.mixture.fit(likelihood, beta, _GATE_ITERATIONS)
            beta_slopes[sequence][...] = betas[sequence] - beta[:, : len(experts)]  # Ascent.
            self._errors[sequence] = self.mixture.mean_square(gate, buffers)
            share = posterior.T[..., None] if self.competes else 1 / len(experts)
            buffers[:, :, WEIGHT, :signals] = share / self._level.variance
            for expert, buffer, matrix in zip(experts, buffers, matrices, strict=True):
                expert.seed(seed + int(sequence))
                own, slope, _ = expert.learn(buffer, span, rest, self._level.noise)
                matrix += slope
                loss += own
            numbers += len(beta) * signals
        return loss / numbers, gradient * (self.scales > 0) / numbers

    def error(self) -> float:
        return math.sqrt(self._errors.mean())
