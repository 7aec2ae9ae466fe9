"""The training objective of one network: its weights, and an initial state for each movement."""

import math
from collections.abc import Sequence

import numpy as np

from bbd_controller.brains.predictive.equations import FEEDBACK, MEAN, SEEN, WEIGHT
from bbd_controller.brains.predictive.network import Network, new_buffer, parts
from bbd_controller.brains.predictive.settings import Design

SETTLING = 3  # A sequence's first steps cannot be predicted, so they are not in the loss.
_INTENTION_STEP = 5.0  # Times the weights' step: an intention is updated once an epoch.


def buffer_of(
    sequences: Sequence[np.ndarray], feedback: float = 0.0
) -> tuple[np.ndarray, np.ndarray]:
    """Return one buffer of (steps, signals) arrays, and where each begins and ends in it."""
    ends = np.cumsum([len(sequence) for sequence in sequences], dtype=np.int64)
    spans, signals = np.c_[np.r_[0, ends[:-1]], ends], sequences[0].shape[1]
    buffer = new_buffer(ends[-1])
    buffer[:, SEEN, :signals] = np.concatenate(sequences)
    for begin, end in spans:
        buffer[begin + SETTLING : end, WEIGHT, :signals] = 1
        buffer[begin + SETTLING : end, FEEDBACK, :signals] = feedback
    return buffer, spans


def rms_error(buffer: np.ndarray) -> float:
    weight, error = buffer[..., WEIGHT, :], buffer[..., MEAN, :] - buffer[..., SEEN, :]
    return math.sqrt((weight * error**2).sum() / weight.sum())


def initial_weights(design: Design, network: Network, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return a matrix of random weights, and one that has 1 for each weight that exists."""
    exists = np.zeros_like(network.matrix)
    for name, part in parts(exists, network.units, network.signals).items():
        part[...] = design.wiring()[name]
    draws = np.random.default_rng(seed).uniform(-1, 1, exists.shape)
    return (draws * exists / math.sqrt(design.fast)).astype(np.float32), exists


class NetworkObjective:
    """Its parameters are the matrix, the mean initial state, and each intention's offset from it.

    Offsets are counted in deviations of a narrow prior, or Adam's steps would overshoot it.
    """

    def __init__(
        self, design: Design, sequences: Sequence[np.ndarray], labels: Sequence[int], seed: int
    ) -> None:
        """`labels` has each sequence's intention, counted from 0."""
        self.design, self.sequence_count, self._labels = design, len(sequences), np.array(labels)
        self.network = Network(design.rate, sequences[0].shape[1], design.variance_floor)
        self._buffer, self._spans = buffer_of(sequences, design.feedback)
        self._numbers = np.diff(self._spans)[:, 0] * self.network.signals
        self._unit = min(1.0, math.sqrt(design.prior_variance))
        # Each sequence has its share of its intention's prior.
        sharers = np.bincount(labels)[labels, None]
        self._prior_weight = self._unit**2 / design.prior_variance / sharers
        matrix, exists = initial_weights(design, self.network, seed)
        intended = np.tile(design.intended, (max(labels) + 1, 1))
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

    def freeze_weights(self) -> None:
        """Let only the initial states learn: an ablation."""
        self.split(self.scales)[0][...] = 0

    def load(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give `network` these weights. Return the mean initial state, and each intention's."""
        matrix, mean, offsets = self.split(parameters)
        self.network.set_matrix(matrix)
        return mean, mean + self._unit * offsets

    def gradient(
        self, parameters: np.ndarray, sequences: np.ndarray, seed: int
    ) -> tuple[float, np.ndarray]:
        labels, (_, states) = self._labels[sequences], self.load(parameters)
        self.network.seed(seed)
        loss, matrix, slopes = self.network.learn(
            self._buffer, self._spans[sequences], states[labels], self.design.noise
        )
        offsets, own = self.split(parameters)[2][labels], np.zeros_like(states)
        pull = self._prior_weight[sequences] * offsets
        np.add.at(own, labels, (self._unit * slopes + pull).astype(np.float32))
        numbers = float(self._numbers[sequences].sum())
        gradient = self.joined(matrix, slopes.sum(axis=0), own) * (self.scales > 0)
        return (loss + float((pull * offsets).sum()) / 2) / numbers, gradient / numbers

    def error(self) -> float:
        return rms_error(self._buffer)
