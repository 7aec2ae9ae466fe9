"""A mixture of small networks that compete to predict, and what it has to learn from some takes."""

import math
from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.predictive import passes
from bbd_controller.brains.predictive.equations import MEAN, SEEN, WEIGHT
from bbd_controller.brains.predictive.network import Network, call
from bbd_controller.brains.predictive.objective import newborn, script_of
from bbd_controller.brains.predictive.settings import Design
from bbd_controller.core.config import Count, Settings, setting
from bbd_controller.kernels.memory import aligned
from bbd_controller.kernels.vectors import LANES

_GATE_STEP = 20.0  # Times the weights' step.
_GATE_ITERATIONS, _SETTLED_ITERATIONS = 3, 200  # For a step of training, and to recognise.


class Level(Settings):
    experts: Count = setting("Networks that compete.", 2, LANES)
    units: Count = setting("Units of each.", 1, 128)
    tau: float = setting("Their time constant, in this level's steps.", 1, 1000)
    variance: float = setting("Of an expert's error; less makes the contest sharper.", 1e-4, 10)
    stiffness: float = setting("How strongly a gate keeps to its neighbours in time.", 0, 1000)
    noise: float = setting("Deviation of the noise on their input, in training.", 0, 1)

    @property
    def design(self) -> Design:
        """Of one expert."""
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

    def likelihood(self, scripts: np.ndarray) -> np.ndarray:
        """Return (steps, LANES) from the script that each expert has run."""
        result = aligned(scripts.shape[1], LANES)
        call(passes.weigh, scripts, self.experts[0].signals, self.level.variance, result)
        return result

    def recognise(self, take: np.ndarray) -> np.ndarray:
        """Return the gates that explain a whole take best."""
        return self._explain(take)[0]

    def error(self, take: np.ndarray) -> float:
        """Return the RMS error of its predictions of a take, with those gates."""
        return math.sqrt(self.mean_square(*self._explain(take)))

    def _explain(self, take: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        scripts, beta = self.scripts(take), aligned(len(take), LANES)
        return self.fit(self.compete(scripts), beta, _SETTLED_ITERATIONS)[0], scripts

    def scripts(self, take: np.ndarray) -> np.ndarray:
        return np.stack([script_of([take])[0]] * len(self.experts))

    def mean_square(self, gate: np.ndarray, scripts: np.ndarray) -> float:
        errors = np.einsum("tk,kts->ts", gate, scripts[:, :, MEAN]) - scripts[0, :, SEEN]
        return float(np.mean(errors[:, : self.experts[0].signals] ** 2))

    def compete(self, scripts: np.ndarray) -> np.ndarray:
        """Run each expert on its script from rest, and return their likelihoods."""
        for expert, script in zip(self.experts, scripts, strict=True):
            expert.run(np.zeros(expert.units), script)
        return self.likelihood(scripts)

    def fit(
        self, likelihood: np.ndarray, beta: np.ndarray, iterations: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Improve `beta` in place. Return the gates, and each expert's share of the credit."""
        gate, posterior = np.empty_like(beta), np.empty_like(beta)
        fixed = likelihood, self._present, self.level.stiffness, iterations
        call(passes.fit_gates, *fixed, beta, gate, posterior, np.empty(len(beta)))
        return gate[:, : len(self.experts)], posterior[:, : len(self.experts)]


class MixtureObjective:
    """Its parameters are each expert's matrix, and the gates' `beta` at each step of each take."""

    def __init__(self, level: Level, takes: Sequence[np.ndarray], seed: int) -> None:
        self.takes, self._level, design = len(takes), level, level.design
        self.mixture = Mixture(level, takes[0].shape[1])
        experts = self.mixture.experts
        self._scripts = [self.mixture.scripts(take) for take in takes]
        self._errors = np.zeros(len(takes))
        self._ends = np.cumsum([len(take) for take in takes])
        matrices, exists = zip(
            *(newborn(design, each, seed * LANES + k) for k, each in enumerate(experts)),
            strict=True,
        )
        beta = np.zeros((self._ends[-1], len(experts)))
        self.start = np.concatenate([matrices, beta], axis=None, dtype=np.float32)
        self.scales = np.concatenate([exists, beta + _GATE_STEP], axis=None, dtype=np.float32)

    def _split(self, parameters: np.ndarray) -> tuple[np.ndarray, list[np.ndarray]]:
        count, matrix = self._level.experts, self.mixture.experts[0].matrix
        matrices, beta = np.split(parameters, [count * matrix.size])
        by_take = np.split(beta.reshape(-1, count), self._ends[:-1])
        return matrices.reshape(count, *matrix.shape), by_take

    def adopt(self, parameters: np.ndarray) -> list[np.ndarray]:
        """Give the experts these weights, and return each take's `beta`.

        Each expert's averages zero, or the first to get ahead would take every step for good.
        """
        matrices, betas = self._split(parameters)
        for expert, matrix in zip(self.mixture.experts, matrices, strict=True):
            expert.set_matrix(matrix)
        mean = np.concatenate(betas).mean(axis=0)
        return [beta - mean for beta in betas]

    def gradient(
        self, parameters: np.ndarray, takes: np.ndarray, seed: int
    ) -> tuple[float, np.ndarray]:
        betas, gradient = self.adopt(parameters), np.zeros_like(parameters)
        (matrices, beta_slopes), experts = self._split(gradient), self.mixture.experts
        rest, signals = np.zeros((1, self._level.units)), experts[0].signals
        loss = numbers = 0.0
        for take in takes:
            scripts, span = self._scripts[take], np.array([[0, len(betas[take])]])
            beta, likelihood = aligned(len(betas[take]), LANES), self.mixture.compete(scripts)
            beta[:, : len(experts)] = betas[take]
            gate, credit = self.mixture.fit(likelihood, beta, _GATE_ITERATIONS)
            beta_slopes[take][...] = betas[take] - beta[:, : len(experts)]  # Its step is uphill.
            self._errors[take] = self.mixture.mean_square(gate, scripts)
            scripts[:, :, WEIGHT, :signals] = credit.T[..., None] / self._level.variance
            for expert, script, matrix in zip(experts, scripts, matrices, strict=True):
                expert.seed(seed + int(take))
                own, slope, _ = expert.learn(script, span, rest, self._level.noise)
                matrix += slope
                loss += own
            numbers += len(beta) * signals
        return loss / numbers, gradient * (self.scales > 0) / numbers

    def error(self) -> float:
        return math.sqrt(self._errors.mean())
