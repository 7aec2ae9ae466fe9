"""Opens a live audio source: a sound card, or a sound file played in real time."""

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
    problem: str  # Why no audio is arriving, or empty.

    def read(self) -> tuple[np.ndarray, bool]:
        """Return the new mono float32 samples, and whether any were lost before them.

        Never blocks. Stale samples count as lost.
        """

    def close(self) -> None: ...


@contextmanager
def open_microphone(name: str, clock: Callable[[], float] = time.monotonic) -> Iterator[Microphone]:
    """Open a sound file, a device by number or partial name, or the default if `name` is empty.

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
