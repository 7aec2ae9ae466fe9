"""A travel's progress, its course and winning experts as a table, and its picture."""

from pathlib import Path

from bbd_controller.core.signals import ODOMETRY_TOPIC, Outcome, Readings, Request, Scenery, Twist
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.runtime.observer import PICTURE, Table, picture_title

COLUMNS = "time_s", "x_m", "y_m", "lower_expert", "upper_expert"


class RoomsObserver:
    def __init__(self, config: RoomsConfig, folder: Path, scenery: Scenery | None) -> None:
        self._config, self._picture = config, folder / PICTURE
        self._table, self._winners = Table(folder, COLUMNS), {"lower": 1, "upper": 1}

    def heed(self, request: Request) -> None:
        self._winners |= request.event

    def add(self, time_s: float, readings: Readings, command: Twist) -> None:
        self._table.add(time_s, *readings[ODOMETRY_TOPIC][:2], *self._winners.values())

    def progress(self) -> tuple[float, str]:
        time_s, x_m = (self._table.latest.get(name, 0.0) for name in COLUMNS[:2])
        text = f"{time_s:5.1f} s, room {maze.room(x_m)}, upper expert {self._winners['upper']}"
        return min(time_s / self._config.duration_s, 1.0), text

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.rooms import figures  # matplotlib loads slowly.

        summary = (
            f"Travelled for {outcome['time_s']:.0f} s; "
            f"passages of the door: {outcome['door_passages']}."
        )
        _, x_m, y_m, *winners = self._table.close().values()
        title = picture_title(summary, outcome)
        figures.draw_maps(self._picture, x_m, y_m, winners, title)
        return {**outcome, "summary": summary, "picture": str(self._picture)}
