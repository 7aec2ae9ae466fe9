"""Cache-aligned arrays for kernels."""

import math

import numpy as np
from numpy.typing import DTypeLike

CACHE_LINE_BYTES = 64


def aligned(*shape: int, dtype: DTypeLike = np.float32) -> np.ndarray:
    """Return zeros that begin on a cache line, where a vector takes one load."""
    size_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size_bytes + CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE_BYTES
    return memory[start : start + size_bytes].view(dtype).reshape(shape)
