"""Presents blocks of chosen classes to the behaving robot, with taste withheld.

Each is put in the robot's way. It finds the block, goes to it, grips it and leaves by itself.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bbd_controller.brains.darwin.brain import DarwinBrain
from bbd_controller.core.config import changed
from bbd_controller.core.errors import Failure
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin_common.subjects import episode_with

CLASSES = ("blob", "horizontal", "vertical")
_SETTINGS = {
    "blocks.count": 1,
    "blocks.patterned": True,
    "blocks.beeping": False,
    "blocks.tastes": "withheld",
}
_BEYOND_REACH_M, _ASIDE_M = 0.4, 0.06
_ASKEW_RAD = 0.6  # Any more, and the approach could turn one class of stripes into the other.
_TIMEOUT_S, _LEAVING_S, _ATTEMPTS = 20, 2.6, 10


class Presentation(NamedTuple):
    frames: list[np.ndarray]  # Of the retina, until the robot has turned away.
    gaps_m: list[float]  # The block's distance from the place of tasting, until it is let go.


class Presenter:
    def __init__(self, config: Darwin7Config, brain: DarwinBrain, seed: int) -> None:
        config = changed(config, _SETTINGS, "presentations")
        self._episode = episode_with("darwin7", config, brain, seed)
        self._retina, self._random = brain.network.rates["Retina"], np.random.default_rng([seed, 3])

    def present(self, name: str) -> Presentation:
        episode, random, config = self._episode, self._random, self._episode.config
        events, shown = episode.simulation.events, Presentation([], [])
        for _ in range(_ATTEMPTS):
            ahead_m = config.gripper.reach_m + _BEYOND_REACH_M
            place_m = complex(ahead_m, random.uniform(-_ASIDE_M, _ASIDE_M))
            yaw_rad = random.uniform(-_ASKEW_RAD, _ASKEW_RAD) + math.pi / 2 * (name == "horizontal")
            episode.task.offer(name != "blob", place_m, yaw_rad)
            met = len(events)
            shown.gaps_m[:] = [math.inf] * len(shown.gaps_m)  # It has missed the last one.
            for _ in range(round(_TIMEOUT_S * config.rate_hz)):
                shown.gaps_m.append(episode.task.gaps_m()[0])
                shown.frames.append(self._tick())
                if len(events) > met:
                    leaving = range(round(_LEAVING_S * config.rate_hz))
                    shown.frames.extend(self._tick() for _ in leaving)
                    return shown
        raise Failure("the robot does not go to a block that is put in its way")

    def present_all(self, counts: Sequence[int]) -> list[np.ndarray]:
        """Present that many blocks of each class in random order, and return every frame."""
        names = self._random.permutation(np.repeat(CLASSES, counts))
        return [frame for name in names for frame in self.present(name).frames]

    def _tick(self) -> np.ndarray:
        self._episode.tick()
        return self._retina.copy()
