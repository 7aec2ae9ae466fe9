"""Word from deep inside of why something takes long. A program that imports us sees a log."""

import logging
from collections.abc import Callable
from typing import TypeAlias

OnProgress: TypeAlias = Callable[[float, str], None]  # The fraction done, and a status line.
LOG = logging.getLogger("bbd_controller")


class _Relay(logging.Handler):
    def __init__(self, tell: Callable[[str], None]) -> None:
        super().__init__()
        self._tell = tell

    def emit(self, record: logging.LogRecord) -> None:
        self._tell(record.getMessage())


def on_log_message(tell: Callable[[str], None]) -> None:
    LOG.addHandler(_Relay(tell))
    LOG.setLevel(logging.INFO)
    LOG.propagate = False
