"""Time series whose rows are passed to sinks in batches, so that memory stays bounded."""

import math
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from bbd_controller.core.errors import UserError

Shapes: TypeAlias = Mapping[str, tuple[int, ...]]  # Each field's shape, `time_s` first.
Fields: TypeAlias = dict[str, np.ndarray]  # Rows are the first axis.
Sink: TypeAlias = Callable[[np.ndarray], None]  # Takes (rows, columns).
MakeSink: TypeAlias = Callable[[str, Shapes], Sink]  # Takes the series' name and shapes.
_BATCH_NUMBERS = 2**16
_MAX_SERIES = 64  # Per topic.


def width(shapes: Shapes) -> int:
    return sum(math.prod(shape) for shape in shapes.values())


def as_fields(rows: np.ndarray, shapes: Shapes) -> Fields:
    parts = np.split(rows, np.cumsum([math.prod(shape) for shape in shapes.values()]), axis=1)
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


class TopicSeries:
    """The series of a topic whose messages may differ in their fields, as shared joint states do.

    Fields that first come together form a series: `name`, then `name#2`, and so on. A message adds
    a row to each series of which it has a field, with NaN for any that it lacks.
    """

    def __init__(self, name: str, make_sinks: Sequence[MakeSink]) -> None:
        self._name, self._make_sinks = name, make_sinks
        self._parts: list[tuple[list[str], Series]] = []
        self._known: set[str] = set()

    def add(self, time_s: float, numbers: Mapping[str, float]) -> None:
        if not self._known.issuperset(numbers):
            self._add_series([field for field in numbers if field not in self._known])
        for fields, series in self._parts:
            if not numbers.keys().isdisjoint(fields):
                series.add(time_s, [numbers.get(field, math.nan) for field in fields])

    def _add_series(self, fields: list[str]) -> None:
        if len(self._parts) == _MAX_SERIES:
            raise UserError(f"it has new fields, after {_MAX_SERIES} other sets of them")
        name = f"{self._name}#{len(self._parts) + 1}" if self._parts else self._name
        self._parts.append((fields, Series(name, dict.fromkeys(fields, ()), self._make_sinks)))
        self._known.update(fields)

    def flush(self) -> None:
        for _, series in self._parts:
            series.flush()
