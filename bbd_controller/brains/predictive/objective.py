"""What one network has to learn from some takes: its weights, and an intention for each name."""

import math
from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.predictive.equations import FEEDBACK, MEAN, SEEN, WEIGHT
from bbd_controller.brains.predictive.network import Network, new_script, parts
from bbd_controller.brains.predictive.settings import Design

SETTLING = 3  # First steps of a take, which no state could foresee: they are heeded, not scored.
_INTENTION_STEP = 5.0  # Times the weights' step: an intention is met once an epoch.


def script_of(takes: Sequence[np.ndarray], feedback: float = 0.0) -> tuple[np.ndarray, np.ndarray]:
    """Return one script of (steps, signals) arrays, and where each begins and ends in it."""
    ends = np.cumsum([len(take) for take in takes], dtype=np.int64)
    spans, signals = np.c_[np.r_[0, ends[:-1]], ends], takes[0].shape[1]
    script = new_script(ends[-1])
    script[:, SEEN, :signals] = np.concatenate(takes)
    for begin, end in spans:
        script[begin + SETTLING : end, WEIGHT, :signals] = 1
        script[begin + SETTLING : end, FEEDBACK, :signals] = feedback
    return script, spans


def rms_error(script: np.ndarray) -> float:
    weight, error = script[..., WEIGHT, :], script[..., MEAN, :] - script[..., SEEN, :]
    return math.sqrt((weight * error**2).sum() / weight.sum())


def newborn(design: Design, network: Network, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a matrix of random weights, and one that has 1 for each weight that exists."""
    exists = np.zeros_like(network.matrix)
    for name, part in parts(exists, network.units, network.signals).items():
        part[...] = design.wiring()[name]
    draws = np.random.default_rng(seed).uniform(-1, 1, exists.shape)
    return (draws * exists / math.sqrt(design.fast)).astype(np.float32), exists


class NetworkObjective:
    """Its parameters are the matrix, the mean initial state, and each intention's offset from it.

    Offsets are counted in deviations of a narrow prior, or Adam's steps would leap across it.
    """

    def __init__(
        self, design: Design, takes: Sequence[np.ndarray], owners: Sequence[int], seed: int
    ) -> None:
        """`owners` has each take's intention, counted from 0."""
        self.design, self.takes, self._owners = design, len(takes), np.array(owners)
        self.network = Network(design.rate, takes[0].shape[1], design.variance_floor)
        self._script, self._spans = script_of(takes, design.feedback)
        self._numbers = np.diff(self._spans)[:, 0] * self.network.signals
        self._unit = min(1.0, math.sqrt(design.prior_variance))
        # Each take bears its share of its intention's prior.
        self._pull = self._unit**2 / design.prior_variance / np.bincount(owners)[owners, None]
        matrix, exists = newborn(design, self.network, seed)
        intended = np.tile(design.intended, (max(owners) + 1, 1))
        offsets = 0.1 * np.random.default_rng([seed, 1]).normal(size=intended.shape) * intended
        self.start = self.joined(matrix, np.zeros(self.network.units), offsets)
        self.scales = self.joined(exists, design.rate > 0, _INTENTION_STEP * intended)

    @staticmethod
    def joined(matrix: np.ndarray, mean: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        return np.concatenate([matrix, mean, offsets], axis=None, dtype=np.float32)

    def split(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        matrix = self.network.matrix
        states = parameters[matrix.size :].reshape(-1, self.network.units)
        return parameters[: matrix.size].reshape(matrix.shape), states[0], states[1:]

    def adopt(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give `network` these weights. Return the mean initial state, and each intention's."""
        matrix, mean, offsets = self.split(parameters)
        self.network.set_matrix(matrix)
        return mean, mean + self._unit * offsets

    def gradient(
        self, parameters: np.ndarray, takes: np.ndarray, seed: int
    ) -> tuple[float, np.ndarray]:
        owners, (_, states) = self._owners[takes], self.adopt(parameters)
        self.network.seed(seed)
        loss, matrix, slopes = self.network.learn(
            self._script, self._spans[takes], states[owners], self.design.noise
        )
        offsets, own = self.split(parameters)[2][owners], np.zeros_like(states)
        pull = self._pull[takes] * offsets
        np.add.at(own, owners, (self._unit * slopes + pull).astype(np.float32))
        numbers = float(self._numbers[takes].sum())
        gradient = self.joined(matrix, slopes.sum(axis=0), own) * (self.scales > 0)
        return (loss + float((pull * offsets).sum()) / 2) / numbers, gradient / numbers

    def error(self) -> float:
        return rms_error(self._script)
