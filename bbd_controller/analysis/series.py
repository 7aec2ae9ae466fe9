"""Time series whose rows are passed to sinks in batches, so that memory stays bounded."""

import math
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from bbd_controller.core.errors import UserError

Shapes: TypeAlias = Mapping[str, tuple[int, ...]]  # Each field's shape, `time_s` first.
Fields: TypeAlias = dict[str, np.ndarray]  # Rows are the first axis.
_MAX_SERIES = 64  # Per topic.


class Sink(ABC):
    @abstractmethod
    def __call__(self, rows: np.ndarray) -> None:
        """Take (rows, columns)."""

    def reads(self, count: int) -> np.ndarray:
        """Return which of so many rows it would read if they came next. Others may be unset."""
        return np.ones(count, bool)


MakeSink: TypeAlias = Callable[[str, Shapes], Sink]  # Takes the series' name and shapes.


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
        self.width = width(shapes)
        self._sinks = [make_sink(name, shapes) for make_sink in make_sinks]

    def reads(self, count: int) -> np.ndarray:
        """Return which of the next rows any sink would read."""
        is_read = np.zeros(count, bool)
        for sink in self._sinks:
            is_read |= sink.reads(count)
        return is_read

    def add(self, rows: np.ndarray) -> None:
        for sink in self._sinks:
            sink(rows)


class Alike(NamedTuple):
    """Messages that have the same fields."""

    indexes: np.ndarray  # Among the messages that are added together.
    numbers: Mapping[str, np.ndarray]  # By field, with an entry for each index.


class TopicSeries:
    """The series of a topic whose messages may differ in their fields, as shared joint states do.

    Fields that first come together form a series: `name`, then `name#2`, and so on. A message adds
    a row to each series of which it has a field, with NaN for any that it lacks.
    """

    def __init__(self, name: str, make_sinks: Sequence[MakeSink]) -> None:
        self._name, self._make_sinks = name, make_sinks
        self._parts: list[Series] = []
        self._places: dict[str, tuple[int, int]] = {}  # Each field's part and column.

    def admit(self, fields: Iterable[str]) -> None:
        """Prepare for a message with these fields, or raise UserError."""
        if not (new := [field for field in fields if field not in self._places]):
            return
        if (part := len(self._parts)) == _MAX_SERIES:
            raise UserError(f"it has new fields, after {_MAX_SERIES} other sets of them")
        name = f"{self._name}#{part + 1}" if part else self._name
        self._parts.append(Series(name, dict.fromkeys(new, ()), self._make_sinks))
        self._places |= {field: (part, column) for column, field in enumerate(new, 1)}

    def add(self, times_s: np.ndarray, groups: Iterable[Alike]) -> None:
        """Add messages whose fields have been admitted."""
        columns = defaultdict(list)
        for indexes, numbers in groups:
            for field, values in numbers.items():
                part, column = self._places[field]
                columns[part].append((indexes, column, values))
        for part, filled in columns.items():
            has_row = np.zeros(len(times_s), bool)
            for indexes, _, _ in filled:
                has_row[indexes] = True
            row_of = np.cumsum(has_row) - 1
            rows = np.full((row_of[-1] + 1, self._parts[part].width), np.nan)
            rows[:, 0] = times_s[has_row]
            for indexes, column, values in filled:
                rows[row_of[indexes], column] = values
            self._parts[part].add(rows)
