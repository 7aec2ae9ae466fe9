"""Convolution along one axis, as a product with a band of taps that is summed in registers.

Every index is into one flat `memory`, and none is checked. Rows are whole vectors. Blocks may read
past an array's last row, but store nothing there.
"""

from typing import Any

import numpy as np

from bbd_controller.kernels.compiler import equation
from bbd_controller.kernels.lanes import Lanes, fma
from bbd_controller.kernels.vectors import LANES, broadcast, load, splat, store

BLOCK_ROWS = 8  # Enough independent sums to keep two pipelines full.
BLOCK_CELLS = 4 * LANES


@equation
def _sources(first: int, count: int, band: Any) -> Any:
    """Return two ranges of the cells that reach `count` cells; the second is a wrapped part."""
    size, reach, circular = band
    low, high = first - reach, min(first + count, size) + reach
    if not circular or high - low >= size:
        return (0, size, 0, 0) if circular else (max(low, 0), min(high, size), 0, 0)
    if low < 0:
        return 0, high, low + size, size
    return low, min(high, size), 0, max(high - size, 0)


@equation
def _put(memory: np.ndarray, at: int, value: Lanes, adds: int) -> None:
    store(memory, at, load(memory, at) + value if adds else value)


@equation
def _block(memory: np.ndarray, numbers: Any, vectors: Any, ranges: Any, target: Any) -> None:
    """Give row r of the target the sum over k of numbers[r, k] * vectors[k]."""
    (first, row, step), (vector, vector_step), (out, out_row, rows, adds) = numbers, vectors, target
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = splat(0)
    for part in range(2):
        for k in range(ranges[2 * part], ranges[2 * part + 1]):
            v, at = load(memory, vector + k * vector_step), first + k * step
            s0 = fma(broadcast(memory, at), v, s0)
            s1 = fma(broadcast(memory, at + row), v, s1)
            s2 = fma(broadcast(memory, at + 2 * row), v, s2)
            s3 = fma(broadcast(memory, at + 3 * row), v, s3)
            s4 = fma(broadcast(memory, at + 4 * row), v, s4)
            s5 = fma(broadcast(memory, at + 5 * row), v, s5)
            s6 = fma(broadcast(memory, at + 6 * row), v, s6)
            s7 = fma(broadcast(memory, at + 7 * row), v, s7)
    sums = s0, s1, s2, s3, s4, s5, s6, s7
    for index in range(BLOCK_ROWS):
        if index < rows:
            _put(memory, out + index * out_row, sums[index], adds)


@equation
def across_rows(memory: np.ndarray, op: np.ndarray) -> None:
    source, taps, out, adds, size, reach, circular, batches, stride = op[:9]
    for start in range(0, batches * size * stride, size * stride):
        for row in range(0, size, BLOCK_ROWS):
            ranges = _sources(row, BLOCK_ROWS, (size, reach, circular))
            for at in range(start, start + stride, LANES):
                target = out + at + row * stride, stride, size - row, adds
                _block(memory, (taps + row, 1, -1), (source + at, stride), ranges, target)


@equation
def along_rows(memory: np.ndarray, op: np.ndarray) -> None:
    source, taps, out, adds, size, reach, circular, rows, stride = op[:9]
    for row in range(0, rows, BLOCK_ROWS):
        for cell in range(0, size, LANES):
            ranges = _sources(cell, LANES, (size, reach, circular))
            target = out + row * stride + cell, stride, rows - row, adds
            _block(memory, (source + row * stride, stride, 1), (taps + cell, -1), ranges, target)


@equation
def along_line(memory: np.ndarray, op: np.ndarray) -> None:
    source, taps, out, adds, size, reach, circular = op[:7]
    for cell in range(0, size, BLOCK_CELLS):
        ranges = _sources(cell, BLOCK_CELLS, (size, reach, circular))
        s0 = s1 = s2 = s3 = splat(0)
        for part in range(2):
            for k in range(ranges[2 * part], ranges[2 * part + 1]):
                rate, at = broadcast(memory, source + k), taps + cell - k
                s0 = fma(rate, load(memory, at), s0)
                s1 = fma(rate, load(memory, at + LANES), s1)
                s2 = fma(rate, load(memory, at + 2 * LANES), s2)
                s3 = fma(rate, load(memory, at + 3 * LANES), s3)
        sums = s0, s1, s2, s3
        for index in range(4):
            if cell + index * LANES < size:
                _put(memory, out + cell + index * LANES, sums[index], adds)
