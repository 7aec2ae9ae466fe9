"""Downsamples a stream of any length in bounded memory, for plotting."""

from typing import Generic, TypeVar

import numpy as np

_Item = TypeVar("_Item")


def spaced(seen: int, count: int, stride: int) -> np.ndarray:
    """Return which of a stream's next items are a multiple of `stride` in, or the newest."""
    is_kept = np.zeros(count, bool)
    is_kept[-seen % stride :: stride] = is_kept[-1:] = True
    return is_kept


class Decimated(Generic[_Item]):
    """Keeps evenly spaced items, at most `capacity` of them, and the newest."""

    def __init__(self, capacity: int = 10_000) -> None:
        self._capacity = capacity
        self._kept: list[_Item] = []
        self._newest: list[_Item] = []
        self._stride, self._count = 1, 0

    def reads(self, count: int) -> np.ndarray:
        """Return which of the next items it may keep. The others may be skipped."""
        return spaced(self._count, count, self._stride)

    def skip_to(self, count: int) -> None:
        """Leave out items, until that many have been added or left out."""
        self._count = count

    def add(self, item: _Item) -> None:
        if len(self._kept) >= self._capacity:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        is_kept = self._count % self._stride == 0
        self._count += 1
        self._newest = [] if is_kept else [item]
        if is_kept:
            self._kept.append(item)

    def items(self) -> list[_Item]:
        return self._kept + self._newest
