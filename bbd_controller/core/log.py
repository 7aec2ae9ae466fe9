"""Log messages that explain a slow step, such as compiling."""

import logging
from collections.abc import Callable
from typing import TypeAlias

OnProgress: TypeAlias = Callable[[float, str], None]  # The fraction done, and a status line.
LOG = logging.getLogger("bbd_controller")


class _CallbackHandler(logging.Handler):
    def __init__(self, callback: Callable[[str], None]) -> None:
        super().__init__()
        self._callback = callback

    def emit(self, record: logging.LogRecord) -> None:
        self._callback(record.getMessage())


def on_log_message(callback: Callable[[str], None]) -> None:
    LOG.addHandler(_CallbackHandler(callback))
    LOG.setLevel(logging.INFO)
    LOG.propagate = False
