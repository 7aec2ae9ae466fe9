"""Random starting conditions, each a pure function of a seed.

NumPy's generators may change their streams between releases, and are slow to make by the thousand.
"""

import zlib

import numpy as np
from numpy.typing import ArrayLike

MAX_SEED = 10**18
MAX_BATCH_SEED = 10**11
MAX_TRIALS = 10**6
MAX_RUNS = 1000
_FIRST_TRAINING_SEED = 2**63
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
# As arrays, which NumPy takes in half the time of its scalars.
_ROUNDS = [
    (np.array(shift, np.uint64), np.array(factor, np.uint64))
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB))
]
_LAST_SHIFT = np.array(31, np.uint64)


def _mix(x: np.ndarray) -> np.ndarray:
    """SplitMix64's output function, in place."""
    for shift, factor in _ROUNDS:
        x ^= x >> shift
        x *= factor
    x ^= x >> _LAST_SHIFT
    return x


def random_bits(seeds: ArrayLike, purpose: str, count: int) -> np.ndarray:
    """Return (count, seeds) 64-bit draws. Each purpose has its own stream."""
    start = _mix(np.array(seeds, np.uint64, ndmin=1) + _GOLDEN)
    start = _mix(start ^ np.uint64(zlib.crc32(purpose.encode())))
    return _mix(start + np.arange(1, count + 1, dtype=np.uint64)[:, None] * _GOLDEN)


def uniform(
    seeds: ArrayLike, purpose: str, span: tuple[float, float] = (0.0, 1.0), count: int = 1
) -> np.ndarray:
    """Return (count, seeds) draws from [low, high)."""
    low, high = span
    if not count or np.array_equal(low, high):  # As for each disturbance that is switched off.
        return low + np.zeros((count, np.size(seeds)))
    fraction = (random_bits(seeds, purpose, count) >> np.uint64(11)) / 2.0**53
    return np.asarray(low + (high - low) * fraction)


def fresh_seeds(seed: int, trials: int) -> np.ndarray:
    """Return the seeds of a batch of trials. `bbd run --seed` repeats any one of them."""
    return np.arange(trials, dtype=np.uint64) + np.uint64(seed * MAX_TRIALS)


def training_seeds(seed: int, purpose: str, trials: int) -> np.ndarray:
    """Return seeds above MAX_SEED, so that no run or evaluation repeats a trial from training."""
    return np.asarray(random_bits(seed, purpose, trials)[:, 0] | np.uint64(_FIRST_TRAINING_SEED))


def next_seeds(seeds: ArrayLike) -> np.ndarray:
    """Return the seed of an environment's episode after each. They too are above MAX_SEED."""
    return np.asarray(random_bits(seeds, "next episode", 1)[0] | np.uint64(_FIRST_TRAINING_SEED))


def generator_state(seeds: ArrayLike, name: str) -> np.ndarray:
    """Return the first state of a kernel's xorshift generator for each seed."""
    bits = random_bits(seeds, name, 1)[0].astype(np.uint32) | np.uint32(1)  # Never zero.
    return np.asarray(bits.view(np.float32))
