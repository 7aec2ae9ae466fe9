"""Reads a demonstration from a CSV file, as saved by a spreadsheet."""

import csv
import math
import re
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS
from bbd_controller.core import nao
from bbd_controller.core.errors import UserError
from bbd_controller.recording.demonstrations.samples import Samples

MAX_BYTES = 20_000_000
_TIME, _TITLE_ROWS = "time_s", 50
_TIMES = "time", "times", "t", "timestamp", "seconds", "timesec", "timeseconds"


def _key(heading: str) -> str:
    """Normalise a heading, so that `R shoulder pitch (rad)` matches RShoulderPitch."""
    return re.sub(r"rad(ians)?$", "", re.sub(r"[\W_]", "", heading.casefold()))


_NAMES = {_key(name): name for name in (*nao.JOINTS, *BALL_SIGNALS)} | dict.fromkeys(_TIMES, _TIME)


def _find_header(path: Path, lines: Sequence[str]) -> tuple[int, str]:
    """Return the first line that names two known columns, or one of three, and its delimiter."""
    for number, line in enumerate(lines[:_TITLE_ROWS]):
        for delimiter in ",;\t":
            cells = next(csv.reader([line], delimiter=delimiter))
            known = sum(_key(cell) in _NAMES for cell in cells)
            if known > 1 or (known and sum(bool(cell.strip()) for cell in cells) > 2):
                return number, delimiter
    raise UserError(
        f"{path} has no header: a row should name the columns, as in time_s,RShoulderPitch. "
        "Save it as CSV in UTF-8, with commas, semicolons or tabs, and angles in radians"
    )


def _names(
    place: str, headings: Sequence[str], below: Sequence[str], signals: Sequence[str]
) -> list[str]:
    """Return each column's name, or "" for a comment column: no heading, or no number `below`."""
    names = [_NAMES.get(_key(heading), "") for heading in headings]
    for heading, name, cell in zip(headings, names, below, strict=False):
        if heading.strip() and not name and math.isfinite(_parsed(cell)):
            raise UserError(
                f"{place}: unknown joint or column {heading.strip()[:40]!r}; the nearest valid "
                f"one is {_NAMES[get_close_matches(_key(heading)[:40], _NAMES, 1, 0)[0]]!r}"
            )
    for name in filter(None, names):
        if names.count(name) > 1:
            raise UserError(f"{place}: there are two columns for {name}")
    for name in (_TIME, *signals):
        if name not in names:
            raise UserError(f"{place}: there is no column {name}")
    return names


def _parsed(cell: str) -> float:
    """Return a cell's number: NaN if it is empty (a missing sample), and infinity if it is text."""
    try:
        return float(cell.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-") or "nan")
    except ValueError:
        return math.inf


def _number(path: Path, row: int, name: str, cell: str) -> float:
    value = _parsed(cell)
    if math.isinf(value) or (name == _TIME and math.isnan(value)):
        raise UserError(f"{path}, row {row}: {name} should be a number, not {cell[:40]!r}")
    return value


def read_lines(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is over {MAX_BYTES:,} bytes, too large for one demonstration")
    return path.read_text("utf-8-sig", errors="replace").split("\n")


def read_csv(path: Path, signals: Sequence[str]) -> dict[str, Samples]:
    """Return each non-empty column by its canonical name. Errors count rows from 1."""
    lines = read_lines(path)
    rows, numbers = [], []
    try:
        first, delimiter = _find_header(path, lines)
        reader = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
        filled = ((first + reader.line_num, cells) for cells in reader if "".join(cells).strip())
        (_, headings), below = next(filled), list(islice(filled, 1))
        names = _names(f"{path}, row {first + 1}", headings, below[0][1] if below else [], signals)
        for row, cells in chain(below, filled):
            if len(cells) < len(names) - names.count("") or "".join(cells[len(names) :]).strip():
                hint = "; with decimal commas, separate cells with semicolons"
                problem = f"{path}, row {row} has {len(cells)} cells under {len(names)} headings"
                raise UserError(problem + hint * (len(cells) > len(names)))
            cells += [""] * (len(names) - len(cells))
            pairs = zip(names, cells, strict=False)
            rows.append([_number(path, row, name, cell) for name, cell in pairs if name])
            numbers.append(row)
    except csv.Error as error:
        raise UserError(f"{path} is not a CSV file ({error})") from None
    names = [name for name in names if name]
    table = dict(zip(names, np.reshape(rows, (-1, len(names))).T, strict=True))
    time_s, columns = table.pop(_TIME), {}
    for name, values in table.items():
        if (given := ~np.isnan(values)).any():
            columns[name] = _samples(path, time_s[given], values[given], np.array(numbers)[given])
        elif name in signals:
            raise UserError(f"{path} has no values for {name}")
    return columns


def _samples(path: Path, time_s: np.ndarray, values: np.ndarray, rows: np.ndarray) -> Samples:
    return Samples(time_s, values, lambda index: f"{path}, row {rows[index]}")
