"""Functions for kernels that give the same bytes on every CPU, which libm's do not.

Angles inside kernels are in turns (1 turn = 2 pi rad): wrapping one is exact and takes two
instructions.
"""

import math

from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import Lanes, byte_sum, fma, rint, top_bits, where, xorshift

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
    sin = fma(square, -12.271262, 41.205395)
    for coefficient in (-76.5801, 81.59618, -41.341423, 6.2831826):
        sin = fma(sin, square, coefficient)
    cos = fma(square, -21.162601, 58.85255)
    for coefficient in (-85.28685, 64.93028, -19.73905, 1.0):
        cos = fma(cos, square, coefficient)
    return sin * wrapped_turn, cos


@equation
def smaller(a: Lanes, b: Lanes) -> Lanes:
    return where(a < b, a, b)


@equation
def larger(a: Lanes, b: Lanes) -> Lanes:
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
