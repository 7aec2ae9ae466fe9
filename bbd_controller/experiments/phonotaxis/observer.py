"""A run's progress, its trajectory as a table, and its picture."""

import math
from pathlib import Path

import numpy as np

from bbd_controller.adapters.hearing.listener import START_M
from bbd_controller.core.signals import ODOMETRY_TOPIC, RANGE_TOPIC, STILL, Odometry, Scenery, Twist
from bbd_controller.core.thinning import Thinned
from bbd_controller.experiments.base import Outcome, Readings
from bbd_controller.experiments.phonotaxis.config import PhonotaxisConfig

TABLE, PICTURE = "trajectory.csv", "path.png"
COLUMNS = ("time_s", "x_m", "y_m", "heading_rad", "range_m", "command_mps", "command_radps")
_NOWHERE = Odometry(math.nan, math.nan, math.nan, STILL)


class PhonotaxisObserver:
    def __init__(self, config: PhonotaxisConfig, folder: Path, scenery: Scenery | None) -> None:
        self._config, self._folder, self._scenery = config, folder, scenery
        self._rows: Thinned[tuple[float, ...]] = Thinned()
        self._table = (folder / TABLE).open("x", encoding="utf-8")
        self._table.write(",".join(COLUMNS) + "\n")

    def add(self, time_s: float, readings: Readings, command: Twist) -> None:
        pose = readings.get(ODOMETRY_TOPIC, _NOWHERE)[:3]
        row = (time_s, *pose, readings.get(RANGE_TOPIC, math.nan), *command)
        self._table.write(",".join(f"{value:.9g}" for value in row) + "\n")  # Exact for float32.
        self._rows.add(row)

    def progress(self) -> tuple[float, str]:
        if not (rows := self._rows.items()):
            return 0.0, "waiting for the first tick"
        self._table.flush()
        first_m, (time_s, _, _, _, range_m, _, _) = rows[0][4], rows[-1]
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

        self._table.close()
        rows = np.array(self._rows.items()).reshape(-1, len(COLUMNS))
        columns = dict(zip(COLUMNS, rows.T, strict=True))
        ranges_m = columns["range_m"][np.isfinite(columns["range_m"])]
        outcome = {**outcome, "last_range_m": ranges_m[-1].item() if len(ranges_m) else None}
        heard = bool(len(ranges_m)) and self._is_heard(ranges_m[0])
        summary = _summarise(outcome, (ranges_m[-1] - ranges_m[0]).item() if heard else None)
        scenery = self._scenery
        if scenery and "goal_m" in outcome:  # The user has moved it.
            scenery = scenery._replace(goal_m=tuple(outcome["goal_m"]))
        figures.draw_run(self._folder / PICTURE, columns, scenery, summary)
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
