"""One network's training on a tutor's takes."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bbd_controller.brains.predictive import storage
from bbd_controller.brains.predictive.objective import SETTLING, NetworkObjective
from bbd_controller.brains.predictive.trained import NetworkCard, TrainedNetwork
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.recording.demonstrations.samples import HEAD, Demonstration

_HEAD_SPREAD_RAD = 0.1


def hold_out(
    takes: Sequence[Demonstration], share: float, seed: int
) -> tuple[list[Demonstration], list[Demonstration]]:
    """Return the takes to learn, and those to test on. A movement's last take is never held."""
    left, held = Counter(take.movement for take in takes), set[int]()
    for index in np.random.default_rng(seed).permutation(len(takes)):
        if len(held) < math.ceil(share * len(takes) - 1e-9) and left[takes[index].movement] > 1:
            left[takes[index].movement] -= 1
            held.add(index)
    return [t for i, t in enumerate(takes) if i not in held], [takes[i] for i in sorted(held)]


def _gaze_rad(config: DemonstrationConfig, takes: Sequence[Demonstration]) -> dict[str, float]:
    """Return where the head was, since the object is only known by its place in the picture."""
    gaze_rad = {}
    for joint in HEAD if config.vision.used else ():
        angles_rad = [take.head_rad[joint] for take in takes if joint in take.head_rad]
        if angles_rad and joint not in config.taught_joints:
            if np.ptp(angles_rad) > _HEAD_SPREAD_RAD:
                raise UserError(
                    f"{joint} is {min(angles_rad):.2f} rad in one take and {max(angles_rad):.2f} "
                    "in another: keep the head still, or add it to taught_joints"
                )
            gaze_rad[joint] = float(np.mean(angles_rad))
    return gaze_rad


class DemonstrationTraining:
    stages = 1

    def __init__(
        self, config: DemonstrationConfig, takes: Sequence[Demonstration], seed: int
    ) -> None:
        self._config, self._gaze_rad = config, _gaze_rad(config, takes)
        self.learnt, self.held = hold_out(takes, config.training.held_out, seed)
        self.names = sorted({take.movement for take in takes})
        self._owners = np.array([self.names.index(take.movement) for take in self.learnt])
        self._scale = storage.Scale.of([take.values for take in self.learnt])
        self._scaled = [self._scale.inward(take.values) for take in self.learnt]
        self._lesson = NetworkObjective(config.network, self._scaled, self._owners.tolist(), seed)
        self.facts: dict[str, Any] = {
            "takes": len(takes),
            "held_out": len(self.held),
            "movements": self.names,
            "checksum": zlib.crc32(np.concatenate([take.values for take in takes]).tobytes()),
        }

    def lesson(self, done: Sequence[np.ndarray]) -> NetworkObjective:
        return self._lesson

    def brain(self, done: Sequence[np.ndarray], origin: dict[str, Any]) -> BrainFile:
        config, (mean, states) = self._config, self._lesson.adopt(done[0])
        firsts = np.array([take[:SETTLING].mean(axis=0) for take in self._scaled])
        openings = [firsts[self._owners == index].mean(axis=0) for index in range(len(states))]
        card = NetworkCard(
            dt_s=config.dt_s,
            signals=config.signals,
            network=config.network,
            intentions=self.names,
            posture_rad=self._gaze_rad,
        )
        arrays = {
            **self._lesson.network.parts,
            **self._scale._asdict(),
            "initial": np.vstack([states, mean]),
            "opening": np.vstack([openings, firsts.mean(axis=0)]),
        }
        return storage.write(card, arrays, config.channels, origin)

    def errors(self, brain: BrainFile) -> tuple[float, float | None]:
        taught = TrainedNetwork(brain)

        def error(takes: Sequence[Demonstration]) -> float:
            fits = [taught.fit(take.values, self.names.index(take.movement)) for take in takes]
            return math.sqrt(np.mean([own**2 for _, own in fits]))

        return error(self.learnt), error(self.held) if self.held else None
