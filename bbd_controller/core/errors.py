"""Errors that are reported in one line, without a traceback."""

import errno
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any

_MAX_LENGTH = 1000


class Failure(Exception):
    """The base class of our errors. Its message explains it in full.

    If your code raised, the message has its line, and `__cause__` the exception.

    Attributes:
        finished: If one of several runs failed, the result of the others.
    """

    exit_status = 1
    finished: Any = None


class UserError(Failure):
    """A `Failure` that is a mistake in what you gave: an argument, a setting, a file or code."""

    exit_status = 2

    def __str__(self) -> str:
        """Return one line of bounded length, whatever text the message quotes."""
        text = super().__str__().replace("\n", r"\n")
        if len(text) <= _MAX_LENGTH:
            return text
        return f"{text[: _MAX_LENGTH // 3]} ... {text[-_MAX_LENGTH // 2 :]}"

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of our own frames, which say nothing to the user."""
        cause = "".join(traceback.format_exception(self.__cause__)) if self.__cause__ else ""
        return [f"{cause}{type(self).__name__}: {self}"]


@contextmanager
def os_errors_as_failures() -> Iterator[None]:
    """Turn an OSError into a one-line error that names the file."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise Failure(
                f"THE DISK IS FULL ({error.strerror}); what was written is kept"
            ) from None
        where = f"{error.filename}: " if error.filename else ""
        raise UserError(f"{where}{error.strerror or error}") from None


def unknown(kind: str, name: str, known: Iterable[str]) -> UserError:
    """Return the error for a name that is not among `known`, with the nearest that is."""
    nearest = get_close_matches(name[:100].lower(), sorted(known), n=1, cutoff=0.0)
    advice = f"the nearest valid one is {nearest[0]!r}" if nearest else "there is none"
    return UserError(f"unknown {kind} {name!r}; {advice}")
