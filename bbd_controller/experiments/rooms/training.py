"""`bbd train rooms`: trains the lower level and then the upper, on simulated travels."""

import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from bbd_controller.brains.predictive import hierarchy, storage
from bbd_controller.brains.predictive.hierarchy import Hierarchy, HierarchyMetadata, pool_gates
from bbd_controller.brains.predictive.mixture import Mixture, MixtureObjective
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import training_seeds
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.travels import Travel, travel
from bbd_controller.experiments.rooms.wall_follower import SENSES, SIGNALS

_PIECE_TICKS = 400  # The lower level needs little memory, and short sequences give more updates.
_MOST_TICKS = 500_000
# One start in five leaves the upper experts sharing both rooms, and then predicts worse.
_UPPER_STARTS = 5


def simulated_travels(config: RoomsConfig, seed: int) -> list[Travel]:
    all_ticks = config.ticks * config.task.travels
    if config.ticks < 10 * config.network.stride or all_ticks > _MOST_TICKS:
        raise UserError(
            "duration_s should hold ten of network.stride, and all of task.travels at most "
            f"{_MOST_TICKS:,} ticks"
        )
    seeds = training_seeds(seed, "travels", config.task.travels).tolist()
    # An even seed starts in one room, and an odd one in the other.
    return [travel(config, own // 2 * 2 + index % 2) for index, own in enumerate(seeds)]


class RoomsTraining:
    stages = 1 + _UPPER_STARTS

    def __init__(self, config: RoomsConfig, travels: Sequence[Travel], seed: int) -> None:
        self._config, self._seed = config, seed
        sequences = [each.senses for each in travels]
        kept = max(len(sequences) - math.ceil(config.training.held_out * len(sequences)), 1)
        self._training_set, self._test_set = sequences[:kept], sequences[kept:]
        self._scale = storage.Scale.of(self._training_set)
        self.facts: dict[str, Any] = {
            "takes": len(sequences),
            "held_out": len(self._test_set),
            "checksum": zlib.crc32(np.concatenate(sequences).tobytes()),
        }

    def _lower(self) -> MixtureObjective:
        sequences = [self._scale.normalise(sequence) for sequence in self._training_set]
        pieces = [p for t in sequences for p in np.array_split(t, math.ceil(len(t) / _PIECE_TICKS))]
        return MixtureObjective(self._config.network.lower, pieces, self._seed)

    def _trained_lower(self, parameters: np.ndarray) -> tuple[Mixture, list[np.ndarray]]:
        """Return the lower level, and its gates on each sequence, which train the upper level."""
        (lower := self._lower()).load(parameters)
        gates = map(lower.mixture.recognise, map(self._scale.normalise, self._training_set))
        return lower.mixture, [pool_gates(each, self._config.network.stride) for each in gates]

    def _upper(self, gates: Sequence[np.ndarray], start: int) -> MixtureObjective:
        seed = self._seed * _UPPER_STARTS + start
        return MixtureObjective(self._config.network.upper, gates, seed)

    def objective(self, done: Sequence[np.ndarray]) -> MixtureObjective:
        if not done:
            return self._lower()
        return self._upper(self._trained_lower(done[0])[1], len(done) - 1)

    def brain(self, done: Sequence[np.ndarray], origin: dict[str, Any]) -> BrainFile:
        config, arrays = self._config, self._scale._asdict()
        lower, gates = self._trained_lower(done[0])
        uppers = []
        for start, parameters in enumerate(done[1:]):
            (objective := self._upper(gates, start)).load(parameters)
            uppers.append(objective.mixture)
        upper = min(uppers, key=lambda each: sum(each.error(sequence) ** 2 for sequence in gates))
        for name, mixture in zip(hierarchy.LEVELS, (lower, upper), strict=True):
            arrays |= hierarchy.mixture_arrays(name, mixture)
        metadata = HierarchyMetadata(dt_s=config.dt_s, signals=SIGNALS, network=config.network)
        return storage.write(metadata, arrays, ((SENSES,), config.network.channels), origin)

    def errors(self, brain: BrainFile) -> tuple[float, float | None]:
        lower = Hierarchy(brain).lower.mixture

        def error(sequences: Sequence[np.ndarray]) -> float:
            errors = [lower.error(self._scale.normalise(each)) for each in sequences]
            return math.sqrt(np.mean(np.square(errors)))

        return error(self._training_set), error(self._test_set) if self._test_set else None


def make_training_run(config: RoomsConfig, sequences: object, seed: int) -> RoomsTraining:
    return RoomsTraining(config, simulated_travels(config, seed), seed)
