"""What it takes on Linux for a forked process to look as if another process had started it."""

import ctypes
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_PR_SET_CHILD_SUBREAPER, _PR_GET_CHILD_SUBREAPER = 36, 37


@contextmanager
def adopting_orphans() -> Iterator[None]:
    """Become the parent of each descendant whose own parent exits meanwhile."""
    prctl, before = ctypes.CDLL(None, use_errno=True).prctl, ctypes.c_int()
    prctl(_PR_GET_CHILD_SUBREAPER, ctypes.byref(before), 0, 0, 0)
    if prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError(error := ctypes.get_errno(), os.strerror(error), "PR_SET_CHILD_SUBREAPER")
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, before, 0, 0, 0)


def set_command_line(words: Sequence[str]) -> None:
    """Set what `ps` shows. It stays as it is unless this is shorter: blanks fill the rest."""
    start, end = map(int, Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()[45:47])
    text = b"".join(os.fsencode(word) + b"\0" for word in words)
    if len(text) < end - start:  # Both are 0 on a kernel that does not give them.
        ctypes.memmove(start, text.ljust(end - start - 1) + b"\0", end - start)
