"""Copies chosen agents between populations, and their fields to and from plain arrays."""

import math
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.kernels.compiler import compiled
from bbd_controller.kernels.population import Population

_WORD_BYTES = 4


class Rows(NamedTuple):
    """A table that is scattered in memory: entry (i, j) is `words[starts[i] + offsets[j]]`."""

    words: np.ndarray
    starts: np.ndarray
    offsets: np.ndarray


def rows_of(table: np.ndarray) -> Rows:
    """Return the rows of a contiguous float32 matrix."""
    count, length = table.shape
    return Rows(table.reshape(-1).view(np.uint32), np.arange(count) * length, np.arange(length))


class Addresses:
    """Where agents and their fields are, in any population of one layout and width."""

    def __init__(self, example: Population) -> None:
        dtype, self._width = example.blocks.dtype, example.width
        self._block_words = dtype.itemsize // _WORD_BYTES
        self._fields = dict(_lane_fields(dtype, self._width, "", 0))
        self._all = np.arange(self._block_words)  # Alone in its block, it owns the `int`s too.
        if self._width > 1:
            self._all = self.offsets(*self._fields)
        is_shared = np.ones(self._block_words, bool)
        is_shared[self._all[:, None] + np.arange(self._width)] = False
        self._shared = np.flatnonzero(is_shared)

    def share(self, blocks: np.ndarray) -> None:
        """Give every block the first one's `int` fields."""
        words = blocks.view(np.uint32).reshape(len(blocks), -1)
        words[1:, self._shared] = words[0, self._shared]

    def offsets(self, *paths: str) -> np.ndarray:
        return np.concatenate([self._fields[path] for path in paths])

    def agents(self, state: Population, agents: np.ndarray) -> Rows:
        """Return a row for each of these agents, with all that is its own."""
        block, lane = np.divmod(agents, self._width)
        return Rows(state.blocks.view(np.uint32), block * self._block_words + lane, self._all)


def _lane_fields(
    dtype: np.dtype[Any], width: int, prefix: str, start_bytes: int
) -> Iterator[tuple[str, np.ndarray]]:
    for name, (field, offset_bytes, *_) in (dtype.fields or {}).items():
        at_bytes = start_bytes + offset_bytes
        if field.names:
            yield from _lane_fields(field, width, f"{prefix}{name}.", at_bytes)
        elif field.base == np.float32:
            words = np.arange(0, math.prod(field.shape), width)
            yield prefix + name, at_bytes // _WORD_BYTES + words


def copy_rows(target: Rows, source: Rows) -> None:
    if (len(target.starts), len(target.offsets)) != (len(source.starts), len(source.offsets)):
        raise ValueError("the tables differ in shape")  # The kernel checks no index.
    _kernel()(*target, *source)


@cache
def _kernel() -> Callable[..., None]:
    return compiled(_copy, *rows_of(np.zeros((2, 2), np.float32)) * 2)


def _copy(
    target: np.ndarray,
    target_starts: np.ndarray,
    target_offsets: np.ndarray,
    source: np.ndarray,
    source_starts: np.ndarray,
    source_offsets: np.ndarray,
) -> None:
    for row in range(len(target_starts)):
        into, out_of = target_starts[row], source_starts[row]
        for column in range(len(target_offsets)):
            value = source[np.uint64(out_of + source_offsets[column])]
            target[np.uint64(into + target_offsets[column])] = value
