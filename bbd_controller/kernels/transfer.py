"""Copies chosen agents between populations, and their fields to and from plain arrays."""

import math
from collections.abc import Callable, Iterator, Sequence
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


def agents_of(state: Population, agents: np.ndarray, paths: Sequence[str] = ()) -> Rows:
    """Return a row for each of these agents, with some fields or by default all that is its own."""
    dtype = state.blocks.dtype
    block, lane = np.divmod(agents, state.width)
    starts = block * (dtype.itemsize // _WORD_BYTES) + lane
    return Rows(state.blocks.view(np.uint32), starts, _offsets(dtype, state.width, tuple(paths)))


@cache
def _offsets(dtype: np.dtype[Any], width: int, paths: tuple[str, ...]) -> np.ndarray:
    if width == 1 and not paths:  # Alone in its block, an agent owns the `int` fields too.
        return np.arange(dtype.itemsize // _WORD_BYTES)
    fields = dict(_lane_fields(dtype, width, "", 0))
    return np.concatenate([fields[path] for path in paths or fields])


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
