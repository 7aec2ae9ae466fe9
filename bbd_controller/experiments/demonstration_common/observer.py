"""A taught NAO's run: its progress, its table, which is a take itself, and its picture."""

from collections.abc import Callable
from pathlib import Path

from bbd_controller.core.signals import Outcome, Readings, Scenery, Twist
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.experiments.demonstration_common.task import signals_of
from bbd_controller.runtime.observer import PICTURE, Table, picture_title


class TaughtObserver:
    def __init__(
        self,
        summarise: Callable[[Outcome], str],
        config: DemonstrationConfig,
        folder: Path,
        scenery: Scenery | None,
    ) -> None:
        """`summarise` says what a simulated world's outcome means, or nothing without one."""
        self._summarise, self._config, self._picture = summarise, config, folder / PICTURE
        self._table = Table(folder, ("time_s", *config.signals))

    def add(self, time_s: float, readings: Readings, command: Twist) -> None:
        self._table.add(time_s, *signals_of(self._config, readings))

    def progress(self) -> tuple[float, str]:
        time_s, ball_x = (self._table.latest.get(name, 0.0) for name in ("time_s", "ball_x"))
        unseen = ", no object in sight" * (ball_x != ball_x)
        return min(time_s / self._config.duration_s, 1.0), f"{time_s:5.1f} s{unseen}"

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.demonstration_common import (
            figures,  # matplotlib loads slowly.
        )

        summary = self._summarise(outcome) or f"The brain ran for {outcome['ticks']} ticks."
        title = picture_title(summary, outcome)
        figures.draw_run(self._picture, self._table.close(), title)
        return {**outcome, "summary": summary, "picture": str(self._picture)}
