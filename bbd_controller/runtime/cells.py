"""Fused trials under many settings at once: each lane of a population has its own."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy as np

from bbd_controller.brains.batch import BrainBatch
from bbd_controller.core.brain import TUNING
from bbd_controller.experiments.base import Score
from bbd_controller.kernels.population import (
    Layout,
    Values,
    record_type,
    widest,
    without_capacities,
)
from bbd_controller.runtime.fusion import Fusion

_AGENTS_AT_ONCE, _BYTES_AT_ONCE = 8192, 2**25  # Bound memory, also under long sensor delays.


def replaced(settings: Any, key: str, value: Any) -> Any:
    """Return settings with a value that has been checked already, which is much the faster."""
    name, _, rest = key.partition(".")
    inner = replaced(getattr(settings, name), rest, value) if rest else value
    return settings.model_copy(update={name: inner})


def _joined(parts: Sequence[Any], agents: int) -> Any:
    """Put trees of values, each for so many agents, side by side."""
    if isinstance(parts[0], Mapping):
        return {name: _joined([part[name] for part in parts], agents) for name in parts[0]}
    if np.ndim(parts[0]) == 0:
        return parts[0] if len(set(parts)) == 1 else np.repeat(parts, agents)
    whole = (np.broadcast_to(part, (*np.shape(part)[:-1], agents)) for part in parts)
    return np.concatenate(list(whole), axis=-1)


def _picked(values: Values, index: np.ndarray) -> Any:
    if isinstance(values, Mapping):
        return {name: _picked(value, index) for name, value in values.items()}  # type: ignore[arg-type]
    return values[..., index] if np.ndim(values) else values


def _groups(items: Sequence[Any], key: Callable[[Any], Hashable]) -> list[list[int]]:
    indices = defaultdict(list)
    for index, item in enumerate(items):
        indices[key(item)].append(index)
    return list(indices.values())


def score_cells(
    fusion: Fusion,
    worlds: Sequence[Any],
    tunings: Sequence[Any],
    brains: BrainBatch,
    seeds: np.ndarray,
    workers: int,
    others: Sequence[Layout] = (),
) -> Score:
    """Return arrays of (worlds, tunings, brains, trials). Worlds differ only in `lane_keys`.

    The kernel's buffers also fit the `others` world layouts, so that several calls may share it.
    """
    layouts = [fusion.world_layout(world) for world in worlds]
    kernels = [fusion.kernel(brains, tuning) for tuning in tunings]
    shape, parts, order = (len(worlds), len(tunings), brains.size, len(seeds)), [], []
    for places, variants in itertools.product(
        _groups(layouts, without_capacities), _groups(kernels, lambda kernel: repr(kernel.layout))
    ):
        key = without_capacities(layouts[places[0]])
        alike = [each for each in others if without_capacities(each) == key]
        layout = widest([*(layouts[place] for place in places), *alike])
        constants = _joined([kernels[variant].constants for variant in variants], brains.size)
        room = _BYTES_AT_ONCE // record_type(layout, 1).itemsize
        at_once = min(_AGENTS_AT_ONCE, 1 << max(room, 1).bit_length() - 1)
        group = len(places), len(variants), brains.size, len(seeds)
        for first in range(0, total := int(np.prod(group)), at_once):
            agents = np.arange(first, min(first + at_once, total))
            place, variant, brain, trial = np.unravel_index(agents, group)
            picked = _picked(constants, variant * brains.size + brain)
            kernel = kernels[variants[0]]._replace(constants=picked)
            present = [worlds[index] for index in places[place[0] : place[-1] + 1]]
            values = _world_values(fusion, present, place - place[0], seeds[trial])
            batch = fusion.lay_out(
                brains.select(brain), kernel, seeds[trial], 1, layout, values, workers
            )
            parts.append(batch.finish())
            cell = np.array(places)[place], np.array(variants)[variant], brain, trial
            order.append(np.ravel_multi_index(cell, shape))
    in_order = np.argsort(np.concatenate(order))
    return Score.joined(parts).map(lambda values: values[in_order].reshape(shape))


def _world_values(
    fusion: Fusion, worlds: Sequence[Any], place: np.ndarray, seeds: np.ndarray
) -> Any:
    """Return the first values of each agent, which is in the world at its `place`."""
    distinct, trial = np.unique(seeds, return_inverse=True)
    values = _joined([fusion.world_values(world, distinct) for world in worlds], len(distinct))
    return _picked(values, place * len(distinct) + trial)


def score_grid(
    fusion: Fusion,
    brain: BrainBatch,
    axes: Mapping[str, Sequence[Any]],
    rows: range,
    seeds: np.ndarray,
    workers: int,
) -> Score:
    """Return arrays with a dimension for each axis, and trials last. Of the first, only `rows`."""
    config, (first_key, first_values) = fusion.config, next(iter(axes.items()))
    ends = () if first_key.startswith(TUNING) else (min(first_values), max(first_values))
    others = [fusion.world_layout(replaced(config, first_key, value)) for value in ends]
    axes = {**axes, first_key: [first_values[row] for row in rows]}
    of_brain = [key for key in axes if key.startswith(TUNING)]
    of_world = [key for key in axes if key not in of_brain]

    def each(keys: list[str]) -> list[Any]:
        configs = [config]
        for key in keys:
            configs = [replaced(one, key, value) for one in configs for value in axes[key]]
        return configs

    tunings, keys = [one.tuning for one in each(of_brain)], of_world + of_brain
    score = score_cells(fusion, each(of_world), tunings, brain, seeds, workers, others)
    shape, order = [len(axes[key]) for key in keys], [keys.index(key) for key in axes]
    return score.map(lambda values: values.reshape(*shape, -1).transpose(*order, -1))
