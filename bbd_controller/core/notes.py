"""Word from deep inside of why something takes long. A program that imports us sees a log."""

import logging
from collections.abc import Callable

NOTES = logging.getLogger("bbd_controller")


class _Relay(logging.Handler):
    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        self._tell(record.getMessage())


def on_notes(tell: Callable[[str], None]) -> None:
    NOTES.addHandler(_Relay(tell))
    NOTES.setLevel(logging.INFO)
    NOTES.propagate = False
