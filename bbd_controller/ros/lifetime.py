"""What nodes and those who start them agree on. Standard library only: launch files import it."""

import signal
from collections.abc import Callable

PARENT_VARIABLE = "BBD_PARENT_PID"  # A node ends when this process is no longer its parent.
ERROR_PREFIX = "error: "  # Begins the line in which a node says why it ended.


def on_ending_signals(handler: Callable[[int], object]) -> None:
    """Ctrl-Z ends a run too: a suspended terminal must not leave a robot driving."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP):
        signal.signal(number, lambda received, _: handler(received))
