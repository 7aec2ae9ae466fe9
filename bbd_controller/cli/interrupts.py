"""Clean exit on Ctrl-C, SIGTERM or SIGHUP: partial files are removed, with no traceback."""

import signal
import sys
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_RETRY_S = 0.05


@contextmanager
def interruptible() -> Iterator[None]:
    """Turn each signal into KeyboardInterrupt; exit with 128 + signal, whatever is then raised."""
    received: list[signal.Signals] = []

    def interrupt(number: int, _: object) -> None:
        received.append(signal.Signals(number))
        raise KeyboardInterrupt

    def on_unraisable(error: Any) -> None:
        if received and error.exc_type is KeyboardInterrupt:  # Lost in a callback from C.
            retry = threading.Timer(_RETRY_S, interrupt_main, [received[0]])
            retry.daemon = True
            retry.start()
        else:
            sys.__unraisablehook__(error)

    sys.unraisablehook = on_unraisable
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
            signal.signal(number, interrupt)
    try:
        yield
    except BaseException as error:
        # For some commands, such as `bbd beacon`, Ctrl-C is the ordinary way to end.
        if not received or (isinstance(error, SystemExit) and not error.code):
            raise
        sys.exit(128 + received[0])
