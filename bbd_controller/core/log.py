"""Log messages that explain a slow step, such as compiling."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

OnProgress: TypeAlias = Callable[[float, str], None]  # The fraction done, and a status line.
LOG = logging.getLogger("bbd_controller")


class _Handler(logging.Handler):
    def __init__(self, callback: Callable[[str], None]) -> None:
        super().__init__()
        self._callback = callback

    def emit(self, record: logging.LogRecord) -> None:
        self._callback(record.getMessage())


def on_log_message(callback: Callable[[str], None]) -> None:
    LOG.addHandler(_Handler(callback))
    LOG.setLevel(logging.INFO)
    LOG.propagate = False


@contextmanager
def log_messages_to(callback: Callable[[str], None]) -> Iterator[None]:
    """Within a caller's process, whose own handlers come first."""
    if LOG.hasHandlers():
        yield
        return
    level, handler = LOG.level, _Handler(callback)
    LOG.addHandler(handler)
    LOG.setLevel(level or logging.INFO)
    try:
        yield
    finally:
        LOG.removeHandler(handler)
        LOG.setLevel(level)


@contextmanager
def log_messages_muted() -> Iterator[None]:
    was_disabled, LOG.disabled = LOG.disabled, True
    try:
        yield
    finally:
        LOG.disabled = was_disabled
