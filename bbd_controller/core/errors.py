"""Failures that are told in one line, without a traceback."""

import errno
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_LONGEST = 1000


class Failure(Exception):
    """Something went wrong that the message explains in full."""

    exit_status = 1


class UserError(Failure):
    """A mistake in what the user gave us or set up."""

    exit_status = 2

    def __str__(self) -> str:
        """One short line, whatever a file had in the names and values that it quotes."""
        text = super().__str__().replace("\n", r"\n")
        return (
            text
            if len(text) <= _LONGEST
            else f"{text[: _LONGEST // 3]} ... {text[-_LONGEST // 2 :]}"
        )


@contextmanager
def explained() -> Iterator[None]:
    """Turn a file that cannot be read or written into a line that names it."""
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
