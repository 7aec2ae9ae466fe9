"""Populations that run every brain on every trial, ordered by brain."""

import math
from collections.abc import Iterator, Mapping

import numpy as np

from bbd_controller.kernels.population import Population, Values, agents_last

_MAX_AGENTS = 4096  # Bounds memory, however many trials are asked for.
_SHORTEST_RUN = 16  # NumPy is slower to repeat a value a few times than to look up each.


def batches(brains: int, trials: int) -> Iterator[tuple[slice, slice]]:
    """Yield the brains and the trials of populations that together hold every pair."""
    batch_size = max(1, _MAX_AGENTS // trials)
    for brain in range(0, brains, batch_size):
        for trial in range(0, trials, _MAX_AGENTS):
            yield slice(brain, brain + batch_size), slice(trial, trial + _MAX_AGENTS)


def fill_by_brain(population: Population, values: Values, trials: int, prefix: str = "") -> None:
    """Set fields from values with brains last. `fill` would take longer than a short trial."""
    blocks, width = len(population.blocks), population.width
    run = math.gcd(trials, width)  # This many consecutive lanes share a brain.
    run = run if run >= _SHORTEST_RUN else 1
    brain = np.arange(0, blocks * width, run).reshape(blocks, -1, 1) // trials
    for name, value in values.items():
        if isinstance(value, Mapping):
            fill_by_brain(population, value, trials, f"{prefix}{name}.")
            continue
        field = agents_last(population.field(prefix + name))
        array = np.array(value, np.float32, ndmin=1)
        runs = field.reshape(*field.shape[:-1], width // run, run)
        runs[...] = array.take(brain, axis=-1, mode="clip")
