"""Sinks for series: arrays, complete or downsampled, and CSV files."""

import csv
import re
import warnings
from collections.abc import Iterable
from os import PathLike, fspath
from pathlib import Path

import numpy as np

from bbd_controller.analysis.bag_summary import BagSummary
from bbd_controller.analysis.series import Fields, Shapes, Sink, as_fields
from bbd_controller.brains import open_brain
from bbd_controller.core import user_code
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.errors import UserError
from bbd_controller.plotting.decimation import spaced
from bbd_controller.recording.bag import Bag

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class _Downsampler(Sink):
    """Keeps every `stride`-th row and the last, doubling the stride to stay within `max_rows`."""

    def __init__(self, shapes: Shapes, max_rows: float) -> None:
        self.shapes, self.stride = shapes, 1
        self._max_rows, self._seen = max_rows, 0
        self._batches: list[np.ndarray] = []
        self._last = np.empty(0)

    def reads(self, count: int) -> np.ndarray:
        return spaced(self._seen, count, self.stride)

    def __call__(self, rows: np.ndarray) -> None:
        if len(kept := rows[-self._seen % self.stride :: self.stride]):
            self._batches.append(kept.copy())
        self._seen, self._last = self._seen + len(rows), rows[-1:].copy()
        while self._seen > self._max_rows * self.stride:
            self._batches = [np.concatenate(self._batches)[::2].copy()]
            self.stride *= 2

    def fields(self) -> Fields | None:
        if not self._seen:
            return None
        ending = [self._last] if (self._seen - 1) % self.stride else []
        return as_fields(np.concatenate([*self._batches, *ending]), self.shapes)


class Arrays:
    """Collects series as arrays, each evenly downsampled to at most `max_rows`."""

    def __init__(self, max_rows: float = np.inf) -> None:
        self._max_rows = max_rows
        self._kept: dict[str, _Downsampler] = {}

    def __call__(self, name: str, shapes: Shapes) -> Sink:
        self._kept[name] = _Downsampler(shapes, self._max_rows)
        return self._kept[name]

    @property
    def largest_stride(self) -> int:
        return max((kept.stride for kept in self._kept.values()), default=1)

    def series(self) -> dict[str, Fields]:
        return {name: fields for name, kept in self._kept.items() if (fields := kept.fields())}


def load(path: str | PathLike[str], brain: str | PathLike[str] | None = None) -> dict[str, Fields]:
    """Return every series of a bag in full, by topic and field: `load(bag)["odom"]["x_m"]`.

    It warns of damage, and of ticks that are missing or do not replay.

    Args:
        path: A run's folder, or a bag from any tool.
        brain: Your own brain's class, as "file.py:Class". A bag holds no code, and probes need it.
    """
    spec = brain and user_code.locate(fspath(brain), user_code.BRAINS, Path())
    if brain and not spec:
        raise UserError(f'brain should name your own class, as "file.py:Class", not {brain}')
    return all_series(Path(path), open_brain(str(spec)) if spec else None)


def all_series(path: Path, given: BrainFile | None) -> dict[str, Fields]:
    summary = BagSummary(Bag(path), [arrays := Arrays()], given=given)
    for problem in summary.problems:
        warnings.warn(f"{path}: {problem}", stacklevel=3)
    return arrays.series()


def as_cell(text: str) -> str:
    """Like `as_text`, but a negative number stays a number."""
    try:
        float(text)
    except ValueError:
        return as_text(text)
    return text


def as_text(cell: str) -> str:
    """Escape a CSV cell that a spreadsheet would evaluate as a formula."""
    cell = cell.replace("\0", "\ufffd")  # Python 3.10's csv cannot write it.
    return f"'{cell}" if cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def column_names(shapes: Shapes) -> list[str]:
    return [
        as_text(name + "".join(f"[{i}]" for i in index))
        for name, shape in shapes.items()
        for index in np.ndindex(*shape)
    ]


class _CsvRows(Sink):
    def __init__(self, path: Path) -> None:
        self._path = path

    def __call__(self, rows: np.ndarray) -> None:
        line = ",".join(["%r"] * rows.shape[1]) + csv.excel.lineterminator
        with self._path.open("a", encoding="utf-8", newline="") as file:
            file.writelines(line % tuple(row.tolist()) for row in rows)


class CsvFiles:
    """Writes each series to a file of its own. topics.csv and notes.csv hold the rest."""

    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        self._folder = folder
        self._used_stems = {"topics", "notes"}

    def __call__(self, name: str, shapes: Shapes) -> Sink:
        stem = re.sub(r"\W+", "_", name, flags=re.ASCII).strip("_")[:100].lower() or "series"
        while stem in self._used_stems:
            stem += "_"
        self._used_stems.add(stem)
        return _CsvRows(self._write(stem, [column_names(shapes)]))

    def finish(self, summary: BagSummary) -> None:
        topics: list[list[object]] = [["topic", "type", "messages", "mean_rate_hz", "gaps"]]
        for name, count in summary.counts.items():
            texts = as_text(name), as_text(summary.bag.topics[name].type_name)
            topics.append([*texts, count, summary.rates[name].mean_hz, len(summary.gaps(name))])
        self._write("topics", topics)
        notes = [*summary.bag.notes.items(), *(("problem", text) for text in summary.problems)]
        self._write("notes", [["key", "text"], *([as_text(k), as_text(t)] for k, t in notes)])

    def _write(self, stem: str, rows: Iterable[Iterable[object]]) -> Path:
        path = self._folder / f"{stem}.csv"
        with path.open("x", encoding="utf-8", errors="replace", newline="") as file:
            csv.writer(file).writerows(rows)
        return path
