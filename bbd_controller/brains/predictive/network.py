"""A predictive network in memory, and the passes over it as methods."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from hashlib import shake_128
from typing import Any

import numpy as np

from bbd_controller.brains.predictive import passes
from bbd_controller.brains.predictive.equations import FIELDS, Tape, Weights
from bbd_controller.kernels.compiler import compiled
from bbd_controller.kernels.memory import aligned
from bbd_controller.kernels.vectors import LANES

_COMPILED: dict[Callable[..., Any], Callable[..., Any]] = {}


def call(function: Callable[..., Any], *arguments: Any) -> Any:
    """Run a kernel. Its arguments must always have the same types."""
    if function not in _COMPILED:
        _COMPILED[function] = compiled(function, *arguments)
    return _COMPILED[function](*arguments)


def new_buffer(*steps: int) -> np.ndarray:
    return aligned(*steps, len(FIELDS), LANES)


def parts(matrix: np.ndarray, units: int, signals: int) -> dict[str, np.ndarray]:
    """Return views of the weights in a matrix, each (sources, targets), without the padding."""
    width = matrix.shape[-1] - 2 * LANES
    inner, outer = slice(units), slice(width, width + signals)
    spread = slice(width + LANES, width + LANES + signals)
    return {
        "recurrent": matrix[..., inner, inner],
        "input": matrix[..., outer, inner],
        "bias": matrix[..., -1, inner],
        "mean": matrix[..., inner, outer],
        "mean_bias": matrix[..., -1, outer],
        "variance": matrix[..., inner, spread],
        "variance_bias": matrix[..., -1, spread],
    }


class Network:
    """`rate` is 1 / tau for each unit, with tau in steps. The weights start at zero."""

    def __init__(self, rate: np.ndarray, signals: int, variance_floor: float) -> None:
        self.units, self.signals = len(rate), signals
        self.width = width = -(-self.units // LANES) * LANES
        self.matrix = aligned(width + LANES + 1, width + 2 * LANES)
        self.parts = parts(self.matrix, self.units, signals)
        transposed = aligned(width + 2 * LANES, width + LANES)
        rate, floor = self.padded(rate), float(variance_floor)
        self.weights = Weights(self.matrix, transposed, rate, self.units, signals, floor)
        self.generator = aligned(LANES)
        self._scratch = aligned(3, width)
        self.tape = self._new_tape(0)
        self.seed(0)

    def padded(self, by_unit: np.ndarray) -> np.ndarray:
        result = aligned(*by_unit.shape[:-1], self.width)
        result[..., : by_unit.shape[-1]] = by_unit
        return result

    def seed(self, seed: int) -> None:
        """Give each lane's xorshift generator a state of its own, which is never zero."""
        bits = np.frombuffer(shake_128(str(seed).encode()).digest(4 * LANES), "<u4")
        self.generator.view(np.uint32)[:] = bits | 1

    def set_parts(self, arrays: Mapping[str, np.ndarray]) -> None:
        for name, part in self.parts.items():
            part[...] = arrays[name]
        self.set_matrix(self.matrix)

    def set_matrix(self, matrix: np.ndarray) -> None:
        self.matrix[...] = matrix
        self.weights.transposed[...] = self.matrix[:-1].T

    @contextmanager
    def holding(self, units: np.ndarray) -> Iterator[None]:
        """Within it, the units of this mask keep their state."""
        rate = self.weights.rate[: self.units]
        before, rate[units] = rate.copy(), 0
        try:
            yield
        finally:
            rate[:] = before

    def _new_tape(self, steps: int) -> Tape:
        state, source, delta = (aligned(steps + 1, self.width + n * LANES) for n in range(3))
        return Tape(state, source, delta, aligned(self.width), self.generator, aligned(LANES))

    def _tape_for(self, steps: int) -> Tape:
        if steps >= len(self.tape.state):
            self.tape = self._new_tape(steps)
        return self.tape

    def run(self, state: np.ndarray, buffer: np.ndarray, sampling: float = 0.0) -> np.ndarray:
        """Fill in the buffer's predictions. Return the state before each row and after the last.

        The states are on the tape, which the next pass overwrites.
        """
        tape = self._tape_for(len(buffer))
        tape.state[0, : self.units] = state[: self.units]
        call(passes.run, self.weights, tape, buffer, float(sampling))
        return tape.state[: len(buffer) + 1, : self.units]

    def regress(
        self, state: np.ndarray, buffer: np.ndarray, bounds: np.ndarray, iterations: int
    ) -> np.ndarray:
        """As `run`, but first fit the state to the buffer. `bounds` is padded already."""
        tape = self._tape_for(len(buffer))
        tape.state[0, : self.units] = state[: self.units]
        call(passes.regress, self.weights, tape, buffer, bounds, iterations, self._scratch)
        return tape.state[: len(buffer) + 1, : self.units]

    def learn(
        self, buffer: np.ndarray, spans: np.ndarray, states: np.ndarray, noise: float
    ) -> tuple[float, np.ndarray, np.ndarray]:
        """Return the loss of (begin, end) spans, and its gradients: the matrix's, the states'."""
        tape = self._tape_for(int((spans[:, 1] - spans[:, 0]).max()))
        gradient, slopes = aligned(*self.matrix.shape), self.padded(states)
        loss = call(passes.learn, self.weights, tape, buffer, spans, slopes, float(noise), gradient)
        return loss, gradient, slopes[:, : self.units]

    def pull_back(self, state: np.ndarray, buffer: np.ndarray, vectors: np.ndarray) -> np.ndarray:
        """Return each row of `vectors` times the Jacobian of a run whose loss weights are 0."""
        self.run(state, buffer)
        adjoint, pulled = self.tape.adjoint, np.empty_like(vectors)
        for vector, result in zip(vectors, pulled, strict=True):
            adjoint[:] = self.padded(vector)
            call(passes.pull_back, self.weights, self.tape, buffer)
            result[:] = adjoint[: self.units]
        return pulled
