"""Follows a run, in simulation or on a robot: its progress, `trajectory.csv` and its figure."""

import csv
import math
import textwrap
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.core.interventions import describe, in_outcome
from bbd_controller.core.signals import (
    JOINTS_TOPIC,
    ODOMETRY_TOPIC,
    STILL,
    Outcome,
    Readings,
    Request,
    Scenery,
    Twist,
)
from bbd_controller.plotting.decimation import Decimated
from bbd_controller.plotting.formats import with_format

TABLE = "trajectory.csv"
SIDEWAYS = "command_sideways_mps"  # Follows a row with `velocity`, for a holonomic base.
_NO_POSE = math.nan, math.nan, math.nan
_WRITE_EVERY_S = 0.005  # Of wall time: each row at a robot's pace, and many at once in a fast run.
_TITLE_COLUMNS, _TITLE_LINES = 76, 5


def pose(readings: Readings) -> dict[str, float]:
    odometry = readings.get(ODOMETRY_TOPIC, _NO_POSE)
    return {"x_m": odometry[0], "y_m": odometry[1], "heading_rad": odometry[2]}


def velocity(command: Twist) -> dict[str, float]:
    return {"command_mps": command.linear_mps, "command_radps": command.angular_radps}


def _motion(run: "Observer", readings: Readings, command: Twist) -> dict[str, float]:
    if run.config.has_base:
        return pose(readings) | velocity(command)
    measured = readings.get(JOINTS_TOPIC, {})
    return {name: measured.get(name, math.nan) for name in run.config.joint_model.joints}


def _speed(run: "Observer") -> tuple[float, str]:
    if not run.config.has_base:
        return run.share, f"{run.time_s:5.1f} s"
    sideways = f", {run.latest[SIDEWAYS]:5.2f} m/s left" if SIDEWAYS in run.latest else ""
    return run.share, f"{run.time_s:5.1f} s, {run.latest.get('command_mps', 0):5.2f} m/s{sideways}"


def _duration(run: "Observer", outcome: Outcome) -> Outcome:
    return {"summary": f"Ran for {outcome['time_s']:.1f} s. {outcome.get('summary', '')}".strip()}


@dataclass(frozen=True, kw_only=True)
class Reporting:
    """What an experiment shows of a run. The defaults show a base's path, or an arm's joints."""

    topics: tuple[str, ...] = (ODOMETRY_TOPIC,)  # Those that `row` reads. Any may be missing.
    row: Callable[["Observer", Readings, Twist], dict[str, float]] = _motion
    progress: Callable[["Observer"], tuple[float, str]] = _speed  # The fraction done, and a line.
    # Returns a `summary` and any other keys to add. On a robot the task's keys are missing.
    conclude: Callable[["Observer", Outcome], Outcome] = _duration
    # A module with `draw_run(observer, outcome)`, which returns a Figure. matplotlib loads slowly.
    figures: str = "bbd_controller.runtime.path_figure"
    picture: str = "path.png"
    event_table: str = ""  # A CSV file for the output adapter's events, with these columns:
    event_columns: tuple[str, ...] = ()

    def files(self, figure_format: str) -> list[str]:
        return [TABLE, *filter(None, [self.event_table]), with_format(self.picture, figure_format)]


class Observer:
    """Rows go to the disk, so that a long run's memory stays flat."""

    def __init__(
        self,
        reporting: Reporting,
        config: Any,
        folder: Path,
        scenery: Scenery | None,
        figure_format: str = "png",
    ) -> None:
        self._reporting, self._folder = reporting, folder
        self._picture = folder / with_format(reporting.picture, figure_format)
        self.config, self.scenery = config, scenery  # A real robot has no scenery.
        self.latest: dict[str, float] = {}  # The last row.
        self._unwritten: list[dict[str, float]] = []
        self._first_known: dict[str, float] = {}
        self._last_known: dict[str, float] = {}
        self.effectors: dict[str, float] = {}  # The latest that the brain has requested.
        self.events: list[tuple[float, Outcome]] = []  # With the time of the last row before each.
        self.draws_at_finish = True
        self._outcome: Outcome = {}
        self._event_count = 0
        self._is_holonomic = config.body.is_holonomic
        self._columns = ["time_s", *self._row({}, STILL)]
        self._line = b",".join([b"%.9g"] * len(self._columns)) + b"\n"  # Exact for float32.
        self._table, self._write_due_s = (folder / TABLE).open("xb"), 0.0
        self._table.write(f"{','.join(self._columns)}\n".encode())
        self._table.flush()
        self._write_event(dict(zip(*[reporting.event_columns] * 2, strict=True)), "x")

    @property
    def time_s(self) -> float:
        return self.latest.get("time_s", 0.0)

    @property
    def share(self) -> float:
        """The fraction of `duration_s` that has passed."""
        return float(min(self.time_s / self.config.duration_s, 1.0))

    @property
    def first_known(self) -> dict[str, float]:
        """Each column's first number that is not NaN."""
        self._write_rows()
        return self._first_known

    @property
    def last_known(self) -> dict[str, float]:
        self._write_rows()
        return self._last_known

    def add(self, time_s: float, readings: Readings, request: Request, command: Twist) -> None:
        self.effectors.update(request.effectors)
        if request.events > self._event_count:
            self._event_count = request.events
            self.events.append((self.time_s, request.event))
            self._write_event(request.event, "a")
        self.latest = row = {"time_s": time_s, **self._row(readings, command)}
        self._unwritten.append(row)
        if (now_s := time.monotonic()) >= self._write_due_s:
            self._write_due_s = now_s + _WRITE_EVERY_S
            self._write_rows()

    def _write_rows(self) -> None:
        if not self._unwritten:
            return
        rows, self._unwritten = [tuple(row.values()) for row in self._unwritten], []
        self._table.write(b"".join(map(self._line.__mod__, rows)))
        self._table.flush()
        for name, values in zip(self._columns, zip(*rows, strict=True), strict=True):
            if known := [*filter(math.isfinite, values)]:
                self._first_known.setdefault(name, known[0])
                self._last_known[name] = known[-1]

    def _row(self, readings: Readings, command: Twist) -> dict[str, float]:
        row = self._reporting.row(self, readings, command)
        has_sideways = self._is_holonomic and "command_radps" in row
        return row | {SIDEWAYS: command.sideways_mps} if has_sideways else row

    def _write_event(self, event: Mapping[str, Any], mode: str) -> None:
        if name := self._reporting.event_table:
            with (self._folder / name).open(mode, encoding="utf-8", newline="") as file:
                writer = csv.DictWriter(file, self._reporting.event_columns, lineterminator="\n")
                writer.writerow(event)

    def progress(self) -> tuple[float, str]:
        return self._reporting.progress(self)

    def series(self, decimated: bool = True) -> dict[str, np.ndarray]:
        """Read the table back, by column. A long one is decimated unless that would alias it."""
        self._write_rows()
        with (self._folder / TABLE).open("rb") as file:
            lines: Any = islice(file, 1, None)
            if decimated:
                kept: Decimated[bytes] = Decimated()
                for line in lines:
                    kept.add(line)
                lines = kept.items()
            cells = (cell for line in lines for cell in line.split(b","))
            rows = np.fromiter(map(float, cells), float).reshape(-1, len(self._columns))
        return dict(zip(self._columns, rows.T, strict=True))

    def finish(self, outcome: Outcome) -> Outcome:
        """Draw the figure, and return the outcome with a one-line `summary`."""
        with self._table:
            self._write_rows()
        self._outcome = outcome | self._reporting.conclude(self, outcome)
        if self.draws_at_finish:
            self.save_picture()
        return self._outcome | {"picture": str(self._picture)}

    def save_picture(self) -> None:
        from bbd_controller.plotting.drawing import save

        figure = import_module(self._reporting.figures).draw_run(self, self._outcome)
        figure.suptitle(_title(self._outcome), fontsize=min(12, 1.6 * figure.get_figwidth()))
        save(figure, self._picture)


def _title(outcome: Outcome) -> str:
    """Return the summary with the run's interventions below it, as matplotlib text."""
    parts = describe(in_outcome(outcome)).split("; ")
    lines = [line for part in parts for line in textwrap.wrap(part, _TITLE_COLUMNS)]
    more = ["... and more, in outcome.json."] * (len(lines) > _TITLE_LINES)
    summary = textwrap.wrap(outcome["summary"], _TITLE_COLUMNS, max_lines=_TITLE_LINES)
    return "\n".join([*summary, *lines[:_TITLE_LINES], *more]).replace("$", r"\$")
