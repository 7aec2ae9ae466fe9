"""A predictive network's steps, and backpropagation through them. Neighbouring units share lanes.

    c = tanh(u)      mean = tanh(W_m c + b_m)      variance = exp(W_v c + b_v) + floor
    x = seen + feedback (mean - seen) + noise      u <- u + (W_c c + W_x x + b - u) / tau

One matrix holds every weight. Its rows are the sources: units, signals, and a constant 1. Its
columns are the targets: units, means and variances. Each part is padded to whole vectors.
"""

from typing import NamedTuple

import numpy as np

from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import Lanes, fma, sqrt
from bbd_controller.kernels.numerics import clamp, logistic, normal
from bbd_controller.kernels.vectors import LANES, load, splat, store

# A buffer has these fields for each step. The last two are written by `forward`.
SEEN, FEEDBACK, WEIGHT, MEAN, VARIANCE = FIELDS = range(5)
_ROW = len(FIELDS) * LANES


class Weights(NamedTuple):
    matrix: np.ndarray  # (width + 17, width + 32), where `width` is the units, padded.
    transposed: np.ndarray  # Without the biases.
    rate: np.ndarray  # 1 / tau. A parametric bias has 0, and keeps its initial state.
    units: int
    signals: int
    variance_floor: float  # 0 for a network that predicts no variance: it is then 1.


class Tape(NamedTuple):
    """The values that a pass records, a row for each step."""

    state: np.ndarray  # u
    source: np.ndarray  # c and x
    delta: np.ndarray  # The loss's gradient at each column of the matrix.
    adjoint: np.ndarray  # Its gradient at u: after `backward`, at the initial state.
    generator: np.ndarray
    total: np.ndarray  # Scratch, for summing lanes.


@equation
def tanh(x: Lanes) -> Lanes:
    return fma(logistic(x + x), 2.0, -1.0)


@equation
def exp(x: Lanes) -> Lanes:
    """Within 1e-5 of its value from -20 to 20, and constant beyond: a Pade approximant, squared."""
    x = clamp(x, -20.0, 20.0) * (1 / 32)
    square = x * x
    even, odd = fma(square, 1 / 10, 1.0), fma(square, 1 / 120, 1 / 2)
    power = fma(odd, x, even) / fma(-odd, x, even)
    for _ in range(5):
        power = power * power
    return power


@equation
def log(x: Lanes) -> Lanes:
    """Within 1e-4 from 1e-6 to 1e3: the series of artanh, at the eighth root."""
    root = sqrt(sqrt(sqrt(x)))
    ratio = (root - 1.0) / (root + 1.0)
    square, series = ratio * ratio, splat(0.0)
    for term in range(27, 0, -2):
        series = fma(series, square, 16 / term)
    return series * ratio


@equation
def lane_sum(scratch: np.ndarray, values: Lanes) -> float:
    store(scratch, 0, values)
    total = 0.0
    for lane in range(LANES):
        total += scratch[lane]
    return total


@equation
def _dot(matrix: np.ndarray, column: int, vector: np.ndarray, first: int, count: int) -> Lanes:
    """Return vector[first:][:count] @ matrix[first:][:count], for one vector of columns.

    Four sums run side by side, since each must wait for its last term. The padding is zero.
    """
    stride = matrix.shape[1]
    a = b = c = d = splat(0.0)
    for row in range(first, first + count, 4):
        at, own = row * stride + column, np.uintp(row)  # Unsigned, so numba checks no sign.
        a = fma(load(matrix, at), vector[own], a)
        b = fma(load(matrix, at + stride), vector[own + np.uintp(1)], b)
        c = fma(load(matrix, at + 2 * stride), vector[own + np.uintp(2)], c)
        d = fma(load(matrix, at + 3 * stride), vector[own + np.uintp(3)], d)
    return (a + b) + (c + d)


@equation
def forward(net: Weights, tape: Tape, buffer: np.ndarray, noise: float, sampling: float) -> float:
    """Predict each row of the buffer from `tape.state[0]`, and return the loss.

    That is the weighted negative log-likelihood, without its constant. Inputs get noise of the
    deviation `noise`, plus `sampling` times the predicted deviation.
    """
    matrix, width = net.matrix, len(net.rate)
    biases, loss = (width + LANES) * matrix.shape[1], splat(0.0)
    for step in range(len(buffer)):
        state, source, row = tape.state[step], tape.source[step], step * _ROW
        for unit in range(0, width, LANES):
            store(source, unit, tanh(load(state, unit)))
        mean = tanh(_dot(matrix, width, source, 0, net.units) + load(matrix, biases + width))
        seen, variance = load(buffer, row + SEEN * LANES), splat(1.0)
        misfit = (mean - seen) * (mean - seen)
        if net.variance_floor:
            drive = _dot(matrix, width + LANES, source, 0, net.units)
            variance = exp(drive + load(matrix, biases + width + LANES)) + net.variance_floor
            misfit = misfit / variance + log(variance)
        loss = fma(misfit, load(buffer, row + WEIGHT * LANES), loss)
        store(buffer, row + MEAN * LANES, mean)
        store(buffer, row + VARIANCE * LANES, variance)

        given = fma(load(buffer, row + FEEDBACK * LANES), mean - seen, seen)
        if noise or sampling:
            draw, generator = normal(load(tape.generator, 0))
            store(tape.generator, 0, generator)
            given = fma(draw, fma(sqrt(variance), sampling, noise), given)
        store(source, width, given)
        for unit in range(0, width, LANES):
            drive = _dot(matrix, unit, source, 0, net.units) + load(matrix, biases + unit)
            drive += _dot(matrix, unit, source, width, net.signals)
            old = load(state, unit)
            store(state, width + unit, fma(load(net.rate, unit), drive - old, old))  # The next row.
    return lane_sum(tape.total, loss) / 2


@equation
def backward(net: Weights, tape: Tape, buffer: np.ndarray) -> None:
    """Carry `tape.adjoint` from the state after the last row to the first, adding each error."""
    back, width, adjoint = net.transposed, len(net.rate), tape.adjoint
    for step in range(len(buffer) - 1, -1, -1):
        source, delta, row = tape.source[step], tape.delta[step], step * _ROW
        for unit in range(0, width, LANES):
            store(delta, unit, load(adjoint, unit) * load(net.rate, unit))
        mean, variance = load(buffer, row + MEAN * LANES), load(buffer, row + VARIANCE * LANES)
        error, precision = mean - load(buffer, row + SEEN * LANES), 1.0 / variance
        weight = load(buffer, row + WEIGHT * LANES) * precision
        fed_back = load(buffer, row + FEEDBACK * LANES) * _dot(back, width, delta, 0, net.units)
        store(delta, width, fma(weight, error, fed_back) * fma(-mean, mean, 1.0))
        spread = weight * fma(-error * error, precision, 1.0) * (variance - net.variance_floor)
        store(delta, width + LANES, spread * (0.5 if net.variance_floor else 0.0))
        for unit in range(0, width, LANES):
            pull = _dot(back, unit, delta, 0, net.units)
            pull += _dot(back, unit, delta, width, net.signals)
            if net.variance_floor:
                pull += _dot(back, unit, delta, width + LANES, net.signals)
            active, kept = load(source, unit), load(adjoint, unit) - load(delta, unit)
            store(adjoint, unit, fma(pull, fma(-active, active, 1.0), kept))


@equation
def add_gradient(net: Weights, tape: Tape, steps: int, gradient: np.ndarray) -> None:
    """Add source.T @ delta, and the biases' share, to an array shaped as the matrix."""
    width, stride = len(net.rate), gradient.shape[1]
    for column in range(0, stride if net.variance_floor else stride - LANES, LANES):
        for row in range(0, net.units, 4):
            _add_rows(tape, steps, gradient, row, column)
        for row in range(width, width + (net.signals if column < width else 0), 4):
            _add_rows(tape, steps, gradient, row, column)
        at = (width + LANES) * stride + column
        total = load(gradient, at)
        for step in range(steps):
            total += load(tape.delta, step * stride + column)
        store(gradient, at, total)


@equation
def _add_rows(tape: Tape, steps: int, gradient: np.ndarray, row: int, column: int) -> None:
    stride, own = gradient.shape[1], np.uintp(row)
    at = row * stride + column
    a, b = load(gradient, at), load(gradient, at + stride)
    c, d = load(gradient, at + 2 * stride), load(gradient, at + 3 * stride)
    for step in range(steps):
        delta, source = load(tape.delta, step * stride + column), tape.source[step]
        a, b = fma(delta, source[own], a), fma(delta, source[own + np.uintp(1)], b)
        c, d = fma(delta, source[own + np.uintp(2)], c), fma(delta, source[own + np.uintp(3)], d)
    store(gradient, at, a)
    store(gradient, at + stride, b)
    store(gradient, at + 2 * stride, c)
    store(gradient, at + 3 * stride, d)
