"""Functions for kernels that give the same bytes on every CPU, which libm's do not.

Angles inside kernels are in turns (1 turn = 2 pi rad): wrapping one is exact and takes two
instructions.
"""

import math

from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, byte_sum, fma, rint, sqrt, top_bits, where, xorshift

_BYTE_MEAN = 127.5
_EIGHT_BYTES_DEVIATION = math.sqrt(8 * (256**2 - 1) / 12)


@equation
def wrap(angle_turn: Lanes) -> Lanes:
    """Return the same angle within half a turn of zero."""
    return angle_turn - rint(angle_turn)


@equation
def sin_cos(wrapped_turn: Lanes) -> tuple[Lanes, Lanes]:
    """Return the sine and cosine of a wrapped angle, within 1.5e-6 (minimax polynomials)."""
    square = wrapped_turn * wrapped_turn
    sine = fma(square, -12.271262, 41.205395)
    for coefficient in (-76.5801, 81.59618, -41.341423, 6.2831826):
        sine = fma(sine, square, coefficient)
    cosine = fma(square, -21.162601, 58.85255)
    for coefficient in (-85.28685, 64.93028, -19.73905, 1.0):
        cosine = fma(cosine, square, coefficient)
    return sine * wrapped_turn, cosine


@equation
def smaller(a: Lanes, b: Lanes) -> Lanes:
    """Return the smaller of two values."""
    return where(a < b, a, b)


@equation
def larger(a: Lanes, b: Lanes) -> Lanes:
    """Return the larger of two values."""
    return where(a > b, a, b)


@equation
def normal(generator: Lanes) -> tuple[Lanes, Lanes]:
    """Return a sample with mean 0 and standard deviation 1, and the generator's next state.

    It is the sum of eight random bytes: close to Gaussian, and within 4.9 standard deviations.
    """
    first = xorshift(generator)
    second = xorshift(first)
    centred = byte_sum(first) + byte_sum(second) - 8 * _BYTE_MEAN
    return centred * (1 / _EIGHT_BYTES_DEVIATION), second


@equation
def uniform_sample(generator: Lanes) -> tuple[Lanes, Lanes]:
    """Return a uniform sample from [0, 1), and the generator's next state."""
    state = xorshift(generator)
    return top_bits(state) * 2.0**-24, state


@equation
def random_normal(block: Block) -> Lanes:
    """Return a nearly Gaussian sample, of mean 0 and deviation 1, and never beyond 4.9.

    Args:
        block: `world` in a task, or `self` in a brain. Its `generator` follows the trial's seed.
    """
    sample, block.generator = normal(block.generator)
    return sample


@equation
def random_uniform(block: Block) -> Lanes:
    """Return a uniform sample from [0, 1). `block` is as for `random_normal`."""
    sample, block.generator = uniform_sample(block.generator)
    return sample


@equation
def clamp(value: Lanes, low: Lanes, high: Lanes) -> Lanes:
    """Limit a value to a range. NaN stays NaN."""
    return smaller(high, larger(low, value))


@equation
def logistic(x: Lanes) -> Lanes:
    """Return 1 / (1 + exp(-x)) within 3e-6, and never outside [0, 1].

    exp(x / 4) is taken as P(x) / P(-x), its Pade approximant of degree 3, and squared twice.
    """
    x = clamp(x, -16.0, 16.0)
    square = x * x
    even, odd = fma(square, 1 / 160, 1.0), fma(square, 1 / 7680, 1 / 8)
    up, down = fma(odd, x, even), fma(-odd, x, even)
    up, down = up * up, down * down
    up = up * up
    return up / fma(down, down, up)


@equation
def tanh(x: Lanes) -> Lanes:
    """Return the hyperbolic tangent within 6e-6."""
    return fma(logistic(x + x), 2.0, -1.0)


@equation
def exp(x: Lanes) -> Lanes:
    """Return e to the power x within 2e-5 of its value. Beyond -80 and 80 it is flat.

    exp(x / 64) is taken as its Pade approximant of degree 4, and squared six times.
    """
    x = clamp(x, -80.0, 80.0) * (1 / 64)
    square = x * x
    even, odd = fma(fma(square, 1 / 1680, 3 / 28), square, 1.0), fma(square, 1 / 84, 0.5) * x
    excess = (odd + odd) / (even - odd)  # Over 1. Squared in this form, it keeps its digits.
    for _ in range(2):
        excess = excess * (excess + 2)
    value = excess + 1
    for _ in range(4):
        value = value * value
    return value


@equation
def hypot(x: Lanes, y: Lanes) -> Lanes:
    """Return the length of a vector."""
    return sqrt(fma(x, x, y * y))


@equation
def sin(angle_rad: Lanes) -> Lanes:
    """Return the sine."""
    return sin_cos(wrap(angle_rad * (1 / math.tau)))[0]


@equation
def cos(angle_rad: Lanes) -> Lanes:
    """Return the cosine."""
    return sin_cos(wrap(angle_rad * (1 / math.tau)))[1]


@equation
def arctan2_turn(y: Lanes, x: Lanes) -> Lanes:
    """Return the direction of a vector within 1e-6 turns (a minimax polynomial); 0 for none."""
    ratio = smaller(abs(x), abs(y)) / larger(larger(abs(x), abs(y)), 1e-30)
    square = ratio * ratio
    turn = fma(square, -0.0018650985, 0.008378939)
    for coefficient in (-0.01852972, 0.030802859, -0.05293856, 0.15915132):
        turn = fma(turn, square, coefficient)
    turn = turn * ratio
    turn = where(abs(y) > abs(x), 0.25 - turn, turn)
    turn = where(x < 0, 0.5 - turn, turn)
    return where(y < 0, -turn, turn)


@equation
def arctan2(y: Lanes, x: Lanes) -> Lanes:
    """Return the direction of a vector in radians."""
    return arctan2_turn(y, x) * math.tau
