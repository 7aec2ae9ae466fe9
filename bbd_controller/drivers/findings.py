"""What `bbd doctor` finds."""

from typing import NamedTuple


class Finding(NamedTuple):
    ok: bool
    text: str  # If it is not ok: what is wrong, and then the cure.


def well(text: str) -> Finding:
    return Finding(True, text)


def wrong(text: str) -> Finding:
    return Finding(False, text)
