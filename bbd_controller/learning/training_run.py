"""Training in one or more stages, with a checkpoint to resume from."""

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
    held_out: float = setting("Fraction of the demonstrations held out for testing.", 0, 0.5)


class TrainingRun(Protocol):
    stages: int
    facts: dict[str, Any]  # JSON that describes and identifies the training data.

    def objective(self, done: Sequence[np.ndarray]) -> Objective:
        """Return the next stage's objective, given the final parameters of the earlier stages."""

    def brain(self, done: Sequence[np.ndarray], origin: dict[str, Any]) -> BrainFile: ...

    def errors(self, brain: BrainFile) -> tuple[float, float | None]:
        """Return the training error, and the held-out error if any data was held out."""


def train_stages(run: TrainingRun, settings: Descent, seed: int) -> list[np.ndarray]:
    """Train all stages without a checkpoint, and return each one's parameters."""
    done: list[np.ndarray] = []
    for _ in range(run.stages):
        done.append(trained(run.objective(done), settings, seed))
    return done


def complete(run: TrainingRun, settings: Descent, seed: int) -> BrainFile:
    return run.brain(train_stages(run, settings, seed), {})


class Checkpoint:
    """Loads the checkpoint at `path`, if any. Refuses one that has another identity."""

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
            original, scalars, stage = json.loads(str(arrays["notes"]))
            self.done = [arrays[f"stage_{each}"] for each in range(stage)]
            self.progress = Progress(
                **scalars, parameters=arrays["parameters"], moments=arrays["moments"]
            )
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{self.path} is damaged; start a new training") from None
        require_same(self.path, original, self._identity)

    def save(self) -> None:
        if self.progress:
            scalars = asdict(self.progress)
            arrays = {name: scalars.pop(name) for name in ("parameters", "moments")}
            arrays |= {f"stage_{stage}": each for stage, each in enumerate(self.done)}
            notes = json.dumps([self._identity, scalars, len(self.done)])
            with atomic(self.path) as partial:
                partial.write_bytes(pack({"notes": notes, **arrays}))


def train_with_checkpoint(
    run: TrainingRun,
    settings: Descent,
    seed: int,
    checkpoint: Checkpoint,
    on_progress: Callable[[int, Progress], None],
) -> list[np.ndarray]:
    """Return each stage's parameters. On any exit, the checkpoint holds the last valid state."""
    if checkpoint.progress and checkpoint.progress.epoch > settings.epochs:
        raise UserError(f"{checkpoint.path} is past training.epochs={settings.epochs} already")
    saved_s = -np.inf
    try:
        while True:
            for last in descend(
                run.objective(checkpoint.done), settings, seed, checkpoint.progress
            ):
                checkpoint.progress = last
                if time.monotonic() - saved_s > _SAVE_EVERY_S:
                    checkpoint.save()
                    saved_s = time.monotonic()
                on_progress(len(checkpoint.done), last)
            done = [*checkpoint.done, last.parameters]
            if len(done) == run.stages:
                return done
            checkpoint.save()
            checkpoint.progress, checkpoint.done = None, done
    except Diverged as error:
        raise Diverged(f"{error}, with --resume: {checkpoint.path} is kept") from None
    finally:
        checkpoint.save()
