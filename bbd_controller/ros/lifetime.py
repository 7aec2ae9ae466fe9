"""Environment variables and signal handling shared by nodes and launchers. No dependencies."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PARENT_VARIABLE = "BBD_PARENT_PID"  # A node ends when this process is no longer its parent.
FOLDER_VARIABLE = "BBD_FOLDER"  # A node's working directory, so that user code finds its files.
ERROR_PREFIX = "error: "  # Starts the line in which a node reports why it exited.
# Ctrl-Z ends a run too: a suspended terminal must not leave a robot driving.
_ENDING = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP)


def on_ending_signals(handler: Callable[[int], object]) -> None:
    for number in _ENDING:
        signal.signal(number, lambda received, _: handler(received))


@contextmanager
def ending_signals() -> Iterator[list[int]]:
    """Yield a list that collects termination signals, in place of their usual handlers."""
    before = {number: signal.getsignal(number) for number in _ENDING}
    received: list[int] = []
    on_ending_signals(received.append)
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
