"""Saves a brain that learns while it runs."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from bbd_controller import __version__
from bbd_controller.core.brain import TUNING, Learner
from bbd_controller.core.brain_file import save_brain
from bbd_controller.core.files import SUBJECT_FILE
from bbd_controller.core.runner import TickRunner
from bbd_controller.runtime.setup import Setup

_FIRST_RUN_S, _EVERY_RUN_S = 5.0, 60.0  # In simulated time, which may pass quickly.
_EVERY_WALL_S = 30.0


class Autosave:
    """Saves early and then regularly, so that a kill loses little. No tick waits for the disk."""

    def __init__(self, setup: Setup, seed: int, folder: Path, runner: TickRunner) -> None:
        self._runner, self._path = runner, folder / SUBJECT_FILE
        self._learner = runner.brain if isinstance(runner.brain, Learner) else None
        self._origin = {
            "experiment": setup.label,
            "seed": seed,
            "version": __version__,
            "from": setup.brain_label,
            "config": setup.origin_settings,
        }
        self._rate_hz = setup.config.rate_hz
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._saved_s, self._saved_ticks = time.monotonic(), 0

    def save_if_due(self) -> None:
        if self._learner is None or (self._writing and not self._writing.done()):
            return
        unsaved_s = (self._runner.ticks - self._saved_ticks) / self._rate_hz
        is_far = unsaved_s >= (_EVERY_RUN_S if self._saved_ticks else _FIRST_RUN_S)
        if is_far or time.monotonic() - self._saved_s > _EVERY_WALL_S:
            self._save()

    def _save(self) -> None:
        if self._writing:
            self._writing.result()  # Raises the last write's error, such as a full disk.
        ticks, self._saved_s = self._runner.ticks, time.monotonic()
        if self._learner and ticks > self._saved_ticks:
            origin = {**self._origin, "ticks": ticks}
            if changes := self._runner.tuning_changes:  # `config` has their values at the start.
                origin["tuned"] = {TUNING + key: now for key, (_, now) in changes.items()}
            file, self._saved_ticks = self._learner.to_file(origin), ticks
            self._writing = self._writer.submit(save_brain, self._path, file)

    def close(self) -> None:
        with self._writer:
            self._save()
            if self._writing:
                self._writing.result()
