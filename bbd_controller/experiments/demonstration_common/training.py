"""The training of one network on demonstrations."""

import math
import zlib
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS
from bbd_controller.brains.predictive import storage
from bbd_controller.brains.predictive.objective import SETTLING, NetworkObjective
from bbd_controller.brains.predictive.trained import NetworkMetadata, TrainedNetwork
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.experiments.demonstration_common import timing
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.experiments.demonstration_common.kept_demonstrations import demonstration_arrays
from bbd_controller.recording.demonstrations.samples import Demonstration

_HEAD_SPREAD_RAD = 0.1


def hold_out(
    demos: Sequence[Demonstration], share: float, seed: int
) -> tuple[list[Demonstration], list[Demonstration]]:
    """Return the training set and the test set. Each movement stays in the training set."""
    left, held = Counter(demo.movement for demo in demos), set[int]()
    for index in np.random.default_rng(seed).permutation(len(demos)):
        if len(held) < math.ceil(share * len(demos) - 1e-9) and left[demos[index].movement] > 1:
            left[demos[index].movement] -= 1
            held.add(index)
    kept = [demo for index, demo in enumerate(demos) if index not in held]
    return kept, [demos[index] for index in sorted(held)]


def _gaze_rad(config: DemonstrationConfig, demos: Sequence[Demonstration]) -> dict[str, float]:
    """Return the head's angles, on which the object's position in the image depends."""
    gaze_rad = {}
    for joint in config.gaze_joints if config.vision.used else ():
        angles_rad = [demo.head_rad[joint] for demo in demos if joint in demo.head_rad]
        if angles_rad and joint not in config.taught_joints:
            if np.ptp(angles_rad) > _HEAD_SPREAD_RAD:
                raise UserError(
                    f"{joint} is {min(angles_rad):.2f} rad in one demonstration and "
                    f"{max(angles_rad):.2f} in another: keep the head still, or add it to "
                    "taught_joints"
                )
            gaze_rad[joint] = float(np.mean(angles_rad))
    return gaze_rad


class DemonstrationTraining:
    stages = 1

    def __init__(
        self,
        config: DemonstrationConfig,
        demos: Sequence[Demonstration],
        seed: int,
        scale: storage.Scale | None = None,
    ) -> None:
        self._config, self._gaze_rad = config, _gaze_rad(config, demos)
        joints = [config.joint_model.joints[name].per_rad for name in config.taught_joints]
        per_rad = np.array([1.0] * len(BALL_SIGNALS) * config.vision.used + joints, np.float32)
        is_timed = not (config.has_tutor or config.vision.used)  # By the brain, not by an object.
        demos = [timing.without_wait(d, per_rad, config.dt_s) if is_timed else d for d in demos]
        self.training_set, self.test_set = hold_out(demos, config.training.held_out, seed)
        self.names = sorted({demo.movement for demo in demos})
        self._labels = labels = [self.names.index(demo.movement) for demo in self.training_set]
        grouped = [[demo.values for demo in demos if demo.movement == name] for name in self.names]
        ends = [timing.end_tick(own, per_rad, config.dt_s) if is_timed else 0 for own in grouped]
        sequences = [
            timing.held_until(demo.values, ends[label])
            for demo, label in zip(self.training_set, labels, strict=True)
        ]
        self._of_arm: dict[str, np.ndarray] = {}
        if not config.has_tutor:
            self._of_arm = demonstration_arrays(
                [[t[:, -len(joints) :] for t in own] for own in grouped]
            )
            self._of_arm |= {"per_rad": np.array(joints), "end_ticks": np.array([*ends, max(ends)])}
        self._scale = scale or storage.Scale.of(sequences, per_rad)
        self._scaled = [self._scale.normalise(values) for values in sequences]
        self._objective = NetworkObjective(config.network, self._scaled, labels, seed)
        self.facts: dict[str, Any] = {
            "takes": len(demos),
            "held_out": len(self.test_set),
            "movements": self.names,
            "checksum": zlib.crc32(np.concatenate([demo.values for demo in demos]).tobytes()),
        }
        if is_timed:
            self.facts["rhythms"] = [n for n, end in zip(self.names, ends, strict=True) if not end]

    def objective(self, done: Sequence[np.ndarray]) -> NetworkObjective:
        return self._objective

    def brain(self, done: Sequence[np.ndarray], origin: dict[str, Any]) -> BrainFile:
        config, (mean, states) = self._config, self._objective.load(done[0])
        firsts = np.array([demo[:SETTLING].mean(axis=0) for demo in self._scaled])
        openings = [firsts[np.equal(self._labels, n)].mean(axis=0) for n in range(len(states))]
        metadata = NetworkMetadata(
            dt_s=config.dt_s,
            signals=config.signals,
            network=config.network,
            intentions=self.names,
            posture_rad=self._gaze_rad,
        )
        arrays = {
            **self._objective.network.parts,
            **self._scale._asdict(),
            "initial": np.vstack([states, mean]),
            "opening": np.vstack([openings, firsts.mean(axis=0)]),
            **self._of_arm,
        }
        return storage.write(metadata, arrays, config.channels, origin)

    def errors(self, brain: BrainFile) -> tuple[float, float | None]:
        model = TrainedNetwork(brain)

        def error(demos: Sequence[Demonstration]) -> float:
            fits = [model.fit(demo.values, self.names.index(demo.movement)) for demo in demos]
            return math.sqrt(np.mean([own**2 for _, own in fits]))

        return error(self.training_set), error(self.test_set) if self.test_set else None
