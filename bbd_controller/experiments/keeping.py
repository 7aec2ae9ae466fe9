"""Saving a brain that learns while it runs."""

import time
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from bbd_controller import __version__
from bbd_controller.core.brain import Learner
from bbd_controller.core.brain_file import save_brain
from bbd_controller.core.files import SUBJECT_FILE
from bbd_controller.core.runner import TickRunner
from bbd_controller.experiments.setup import Setup

_EVERY_S = 30.0


class Keeper:
    """Saves now and then, so that a kill loses little. The disk never holds up a tick."""

    def __init__(self, setup: Setup, seed: int, folder: Path, runner: TickRunner) -> None:
        self._runner, self._path = runner, folder / SUBJECT_FILE
        self._origin = {"experiment": setup.label, "seed": seed, "version": __version__}
        self._origin["from"] = setup.brain_label
        self._writer = ThreadPoolExecutor(1)
        self._writing: Future[None] | None = None
        self._saved_s = time.monotonic()

    def save_if_due(self) -> None:
        is_free = self._writing is None or self._writing.done()
        if is_free and time.monotonic() - self._saved_s > _EVERY_S:
            self._save()

    def _save(self) -> None:
        if self._writing:
            self._writing.result()  # A full disk must be heard of.
        brain, self._saved_s = self._runner.brain, time.monotonic()
        if isinstance(brain, Learner) and self._runner.ticks:
            file = brain.to_file({**self._origin, "ticks": self._runner.ticks})
            self._writing = self._writer.submit(save_brain, self._path, file)

    def close(self) -> None:
        with self._writer:
            self._save()
            if self._writing:
                self._writing.result()
