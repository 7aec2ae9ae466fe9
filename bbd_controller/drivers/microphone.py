"""Sound as it arrives, from a sound card or from a file that stands in for one."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Protocol

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.drivers.sound_card import CardInput
from bbd_controller.drivers.sound_file import FileInput

_SUFFIXES = {".wav", ".flac", ".ogg", ".mp3", ".aif", ".aiff", ".m4a"}


class Microphone(Protocol):
    rate_hz: int
    problem: str  # Why no sound is coming, or empty.

    def read(self) -> tuple[np.ndarray, bool]:
        """Return the new mono float32 samples, and whether any were lost before them.

        Never waits. Samples that are no longer fresh count as lost.
        """

    def close(self) -> None: ...


@contextmanager
def open_microphone(name: str, clock: Callable[[], float] = time.monotonic) -> Iterator[Microphone]:
    """`name` is a sound file, a device's number or part of its name, or empty for the default.

    `clock` paces a file, in seconds.
    """
    path = user_path(name)
    source: Microphone
    if path.is_file():
        source = FileInput(path, clock)
    elif path.suffix.lower() in _SUFFIXES or name.startswith(("/", "./", "../", "~/")):
        raise UserError(f"there is no sound file {name}")
    else:
        source = CardInput(name)
    with closing(source):
        yield source
