"""The compiled passes over a buffer: running, learning, and fitting an intention or gates."""

import numpy as np

from bbd_controller.brains.predictive.equations import (
    MEAN,
    SEEN,
    Tape,
    Weights,
    add_gradient,
    backward,
    exp,
    forward,
    lane_sum,
)
from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import fma, sqrt
from bbd_controller.kernels.numerics import clamp
from bbd_controller.kernels.vectors import LANES, load, splat, store

_MOMENTUM, _MEMORY = 0.7, 0.9  # Adam's, short because a fit has few iterations.
_CURVATURE = 0.5  # The most that ln(gate . likelihood) has, so a step never overshoots.
_WIDEST_GATE = 8.0  # A more saturated gate would be slow to open again.


@equation
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for unit in range(0, len(target), LANES):
        store(target, unit, load(source, unit))


@equation
def _clear(target: np.ndarray) -> None:
    for unit in range(0, target.size, LANES):
        store(target, unit, splat(0.0))


def run(net: Weights, tape: Tape, buffer: np.ndarray, sampling: float) -> float:
    return forward(net, tape, buffer, 0.0, sampling)


def learn(
    net: Weights,
    tape: Tape,
    buffer: np.ndarray,
    spans: np.ndarray,
    states: np.ndarray,
    noise: float,
    gradient: np.ndarray,
) -> float:
    """Return the loss of the buffer's `spans`, and add its gradient to `gradient`.

    Each span begins in its row of `states`, which is replaced by the gradient there.
    """
    loss = 0.0
    for index in range(len(spans)):
        own = buffer[spans[index, 0] : spans[index, 1]]
        _copy(states[index], tape.state[0])
        loss += forward(net, tape, own, noise, 0.0)
        _clear(tape.adjoint)
        backward(net, tape, own)
        add_gradient(net, tape, len(own), gradient)
        _copy(tape.adjoint, states[index])
    return loss


def pull_back(net: Weights, tape: Tape, buffer: np.ndarray) -> None:
    backward(net, tape, buffer)


def regress(
    net: Weights,
    tape: Tape,
    buffer: np.ndarray,
    bounds: np.ndarray,
    iterations: int,
    scratch: np.ndarray,
) -> float:
    """Move `tape.state[0]` by Adam to where the buffer is likeliest, and return the loss there.

    `bounds` has rows of each unit's rate, lowest state and highest. The best state found is kept.
    """
    state, best, mean, square = tape.state[0], scratch[0], scratch[1], scratch[2]
    rates, lows, highs = bounds[0], bounds[1], bounds[2]
    _clear(scratch)
    _copy(state, best)
    least, mean_fill, square_fill = np.inf, 0.0, 0.0
    for iteration in range(iterations + 2):
        if iteration > iterations:
            _copy(best, state)
        loss = forward(net, tape, buffer, 0.0, 0.0)
        if loss < least:
            least = loss
            _copy(state, best)
        if iteration >= iterations:
            continue
        _clear(tape.adjoint)
        backward(net, tape, buffer)
        mean_fill += (1 - _MOMENTUM) * (1 - mean_fill)
        square_fill += (1 - _MEMORY) * (1 - square_fill)
        for unit in range(0, len(rates), LANES):
            slope, first, second = load(tape.adjoint, unit), load(mean, unit), load(square, unit)
            first = fma(slope - first, 1 - _MOMENTUM, first)
            second = fma(slope * slope - second, 1 - _MEMORY, second)
            store(mean, unit, first)
            store(square, unit, second)
            move = first / mean_fill / (sqrt(second / square_fill) + 1e-8)
            moved = fma(-move, load(rates, unit), load(state, unit))
            store(state, unit, clamp(moved, load(lows, unit), load(highs, unit)))
    return least


def relative_likelihoods(
    buffers: np.ndarray, signals: int, variance: float, gain: float, likelihood: np.ndarray
) -> None:
    """Fill (steps, LANES) with each expert's likelihood over the best's, from their buffers.

    The variance grows by `gain` times the least squared error, so a step that no expert predicts
    favours none.
    """
    for step in range(len(likelihood)):
        row, least = likelihood[step], np.inf
        for expert in range(len(buffers)):
            misfit = 0.0
            for signal in range(signals):
                error = buffers[expert, step, MEAN, signal] - buffers[expert, step, SEEN, signal]
                misfit += error * error
            row[expert], least = misfit, min(least, misfit)
        store(row, 0, exp((least - load(row, 0)) / (2 * (variance + gain * least))))


def fit_gates(
    likelihood: np.ndarray,
    present: np.ndarray,
    stiffness: float,
    iterations: int,
    beta: np.ndarray,
    gate: np.ndarray,
    posterior: np.ndarray,
    carry: np.ndarray,
) -> None:
    """Maximise sum_t ln(gate . likelihood) - stiffness |beta(t) - beta(t - 1)|^2 / 2 in `beta`.

    Arrays are (steps, LANES), an expert to a lane, and `present` is 1 in the lanes that have one.
    The stiffness is taken implicitly, by Thomas's algorithm with the scratch `carry`: a plain step
    would take as many iterations to cross a stretch as the square of its length.
    """
    steps = len(beta)
    for iteration in range(iterations + 1):
        before, carried = splat(0.0), 0.0
        for step in range(steps):
            own = load(beta, step * LANES)
            opening = exp(own) * load(present, 0)
            opening /= lane_sum(gate[step], opening)
            share = opening * load(likelihood, step * LANES)
            share /= lane_sum(posterior[step], share)
            store(gate, step * LANES, opening)
            store(posterior, step * LANES, share)
            if iteration < iterations:
                pivot = _CURVATURE + stiffness * ((step > 0) + (step < steps - 1) - carried)
                before = fma(before, stiffness, fma(own, _CURVATURE, share - opening)) / pivot
                carry[step] = carried = stiffness / pivot
                store(beta, step * LANES, before)
        after = splat(0.0)
        for step in range(steps - 1, -1 if iteration < iterations else steps, -1):
            after = fma(after, carry[step], load(beta, step * LANES))
            store(beta, step * LANES, clamp(after, -_WIDEST_GATE, _WIDEST_GATE))
