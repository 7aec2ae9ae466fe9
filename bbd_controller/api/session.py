"""What surrounds each call of the API, and the checks of its plain arguments."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any

from bbd_controller.api import terminal
from bbd_controller.core import held, user_code
from bbd_controller.core.errors import Failure, UserError, os_errors_as_failures
from bbd_controller.core.log import log_messages_to
from bbd_controller.core.user_calls import in_callers_process

_is_command = ContextVar("is_command", default=False)


@contextmanager
def as_command() -> Iterator[None]:
    """Mark the calls within as a command's, which owns its process and its standard streams."""
    token = _is_command.set(True)
    try:
        yield
    finally:
        _is_command.reset(token)


@contextmanager
def session(progress: bool = True) -> Iterator[None]:
    """Leave the caller's process as it was found, and forget the objects that it passed."""
    with ExitStack() as exits:
        exits.enter_context(held.scope())
        exits.enter_context(terminal.progress_shown(progress))
        if not _is_command.get():
            exits.enter_context(in_callers_process())
            if progress:
                exits.enter_context(log_messages_to(_notifier()))
        try:
            with os_errors_as_failures():
                user_code.forget_edited()
                yield
        except Failure as failure:
            failure.args = tuple(held.shown(str(text)) for text in failure.args)
            raise


def _notifier() -> Callable[[str], None]:
    """Return a function that shows log messages. One stands for all of a call's compilations."""
    shown: set[str] = set()

    def notify(text: str) -> None:
        text = "Compiling kernels, once" if text.startswith("Compiling ") else text
        if text not in shown:
            shown.add(text)
            terminal.notify(text)

    return notify


def whole_number(name: str, value: Any, low: int, high: int) -> int:
    """Return an argument as an int, or refuse it."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not is_whole or isinstance(value, bool) or not low <= value <= high:
        raise UserError(f"{name} should be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)
