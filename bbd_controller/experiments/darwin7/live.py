"""A subject tick by tick: the brain's side, and the whole loop in one process."""

from typing import Any

import numpy as np

from bbd_controller.adapters.cochleae import Cochleae
from bbd_controller.adapters.retina import Retina
from bbd_controller.adapters.taste import Taste
from bbd_controller.brains.started import started
from bbd_controller.core.brain import Brain, Tunable
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import changed, flatten
from bbd_controller.core.errors import Failure
from bbd_controller.core.runner import Adaptable, InputAdapter, TickRunner
from bbd_controller.core.signals import Outcome, Readings
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.encounters import RIGHT, Encounter, rightness
from bbd_controller.experiments.darwin7.reflexes import Reflexes
from bbd_controller.experiments.darwin7.task import Darwin7World
from bbd_controller.runtime.episode import Loop

_LONGEST_S_PER_BLOCK = 300


class ForagingRunner(TickRunner):
    """Also takes readings of `reflexes.topics`, where the robot has them."""

    def __init__(self, config: Darwin7Config, brain: Brain, seed: int) -> None:
        if isinstance(brain, Tunable) and not isinstance(brain, Adaptable):
            brain.tune(flatten(config.tuning))
        self.reflexes = Reflexes(config, seed)
        inputs: list[InputAdapter] = [Retina(config.camera), Cochleae(config.microphone), Taste()]
        super().__init__(brain, inputs, self.reflexes)
        self.optional_topics = tuple(
            topic for topic in self.reflexes.topics if topic not in self._inputs
        )

    def receive(self, topic: str, reading: Any, now_ns: int) -> None:
        if topic in self.reflexes.topics:
            self.reflexes.receive(topic, reading)
        if topic in self._inputs:
            super().receive(topic, reading, now_ns)


def make_runner(config: Darwin7Config, file: BrainFile, seed: int) -> ForagingRunner:
    brain = started(file, config.dt_s, seed, config.tuning)
    return ForagingRunner(config, brain, seed)


class Foraging(Loop):
    """A brain, as it is now, in a new arena."""

    def __init__(self, config: Darwin7Config, brain: Brain, seed: int) -> None:
        self.config = config
        self.world, self.runner = Darwin7World(config, seed), ForagingRunner(config, brain, seed)
        self.encounters: list[Encounter] = []  # With the true kind of each block.
        super().__init__(config, self.runner, self.world)

    def tick(self) -> Readings:
        readings = super().tick()
        self.encounters += [Encounter(**each) for each in self.witnessed[len(self.encounters) :]]
        return readings

    def meet(self, each: int) -> list[Encounter]:
        """Forage until that many blocks of each kind are met, or for far longer than that takes."""
        counts, counted = {"good": 0, "bad": 0, "unknown": 0}, 0
        for _ in range(round(each * _LONGEST_S_PER_BLOCK * self.config.rate_hz)):
            for encounter in self.encounters[counted:]:
                counts[encounter.kind], counted = counts[encounter.kind] + 1, counted + 1
            if min(counts["good"], counts["bad"]) >= each:
                break
            self.tick()
        return self.encounters


def evaluate(config: Darwin7Config, file: BrainFile, seeds: np.ndarray, workers: int) -> Outcome:
    """A trial is a block, met while foraging with learning off."""
    frozen, seed = changed(config, {"tuning.learning": False}, "evaluate"), int(seeds[0])
    life = Foraging(frozen, make_runner(frozen, file, seed).brain, seed)
    while len(life.encounters) < len(seeds):
        life.tick()
        if life.ticks * config.dt_s > (len(life.encounters) + 1) * _LONGEST_S_PER_BLOCK:
            raise Failure(f"the robot has found only {len(life.encounters)} blocks")
    right = {kind: rightness(life.encounters, kind) for kind in RIGHT}
    return {
        "steps_per_trial": round(life.ticks / len(seeds)),
        "success_rate": np.concatenate(list(right.values())).mean().item(),
        **{f"{kind}_rate": each.mean().item() for kind, each in right.items() if len(each)},
    }
