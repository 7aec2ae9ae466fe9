"""A run's progress, its course as a table, and its picture."""

import math
from pathlib import Path

import numpy as np

from bbd_controller.core.signals import (
    ODOMETRY_TOPIC,
    RAYS_TOPIC,
    Outcome,
    Readings,
    Scenery,
    Twist,
)
from bbd_controller.experiments.catcher.channels import INSTRUCTION
from bbd_controller.experiments.catcher.config import CatcherConfig
from bbd_controller.runtime.observer import PICTURE, Table, picture_title

COLUMNS = ("time_s", "x_m", "rays_hit", "instruction", "command_mps")


class CatcherObserver:
    def __init__(self, config: CatcherConfig, folder: Path, scenery: Scenery | None) -> None:
        self._config, self._picture = config, folder / PICTURE
        self._table = Table(folder, COLUMNS)

    def add(self, time_s: float, readings: Readings, command: Twist) -> None:
        x_m = readings[ODOMETRY_TOPIC].x_m if ODOMETRY_TOPIC in readings else math.nan
        hits, told = (np.sum(readings.get(t, math.nan)) for t in (RAYS_TOPIC, INSTRUCTION.name))
        self._table.add(time_s, x_m, hits, told, command.linear_mps)

    def progress(self) -> tuple[float, str]:
        time_s = self._table.latest.get("time_s", 0.0)
        number = round(time_s * self._config.rate_hz) // self._config.ticks_per_drop + 1
        return min(time_s / self._config.duration_s, 1.0), f"{time_s:5.1f} s, drop {number}"

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.catcher import figures  # matplotlib loads slowly.

        drops = outcome.get("drops", [])
        summary = f"Caught {sum(drop['caught'] for drop in drops)} of {len(drops)} objects"
        if told := [drop for drop in drops if drop["told"]]:
            right = sum(d["caught"] == (d["told"] == d["shape"] + "s") for d in told)
            summary += f", and did as it was told with {right}"
        summary += "."
        title = picture_title(summary, outcome)
        figures.draw_run(self._picture, self._table.close(), drops, title)
        return {**outcome, "summary": summary, "picture": str(self._picture)}
