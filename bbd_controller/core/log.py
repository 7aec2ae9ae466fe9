"""Log messages that explain a slow step, such as compiling."""

import logging
from collections.abc import Callable
from typing import TypeAlias

OnProgress: TypeAlias = Callable[[float, str], None]  # The fraction done, and a status line.
LOG = logging.getLogger("bbd_controller")


def on_log_message(callback: Callable[[str], None]) -> None:
    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            callback(record.getMessage())

    LOG.addHandler(Handler())
    LOG.setLevel(logging.INFO)
    LOG.propagate = False
