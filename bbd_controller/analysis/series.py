"""A series: rows of numbers that are handed on in batches, so that memory stays bounded."""

from array import array
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

import numpy as np

Shapes: TypeAlias = Mapping[str, tuple[int, ...]]  # Of each field in a row, `time_s` first.
Fields: TypeAlias = dict[str, np.ndarray]  # Rows are the first axis.
Sink: TypeAlias = Callable[[np.ndarray], None]  # Takes (rows, columns).
MakeSink: TypeAlias = Callable[[str, Shapes], Sink]  # Is given the series' name.
_BATCH_NUMBERS = 2**16


def width(shapes: Shapes) -> int:
    return sum(int(np.prod(shape)) for shape in shapes.values())


def as_fields(rows: np.ndarray, shapes: Shapes) -> Fields:
    parts = np.split(rows, np.cumsum([int(np.prod(shape)) for shape in shapes.values()]), axis=1)
    return {
        name: part.reshape(len(rows), *shape)
        for (name, shape), part in zip(shapes.items(), parts, strict=False)
    }


class Series:
    def __init__(self, name: str, shapes: Shapes, make_sinks: Iterable[MakeSink]) -> None:
        self.shapes = shapes = {"time_s": (), **shapes}
        self._width = width(shapes)
        self._sinks = [make_sink(name, shapes) for make_sink in make_sinks]
        self._numbers = array("d")

    def add(self, time_s: float, numbers: Iterable[float]) -> None:
        self._numbers.append(time_s)
        self._numbers.extend(numbers)
        if len(self._numbers) >= _BATCH_NUMBERS:
            self.flush()

    def flush(self) -> None:
        rows, self._numbers = np.array(self._numbers).reshape(-1, self._width), array("d")
        for sink in self._sinks if len(rows) else ():
            sink(rows)
