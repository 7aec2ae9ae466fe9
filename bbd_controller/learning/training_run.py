"""A training of one or more lessons, and the checkpoint from which it goes on."""

import json
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from bbd_controller.core.arrays import pack, unpack
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.config import setting
from bbd_controller.core.errors import UserError
from bbd_controller.core.files import atomic
from bbd_controller.learning.descent import Descent, Diverged, Objective, Progress, descend, trained
from bbd_controller.learning.evolution_log import require_same

CHECKPOINT = "checkpoint.npz"
_SAVE_EVERY_S = 2.0


class Training(Descent):
    held_out: float = setting("Share of the takes that is kept back, to test on.", 0, 0.5)


class TrainingRun(Protocol):
    stages: int
    facts: dict[str, Any]  # Of its takes, as plain JSON. Other takes give other facts.

    def lesson(self, done: Sequence[np.ndarray]) -> Objective:
        """Return the next lesson, given the parameters that the earlier ones ended with."""

    def brain(self, done: Sequence[np.ndarray], origin: dict[str, Any]) -> BrainFile: ...

    def errors(self, brain: BrainFile) -> tuple[float, float | None]:
        """Return its error on the takes that it learnt, and on those held out, if any were."""


def complete(course: TrainingRun, settings: Descent, seed: int) -> BrainFile:
    """Train in one go, and leave no file."""
    done: list[np.ndarray] = []
    for _ in range(course.stages):
        done.append(trained(course.lesson(done), settings, seed))
    return course.brain(done, {})


class Checkpoint:
    """Opens the one at `path`, if it is there. One that was begun otherwise is refused."""

    def __init__(self, path: Path, identity: Mapping[str, Any]) -> None:
        self.path, self._identity = path, identity
        self.done: list[np.ndarray] = []
        self.progress: Progress | None = None
        if path.exists():
            self._read()

    def _read(self) -> None:
        try:
            with self.path.open("rb") as file:
                arrays = unpack(file)
            begun_with, numbers, stage = json.loads(str(arrays["notes"]))
            self.done = [arrays[f"stage_{each}"] for each in range(stage)]
            self.progress = Progress(
                **numbers, parameters=arrays["parameters"], moments=arrays["moments"]
            )
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{self.path} is damaged; start a new training") from None
        require_same(self.path, begun_with, self._identity)

    def save(self) -> None:
        if self.progress:
            numbers = asdict(self.progress)
            arrays = {name: numbers.pop(name) for name in ("parameters", "moments")}
            arrays |= {f"stage_{stage}": each for stage, each in enumerate(self.done)}
            notes = json.dumps([self._identity, numbers, len(self.done)])
            with atomic(self.path) as partial:
                partial.write_bytes(pack({"notes": notes, **arrays}))


def follow(
    course: TrainingRun,
    settings: Descent,
    seed: int,
    checkpoint: Checkpoint,
    on_progress: Callable[[int, Progress], None],
) -> list[np.ndarray]:
    """Return each lesson's parameters. However it ends, the checkpoint has the last good ones."""
    if checkpoint.progress and checkpoint.progress.epoch > settings.epochs:
        raise UserError(f"{checkpoint.path} is past training.epochs={settings.epochs} already")
    saved_s = -np.inf
    try:
        while True:
            lesson = course.lesson(checkpoint.done)
            for last in descend(lesson, settings, seed, checkpoint.progress):
                checkpoint.progress = last
                if time.monotonic() - saved_s > _SAVE_EVERY_S:
                    checkpoint.save()
                    saved_s = time.monotonic()
                on_progress(len(checkpoint.done), last)
            done = [*checkpoint.done, last.parameters]
            if len(done) == course.stages:
                return done
            checkpoint.save()
            checkpoint.progress, checkpoint.done = None, done
    except Diverged as error:
        raise Diverged(f"{error}, with --resume: {checkpoint.path} is kept") from None
    finally:
        checkpoint.save()
