"""The table that results come in."""

import csv
import html
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.analysis.tables import as_cell
from bbd_controller.api.output import file_to_write
from bbd_controller.core.errors import UserError, unknown
from bbd_controller.core.files import atomic
from bbd_controller.runtime.naming import PathLike

_MAX_ROWS_SHOWN = 20


class Table(dict[str, np.ndarray]):
    """Columns by name, each an array with one entry a row. `pandas.DataFrame(table)` takes it."""

    @classmethod
    def from_rows(cls, rows: Sequence[Mapping[str, Any]]) -> "Table":
        """Return a table of dicts. A value that is missing or None becomes NaN."""
        names = dict.fromkeys(name for row in rows for name in row)
        return cls(
            (name, np.array([math.nan if row.get(name) is None else row[name] for row in rows]))
            for name in names
        )

    @classmethod
    def read_csv(cls, path: PathLike) -> "Table":
        """Return a CSV file that bbd_controller wrote."""
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            names, *rows = list(csv.reader(file)) or [[]]
        if any(len(row) != len(names) for row in rows):
            raise UserError(f"{path} is damaged: its rows differ in length")
        return cls((name, column_of(row[i] for row in rows)) for i, name in enumerate(names))

    @property
    def row_count(self) -> int:
        """The number of rows."""
        return len(next(iter(self.values()), ()))

    def rows(self) -> list[dict[str, Any]]:
        """Return each row as a dict of plain values."""
        columns = (column.tolist() for column in self.values())
        return [dict(zip(self, row, strict=True)) for row in zip(*columns, strict=True)]

    def where(self, values: Mapping[str, Any] | None = None, **more: Any) -> "Table":
        """Return the rows that have these values: `where({"network.neurons": 5}, seed=0)`."""
        is_kept = np.ones(self.row_count, bool)
        for name, value in {**(values or {}), **more}.items():
            if name not in self:
                raise unknown("column", name, self)
            is_kept &= self[name] == value
        return Table((name, column[is_kept]) for name, column in self.items())

    def to_csv(self, path: PathLike) -> None:
        """Write it in full precision, replacing any file there. NaN is an empty cell."""
        with (
            atomic(file_to_write(path)) as partial,
            partial.open("w", encoding="utf-8", newline="") as file,
        ):
            writer = csv.writer(file)
            writer.writerow(map(as_cell, self))
            columns = (map(_cell, column.tolist()) for column in self.values())
            writer.writerows(zip(*columns, strict=True))

    def _shown_rows(self) -> list[list[str]]:
        """Return the heading and the rows as text; of a long table, its two ends."""
        count, half = self.row_count, _MAX_ROWS_SHOWN // 2
        is_long = count > _MAX_ROWS_SHOWN
        indices = [*range(half), *range(count - half, count)] if is_long else range(count)
        rows = [[_shown(column[index]) for column in self.values()] for index in indices]
        rows[half:half] = [["..."] * len(self)] * is_long
        return [list(self), *rows]

    def __repr__(self) -> str:
        return "\n".join([*aligned(self._shown_rows()), f"[{self.row_count:,} rows]"])

    def _repr_html_(self) -> str:
        rows = (
            "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in row)
            for index, row in enumerate(self._shown_rows())
            for tag in ["td" if index else "th"]
        )
        body = "".join(f"<tr>{row}</tr>" for row in rows)
        return f'<table class="dataframe">{body}</table><p>{self.row_count:,} rows</p>'


def column_of(texts: Iterable[str]) -> np.ndarray:
    """Return whole numbers, numbers or text: the first that all of them are."""
    texts = list(texts)
    for kind in (int, float):
        with suppress(ValueError):
            return np.array([kind(text or "nan") for text in texts])
    return np.array(texts)


def aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return lines in which the cells stand in columns."""
    widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
    return ["".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _cell(value: Any) -> Any:
    return as_cell(value) if isinstance(value, str) else "" if value != value else value


def _shown(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, np.floating) else str(value)
