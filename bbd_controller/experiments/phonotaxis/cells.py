"""Trials under many settings at once: each lane of a population has its own."""

import itertools
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bbd_controller.brains.oscillator import kuramoto
from bbd_controller.brains.oscillator.brain import checked_parameters
from bbd_controller.brains.oscillator.tuning import Tuning, tuned
from bbd_controller.core.brain import TUNING
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.experiments.phonotaxis import batch, scores, task
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.experiments.phonotaxis.scores import Scores
from bbd_controller.kernels.population import Population, Values

KEYS = (TUNING, "disturbances.", "task.goal_")  # How the settings begin that lanes may differ in.
DELAY = "disturbances.sensor_delay_s"
_AGENTS_AT_ONCE, _READINGS_AT_ONCE = 8192, 2**22  # Bound memory, also under long delays.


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


def _kind(config: PhonotaxisConfig) -> str:
    """Worlds of one kind share a kernel. The room that it has for a delay changes no result."""
    layout: Any = task.world_layout(config)
    return repr(layout | {"beacon": layout["beacon"] | {"history_m": None}})


def run(
    worlds: Sequence[PhonotaxisConfig],
    tunings: Sequence[Tuning],
    parameters: Mapping[str, np.ndarray],
    seeds: np.ndarray,
    workers: int,
    room_s: float = 0.0,
) -> Scores:
    """Return scores of shape (worlds, tunings, brains, trials). Worlds differ only in `KEYS`.

    The kernel has room for a delay of `room_s` at least, so that several calls may share it.
    """
    brains, kinds = parameters["frequency_radps"].shape[-1], defaultdict(list)
    variants = _joined([tuned(parameters, tuning) for tuning in tunings], brains)
    most_plastic = max(tunings, key=lambda tuning: tuning.hebbian_rate_hz)
    layout = kuramoto.layout(parameters, plastic=most_plastic.hebbian_rate_hz > 0)
    minds = kuramoto.constants(variants, layout, worlds[0].dt_s)
    for number, world in enumerate(worlds):
        kinds[_kind(world)].append(number)
    parts, shape = [], (len(tunings) * brains, len(seeds))
    for numbers in kinds.values():
        widest = max((worlds[n] for n in numbers), key=lambda w: w.disturbances.sensor_delay_s[1])
        widest = replaced(widest, "tuning", most_plastic)
        if room_s > widest.disturbances.sensor_delay_s[1]:
            widest = replaced(widest, DELAY, (room_s, room_s))
        depth = 1 + round(widest.disturbances.sensor_delay_s[1] * widest.rate_hz)
        at_once = min(_AGENTS_AT_ONCE, 1 << (_READINGS_AT_ONCE // depth).bit_length() - 1)
        total = len(numbers) * shape[0] * shape[1]
        for first in range(0, total, at_once):
            agents = np.arange(first, min(first + at_once, total))
            place, mind, trial = np.unravel_index(agents, (len(numbers), *shape))
            trials = task.lay_out(widest, _picked(parameters, mind % brains), seeds[trial])
            trials.fill({"brain": _picked(minds, mind)})
            _place(
                trials, [worlds[n] for n in numbers[place[0] : place[-1] + 1]], place, seeds[trial]
            )
            task.run_until(trials, widest.ticks, workers)
            parts.append(scores.score(trials, widest))
    order = np.argsort(np.concatenate(list(kinds.values())))
    whole = (len(worlds), len(tunings), brains, len(seeds))
    return Scores(*(np.concatenate(c).reshape(whole)[order] for c in zip(*parts, strict=True)))


def _place(
    trials: Population, worlds: Sequence[PhonotaxisConfig], place: np.ndarray, seeds: np.ndarray
) -> None:
    """Give each run of lanes with one `place` the next of the worlds."""
    distinct, trial = np.unique(seeds, return_inverse=True)
    values = _joined([task.world_values(world, distinct) for world in worlds], len(distinct))
    trials.fill(_picked(values, (place - place[0]) * len(distinct) + trial))


def evaluate(
    config: PhonotaxisConfig,
    brain: BrainFile,
    axes: Mapping[str, Sequence[Any]],
    rows: range,
    batches: Sequence[np.ndarray],
    workers: int,
) -> dict[str, np.ndarray]:
    """Return what `batch.evaluate` would, with a dimension for each axis and one for batches.

    Of the first axis it takes only `rows`.
    """
    room_s = max((longest_s for _, longest_s in axes.get(DELAY, ())), default=0.0)
    axes = {k: v if n else [v[row] for row in rows] for n, (k, v) in enumerate(axes.items())}
    of_brain = [key for key in axes if key.startswith(TUNING)]
    of_world = [key for key in axes if key not in of_brain]

    def each(keys: list[str]) -> list[PhonotaxisConfig]:
        configs = [config]
        for key in keys:
            configs = [replaced(one, key, value) for one in configs for value in axes[key]]
        return configs

    tunings, seeds = [one.tuning for one in each(of_brain)], np.concatenate(batches)
    result = run(each(of_world), tunings, checked_parameters(brain), seeds, workers, room_s)
    keys = of_world + of_brain
    shape, order = [len(axes[key]) for key in keys], [keys.index(key) for key in axes]
    columns = [column.reshape(*shape, -1).transpose(*order, -1) for column in result]
    edges = itertools.pairwise(np.cumsum([0, *map(len, batches)]))
    summaries = [batch.summary(Scores(*(c[..., a:b] for c in columns))) for a, b in edges]
    return {name: np.stack([one[name] for one in summaries], axis=-1) for name in summaries[0]}
