"""The result of one check by `bbd doctor`."""

from typing import NamedTuple


class Finding(NamedTuple):
    ok: bool
    text: str  # For a failed check: the problem, then the remedy.


def passed(text: str) -> Finding:
    return Finding(True, text)


def failed(text: str) -> Finding:
    return Finding(False, text)
