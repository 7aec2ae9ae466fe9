"""A run's progress, its trajectory as a table, and its picture."""

import math
from pathlib import Path

from bbd_controller.adapters.hearing.listener import START_M
from bbd_controller.core.interventions import moves_in
from bbd_controller.core.signals import RANGE_TOPIC, Outcome, Readings, Scenery, Twist
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig
from bbd_controller.runtime.observer import (
    COMMAND,
    PICTURE,
    POSE,
    Table,
    picture_title,
    pose_in,
)


class PhonotaxisObserver:
    def __init__(self, config: PhonotaxisConfig, folder: Path, scenery: Scenery | None) -> None:
        self._config, self._folder, self._scenery = config, folder, scenery
        self._table = Table(folder, ("time_s", *POSE, "range_m", *COMMAND))
        self._first_m = self._last_m = math.nan  # Of the ranges that were read.

    def add(self, time_s: float, readings: Readings, command: Twist) -> None:
        if math.isfinite(range_m := float(readings.get(RANGE_TOPIC, math.nan))):
            self._first_m = range_m if math.isnan(self._first_m) else self._first_m
            self._last_m = range_m
        self._table.add(time_s, *pose_in(readings), range_m, *command)

    def progress(self) -> tuple[float, str]:
        if not (latest := self._table.latest):
            return 0.0, "waiting for the first tick"
        first_m, time_s, range_m = self._first_m, latest["time_s"], latest["range_m"]
        task, text = self._config.task, f"beacon range {range_m:5.2f} m"
        way_m = first_m - task.arrival_m
        if self._is_heard(first_m):
            way_m, text = task.start_distance_m[1], f"beacon range {range_m - first_m:+5.2f} m"
            text += " from the start"
        closed = (first_m - range_m) / way_m if way_m > 0 and math.isfinite(range_m) else 0.0
        return min(max(closed, 0.0), 1.0), f"{time_s:5.1f} s, {text}"

    def _is_heard(self, first_m: float) -> bool:
        """Hearing knows only changes of range. It may be on a robot that we were not told of."""
        return self._config.listens or first_m > START_M / 2

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.phonotaxis import figures  # matplotlib loads slowly.

        columns, has_read = self._table.close(), math.isfinite(self._last_m)
        outcome = {**outcome, "last_range_m": self._last_m if has_read else None}
        heard = has_read and self._is_heard(self._first_m)
        summary = _summarise(outcome, self._last_m - self._first_m if heard else None)
        title = picture_title(summary, outcome)
        figures.draw_run(self._folder / PICTURE, columns, self._scenery, moves_in(outcome), title)
        return {**outcome, "summary": summary, "picture": str(self._folder / PICTURE)}


def _summarise(outcome: Outcome, heard_change_m: float | None) -> str:
    ending = "Halted" if outcome["halted"] else "Ended" if outcome["completed"] else "Interrupted"
    ending += f" at {outcome['time_s']:.1f} s"
    if "arrived" not in outcome:  # A real robot: nobody knows the truth.
        if heard_change_m is not None:
            way = "nearer to" if heard_change_m <= 0 else "farther from"
            return f"{ending}, {abs(heard_change_m):.2f} m {way} the beacon than at the start."
        last_m = outcome["last_range_m"]
        return ending + ("." if last_m is None else f"; the last range read was {last_m:.2f} m.")
    found = "Did not reach the beacon."
    if outcome["arrived"]:
        found = f"Reached the beacon in {outcome['arrival_s']:.1f} s."
    wall = " Touched a wall." if outcome["touched_wall"] else ""
    return f"{found} {ending}, {outcome['final_distance_m']:.2f} m from it.{wall}"
