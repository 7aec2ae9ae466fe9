"""Reads a demonstration from a CSV file, as saved by a spreadsheet."""

import csv
import math
import re
from collections.abc import Sequence
from itertools import chain, islice, repeat
from pathlib import Path

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.joint_names import plain
from bbd_controller.recording.demonstrations.columns import Columns
from bbd_controller.recording.demonstrations.samples import Samples

MAX_BYTES = 20_000_000
_TIME, _TITLE_ROWS = "time_s", 50
_TIMES = "time", "times", "t", "timestamp", "seconds", "timesec", "timeseconds"
# What may follow a name, as in `elbow.pos`, `elbow (rad)` or `/joint_states/elbow/position`.
_UNIT = re.compile(r"[\s_(\[/.]+(?:in )?(rad(?:ians?)?|m|deg(?:rees?|s)?|°|mm|cm)[)\]]?$", re.I)
_POSITION = re.compile(r"[\W_]+(?:pos|position|angle)$", re.I)
_UNUSED = re.compile(
    r"[\W_](?:vel|velocity|eff|effort|torque|load|current|index)\b(?:\W.*)?$|^index$|header\W", re.I
)
_LONGEST_HEADING = 200


def _heading(text: str, chooser: Columns) -> tuple[str, str]:
    """Return the name in a heading, and its unit. A joint's own name may end like a unit."""
    name, unit = text.strip()[:_LONGEST_HEADING], ""
    if not chooser.is_known(name) and (found := _UNIT.search(name)):
        name, unit = name[: found.start()], found[1].casefold()
    unit = "°" if "°" in text else unit
    return name if chooser.is_known(name) else _POSITION.sub("", name), unit


def _find_header(path: Path, lines: Sequence[str], chooser: Columns) -> tuple[int, str]:
    """Return the first line that names a time, and its delimiter. A title may do so too."""
    found = []
    for number, line in enumerate(lines[:_TITLE_ROWS]):
        for delimiter in ",;\t":
            cells = [c for c in next(csv.reader([line], delimiter=delimiter)) if c.strip()]
            has_time = any(plain(cell) in _TIMES for cell in cells)
            named = (cell for cell in cells if math.isinf(_parsed(cell)) or has_time)
            joints = sum(chooser.is_known(_heading(cell, chooser)[0]) for cell in named)
            if has_time and (joints or len(cells) > 2):
                return number, delimiter
            found += [(number, delimiter)] * (joints > 1)
    if found:
        raise UserError(f"{path}, row {found[0][0] + 1}: there is no column {_TIME}")
    raise UserError(
        f"{path} has no header: a row should name the columns, as in {_TIME},{chooser.example}. "
        "Save it as CSV in UTF-8, with commas, semicolons or tabs, and angles in radians"
    )


def _names(
    place: str, headings: Sequence[str], below: Sequence[str], chooser: Columns
) -> list[str]:
    """Return each column's signal, or "": for a comment, with no number `below`, or a speed."""
    names = [_TIME * (plain(heading) in _TIMES) for heading in headings]
    if names.count(_TIME) > 1:  # Some arms have a joint named T.
        is_joint = [plain(heading) == "t" and chooser.is_known(heading) for heading in headings]
        names = [name * (not joint) for name, joint in zip(names, is_joint, strict=True)]
    if names.count(_TIME) > 1:
        raise UserError(f"{place}: there are two columns for {_TIME}")
    read = {}
    for column, (heading, cell) in enumerate(zip(headings, chain(below, repeat("")), strict=False)):
        name, unit = _heading(heading, chooser)
        is_numbers = name and math.isfinite(_parsed(cell)) and not _UNUSED.search(heading[:200])
        if not names[column] and (chooser.is_known(name) or is_numbers):
            read[column] = name, unit
    chosen = chooser.choose(place, [name for name, _ in read.values()], "column ")
    for (column, (_, unit)), signal in zip(read.items(), chosen, strict=True):
        names[column] = signal
        if signal in chooser.joints and unit[:3] not in ("", "rad", "m"):
            raise UserError(
                f"{place}: {headings[column].strip()[:60]!r} should be in radians or metres, not "
                + ("degrees" if unit[0] in "d°" else unit)
            )
    for name in chooser.signals:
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


def read_csv(path: Path, chooser: Columns) -> dict[str, Samples]:
    """Return each non-empty column by its canonical name. Errors count rows from 1."""
    lines = read_lines(path)
    rows, numbers = [], []
    try:
        first, delimiter = _find_header(path, lines, chooser)
        reader = csv.reader(lines[first:], delimiter=delimiter, skipinitialspace=True)
        filled = ((first + reader.line_num, cells) for cells in reader if "".join(cells).strip())
        (_, headings), below = next(filled), list(islice(filled, 1))
        names = _names(f"{path}, row {first + 1}", headings, below[0][1] if below else [], chooser)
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
    return columns


def _samples(path: Path, time_s: np.ndarray, values: np.ndarray, rows: np.ndarray) -> Samples:
    return Samples(time_s, values, lambda index: f"{path}, row {rows[index]}")
