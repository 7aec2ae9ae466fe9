"""Opens a live audio source: a sound card, or a sound file played in real time."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import user_path
from bbd_controller.drivers.sound_card import CardInput
from bbd_controller.drivers.sound_file import FileInput

Microphone = CardInput | FileInput
_SUFFIXES = {".wav", ".flac", ".ogg", ".mp3", ".aif", ".aiff", ".m4a"}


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
