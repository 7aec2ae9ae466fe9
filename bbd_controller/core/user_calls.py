"""Calls the user's code, and reports an exception or a hang by file and line."""

import ast
import faulthandler
import inspect
import math
import os
import signal
import sys
import sysconfig
import textwrap
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import PACKAGE_DIR

LOADING_S = 60.0
_GRACE_S = 1.0  # After the alarm, for code that does not respond to it.
_SIGNALS, _BUSY_THREADS, _STDERR = 6, 4, 2
_STANDARD = sysconfig.get_path("stdlib")


class CodeError(UserError):
    """An error in the user's code. The message begins with the file and line."""


class Diverged(CodeError):
    """A numerical divergence, which other parameters might avoid."""


class _Hang(BaseException):
    """Not an Exception, which the code that hangs may well be catching."""


class _Alarm:
    """A timeout made of several timer signals, so that a pause by Ctrl-Z counts as only one.

    Compiled code ignores the signals, so a hard timeout prints the stack and ends the process.
    """

    def __init__(self) -> None:
        self.is_batch = self.is_guest = self.has_handler = False
        self.keeps_running = False  # Between calls, which saves four system calls for each.
        self._signals = self._limit_s = 0.0

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        if self._signals < 0:  # A call has ended since the last signal.
            self._set_hard_timeout()
        self._signals += 1
        is_debugged = self.is_guest and sys.gettrace() is not None
        if self._signals >= _SIGNALS and not is_debugged:
            raise _Hang

    def _set_hard_timeout(self) -> None:
        if self.is_guest or not self._limit_s:
            pass
        elif self.is_batch:
            signal.setitimer(signal.ITIMER_VIRTUAL, _BUSY_THREADS * (self._limit_s + _GRACE_S))
        else:
            faulthandler.dump_traceback_later(self._limit_s + _GRACE_S, exit=True, file=_STDERR)

    def set(self, limit_s: float) -> None:
        if self.keeps_running and limit_s == self._limit_s:
            self._signals = -1  # The next one may come at once.
            return
        if not self.has_handler:
            signal.signal(signal.SIGALRM, self._on_signal)
            self.has_handler = True
        self._signals, self._limit_s = 0, limit_s
        self._set_hard_timeout()
        signal.setitimer(signal.ITIMER_REAL, limit_s / _SIGNALS, limit_s / _SIGNALS)

    def clear(self) -> None:
        self._signals = -math.inf
        if self.keeps_running or not self._limit_s:
            return
        self._limit_s = 0
        signal.setitimer(signal.ITIMER_REAL, 0)
        if self.is_batch:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        elif not self.is_guest:
            faulthandler.cancel_dump_traceback_later()


_ALARM = _Alarm()


def _is_main_thread() -> bool:
    """Only it is sent signals, and only it drives robots."""
    return threading.current_thread() is threading.main_thread()


@contextmanager
def in_batch() -> Iterator[None]:
    """Make the hard timeout count CPU time, which needs no thread per call and allows pauses."""
    faulthandler.register(signal.SIGVTALRM, _STDERR, chain=True)
    _ALARM.is_batch = True
    try:
        yield
    finally:
        _ALARM.is_batch = False
        faulthandler.unregister(signal.SIGVTALRM)


@contextmanager
def in_quick_succession() -> Iterator[None]:
    """Within a batch, keep the timers running between calls. Nothing slow may come between."""
    if not _is_main_thread():
        yield
        return
    _ALARM.keeps_running = True
    try:
        yield
    finally:
        _ALARM.keeps_running = False
        _ALARM.clear()


@contextmanager
def in_callers_process() -> Iterator[None]:
    """Within a script or a notebook: never end its process, and give back its own alarm."""
    if not _is_main_thread():
        yield
        return
    handler, timer = signal.getsignal(signal.SIGALRM), signal.getitimer(signal.ITIMER_REAL)
    state, _ALARM.is_guest, _ALARM.has_handler = (_ALARM.is_guest, _ALARM.has_handler), True, False
    try:
        yield
    finally:
        if _ALARM.has_handler:
            signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)
            signal.setitimer(signal.ITIMER_REAL, *timer)
        _ALARM.is_guest, _ALARM.has_handler = state


class guarded_call:
    """Runs the user's code with a timeout and with stdout sent to stderr, and raises CodeError.

    The error names `place` if the traceback has no line of the user's. `action` is made into text
    only then, so one guard can serve many calls.
    """

    def __init__(self, place: str, action: object, limit_s: float) -> None:
        self._place, self._action, self._limit_s = place, action, limit_s

    def __enter__(self) -> None:
        self._is_timed = _is_main_thread()
        if self._is_timed:
            self._stdout, sys.stdout = sys.stdout, sys.stdout if _ALARM.is_guest else sys.stderr
            _ALARM.set(self._limit_s)

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if self._is_timed:
            _ALARM.clear()
            sys.stdout = self._stdout
        if error is None or isinstance(error, KeyboardInterrupt | CodeError):
            return
        place = user_line(error) or self._place
        if isinstance(error, _Hang):
            raise CodeError(f"{place}: {self._action} hung here for {self._limit_s:g} s") from None
        message = _raised(place, str(self._action), error)
        raise (Diverged if isinstance(error, ArithmeticError) else CodeError)(message) from error


def _raised(place: str, action: str, error: BaseException) -> str:
    text = " ".join(str(error.msg if isinstance(error, SyntaxError) else error).split())
    return f"{place}: {action} raised {type(error).__name__}{text and ': '}{text}"


def call_user(function: Callable[..., Any], *arguments: Any) -> Any:
    """Call code that drives no robot, and so needs no timeout. An error gets the user's line."""
    try:
        return function(*arguments)
    except CodeError:
        raise
    except Exception as error:
        place = user_line(error) or place_of(function)
        raise CodeError(_raised(place, function.__qualname__, error)) from error


def _is_library(file: str) -> bool:
    return file.startswith(_STANDARD) or f"-packages{os.sep}" in file


def module_file(name: str) -> str:
    """Return a module's file, or "" if it has none, as a notebook has not."""
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    return file if isinstance(file, str) and os.path.isfile(file) else ""


def is_users_module(name: str) -> bool:
    if name == "__main__" or name not in sys.modules:
        return True
    file = module_file(name)
    is_ours = file.startswith(f"{PACKAGE_DIR}{os.sep}")
    return file.endswith(".py") and not (_is_library(file) or is_ours)


def user_line(error: BaseException) -> str:
    """Return the innermost line that is the user's, or else the outermost that is not ours."""
    lines = [(each.filename, each.lineno) for each in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, SyntaxError) and error.filename:
        lines.append((error.filename, error.lineno))
    ours = "<", f"{PACKAGE_DIR}{os.sep}", os.path.join(_STANDARD, "importlib")
    lines = [line for line in lines if not line[0].startswith(ours)]
    lines = [line for line in lines if not _is_library(line[0])][-1:] or lines
    return "{}, line {}".format(*lines[0]) if lines else ""


def place_of(function: Callable[..., Any], returns: bool = False) -> str:
    """Return where a function begins, or where it returns."""
    function = inspect.unwrap(function)
    try:
        file, (text, first) = inspect.getfile(function), inspect.getsourcelines(function)
        body = ast.parse(textwrap.dedent("".join(text)))
    except (OSError, TypeError, SyntaxError):  # Compiled, or its source is gone.
        return str(getattr(function, "__qualname__", function))
    ends = sorted(node.lineno for node in ast.walk(body) if isinstance(node, ast.Return))
    lines = [first + line - 1 for line in ends if returns] or [first]
    return f"{file}, line {' or '.join(map(str, lines))}"
