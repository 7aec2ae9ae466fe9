"""A run's progress, the arms' angles as a table, and their picture."""

import math
from array import array
from pathlib import Path

import numpy as np

from bbd_controller.core.signals import JOINTS_TOPIC, Outcome, Readings, Scenery, Twist
from bbd_controller.experiments.bimanual.config import BimanualConfig
from bbd_controller.experiments.bimanual.cycles import find_cycles
from bbd_controller.experiments.bimanual.task import SWUNG
from bbd_controller.runtime.observer import PICTURE, Table, picture_title

COLUMNS = ("time_s", "left_rad", "right_rad")


class BimanualObserver:
    def __init__(self, config: BimanualConfig, folder: Path, scenery: Scenery | None) -> None:
        self._config, self._picture = config, folder / PICTURE
        self._table = Table(folder, COLUMNS)
        self._rows = array("d")  # Not thinned: that would alias the swing.

    def add(self, time_s: float, readings: Readings, command: Twist) -> None:
        row = time_s, *(readings.get(JOINTS_TOPIC, {}).get(name, math.nan) for name in SWUNG)
        self._table.add(*row)
        self._rows.extend(row)

    def progress(self) -> tuple[float, str]:
        time_s = self._table.latest.get("time_s", 0.0)
        return min(time_s / self._config.duration_s, 1.0), f"{time_s:5.1f} s"

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.bimanual import figures  # matplotlib loads slowly.

        self._table.close()
        columns = dict(zip(COLUMNS, np.reshape(self._rows, (-1, len(COLUMNS))).T, strict=True))
        cycles = find_cycles(*columns.values())
        at, pattern = cycles.switch, None
        if len(cycles.time_s):
            pattern = "in phase" if cycles.is_in_phase[-1] else "out of step"
            pattern = "in anti-phase" if cycles.is_anti_phase[-1] else pattern
        switch_hz = None if at is None else cycles.tempo_hz[at].item()
        fell = f"fell into phase at {switch_hz:.2f} Hz, and " if switch_hz else ""
        summary = f"The arms {fell}ended {pattern}." if pattern else "No whole swing was measured."
        title = picture_title(summary, outcome)
        figures.draw_run(self._picture, columns, title)
        found = {"cycles": len(cycles.time_s), "switch_hz": switch_hz, "ended": pattern}
        return {**outcome, **found, "summary": summary, "picture": str(self._picture)}
