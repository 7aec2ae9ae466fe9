"""What observers share: a table of every tick on disk, and a thinned copy of it to draw."""

import math
import textwrap
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.core.interventions import describe, in_outcome
from bbd_controller.core.signals import ODOMETRY_TOPIC, Outcome, Readings, Scenery, Twist
from bbd_controller.plotting.decimation import Decimated

TABLE, PICTURE = "trajectory.csv", "path.png"
POSE, COMMAND = ("x_m", "y_m", "heading_rad"), ("command_mps", "command_radps")
_TITLE_COLUMNS, _TITLE_LINES = 76, 5


class Table:
    def __init__(self, folder: Path, columns: Sequence[str]) -> None:
        self._columns = columns
        self._file = (folder / TABLE).open("x+", encoding="utf-8", buffering=1)
        print(*columns, sep=",", file=self._file)
        self.latest: dict[str, float] = {}

    def add(self, *row: float) -> None:
        print(*(f"{value:.9g}" for value in row), sep=",", file=self._file)  # Exact for float32.
        self.latest = dict(zip(self._columns, row, strict=True))

    def close(self) -> dict[str, np.ndarray]:
        """Read back only now, so that a long run's memory stays flat."""
        kept: Decimated[str] = Decimated()
        with self._file as lines:
            lines.seek(0)
            for line in islice(lines, 1, None):
                kept.add(line)
        cells = np.array([line.split(",") for line in kept.items()], float)
        rows = cells.reshape(-1, len(self._columns))
        return dict(zip(self._columns, rows.T, strict=True))


def picture_title(summary: str, outcome: Outcome) -> str:
    """Return the summary with the run's interventions below it, as matplotlib text."""
    sentence = describe(in_outcome(outcome)).replace("$", r"\$")
    lines = [line for part in sentence.split("; ") for line in textwrap.wrap(part, _TITLE_COLUMNS)]
    more = ["... and more, in outcome.json."] * (len(lines) > _TITLE_LINES)
    return "\n".join([summary, *lines[:_TITLE_LINES], *more]).strip()


def pose_in(readings: Readings) -> Sequence[float]:
    return tuple(readings.get(ODOMETRY_TOPIC, [math.nan] * len(POSE))[: len(POSE)])


class PoseObserver:
    """Tables a wheeled robot's pose and its commands. A subclass adds `finish`."""

    def __init__(self, config: Any, folder: Path, scenery: Scenery | None) -> None:
        self._config, self._folder, self._scenery = config, folder, scenery
        self._picture, self._table = folder / PICTURE, Table(folder, ("time_s", *POSE, *COMMAND))

    def add(self, time_s: float, readings: Readings, command: Twist) -> None:
        self._table.add(time_s, *pose_in(readings), *command)

    def progress(self) -> tuple[float, str]:
        time_s, speed_mps = (self._table.latest.get(key, 0.0) for key in ("time_s", "command_mps"))
        return min(time_s / self._config.duration_s, 1.0), f"{time_s:5.1f} s, {speed_mps:5.2f} m/s"
