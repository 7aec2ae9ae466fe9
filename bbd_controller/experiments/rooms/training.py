"""What `bbd train rooms` learns from: simulated travels, for one level and then the other."""

import math
import zlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from bbd_controller.brains.predictive import storage
from bbd_controller.brains.predictive.hierarchy import (
    LEVELS,
    Hierarchy,
    HierarchyCard,
    mixture_arrays,
    summarised,
)
from bbd_controller.brains.predictive.mixture import Mixture, MixtureObjective
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import training_seeds
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.travels import Travel, travel
from bbd_controller.experiments.rooms.wall_follower import SENSES, SIGNALS

_PIECE_TICKS = 400  # The lower level's takes: it needs no longer memory, and so learns more often.
_MOST_TICKS = 500_000
# One start in five leaves the upper experts sharing both rooms, and then predicts worse.
_UPPER_STARTS = 5


def simulated_travels(config: RoomsConfig, seed: int) -> list[Travel]:
    if (
        config.ticks < 10 * config.network.stride
        or config.ticks * config.task.travels > _MOST_TICKS
    ):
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
        takes = [each.senses for each in travels]
        kept = len(takes) - min(math.ceil(config.training.held_out * len(takes)), len(takes) - 1)
        self._learnt, self._held = takes[:kept], takes[kept:]
        self._scale = storage.Scale.of(self._learnt)
        self.facts: dict[str, Any] = {
            "takes": len(takes),
            "held_out": len(self._held),
            "checksum": zlib.crc32(np.concatenate(takes).tobytes()),
        }

    def _lower(self) -> MixtureObjective:
        takes = [self._scale.inward(take) for take in self._learnt]
        pieces = [p for t in takes for p in np.array_split(t, math.ceil(len(t) / _PIECE_TICKS))]
        return MixtureObjective(self._config.network.lower, pieces, self._seed)

    def _taught_lower(self, parameters: np.ndarray) -> tuple[Mixture, list[np.ndarray]]:
        """Return the lower level, and its gates on each take, from which the upper one learns."""
        (lower := self._lower()).adopt(parameters)
        gates = (lower.mixture.recognise(self._scale.inward(take)) for take in self._learnt)
        return lower.mixture, [summarised(each, self._config.network.stride) for each in gates]

    def _upper(self, gates: Sequence[np.ndarray], start: int) -> MixtureObjective:
        return MixtureObjective(
            self._config.network.upper, gates, self._seed * _UPPER_STARTS + start
        )

    def lesson(self, done: Sequence[np.ndarray]) -> MixtureObjective:
        return self._upper(self._taught_lower(done[0])[1], len(done) - 1) if done else self._lower()

    def brain(self, done: Sequence[np.ndarray], origin: dict[str, Any]) -> BrainFile:
        config, arrays = self._config, self._scale._asdict()
        lower, gates = self._taught_lower(done[0])
        uppers = []
        for start, parameters in enumerate(done[1:]):
            (lesson := self._upper(gates, start)).adopt(parameters)
            uppers.append(lesson.mixture)
        upper = min(uppers, key=lambda each: sum(each.error(take) ** 2 for take in gates))
        for name, mixture in zip(LEVELS, (lower, upper), strict=True):
            arrays |= mixture_arrays(name, mixture)
        card = HierarchyCard(dt_s=config.dt_s, signals=SIGNALS, network=config.network)
        return storage.write(card, arrays, ((SENSES,), config.network.channels), origin)

    def errors(self, brain: BrainFile) -> tuple[float, float | None]:
        lower = Hierarchy(brain).lower.mixture

        def error(takes: Sequence[np.ndarray]) -> float:
            return math.sqrt(np.mean([lower.error(self._scale.inward(t)) ** 2 for t in takes]))

        return error(self._learnt), error(self._held) if self._held else None


def make_training_run(config: RoomsConfig, takes: object, seed: int) -> RoomsTraining:
    return RoomsTraining(config, simulated_travels(config, seed), seed)
