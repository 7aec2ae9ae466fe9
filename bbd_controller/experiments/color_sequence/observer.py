"""A run's progress, what it was shown and has reached, and its picture."""

from pathlib import Path

import numpy as np

from bbd_controller.core.signals import Outcome, Request, Scenery
from bbd_controller.experiments.color_sequence.config import ColorSequenceConfig
from bbd_controller.runtime.observer import PoseObserver, picture_title

_LISTS = "shown", "reached"


class SequenceObserver(PoseObserver):
    """Colours are the names nearest to the brain's own hues: on a robot there is no other truth."""

    def __init__(self, config: ColorSequenceConfig, folder: Path, scenery: Scenery | None) -> None:
        super().__init__(config, folder, scenery)
        self._events: list[Outcome] = []
        self._count = 0
        self._last: Outcome = {"kind": "", "shown": [], "reached": []}

    def heed(self, request: Request) -> None:
        if request.events > self._count:
            self._count, self._last = request.events, request.event
            news = {key: value for key, value in request.event.items() if key not in _LISTS}
            self._events.append({"time_s": self._table.latest.get("time_s", 0.0), **news})

    def progress(self) -> tuple[float, str]:
        shown, reached = (list(self._last[key]) for key in _LISTS)
        lines = [
            f"{key.title()} {', '.join(self._last[key])}." for key in _LISTS if self._last[key]
        ]
        if self._last["kind"] == "intended":
            lines.append(f"Now {self._last['colour']}.")
        text = " ".join(lines) or "Show it each colour in turn, on the floor just ahead of it."
        return min(len(reached) / max(len(shown), 1), 1.0), text

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.color_sequence import figures  # matplotlib loads slowly.

        shown, reached = (list(self._last[key]) for key in _LISTS)
        summary = f"Shown {', '.join(shown) or 'nothing'}."
        if self._last["kind"] == "too long":
            summary += " It has no room for more colours than that, and halted."
        else:
            summary += f" Reached {len(reached)} of them in {outcome['time_s']:.0f} s."
        if outcome["halted"] and outcome.get("success") is False:
            summary += " They were not the cans of the true sequence."
        series = self._table.close()
        points_m = np.column_stack([series["x_m"], series["y_m"]])
        ticks = np.searchsorted(
            series["time_s"], [e["time_s"] for e in self._events if e["kind"] == "reached"]
        )
        title = picture_title(summary, outcome)
        figures.draw_run(self._picture, points_m, ticks, self._scenery, outcome, title)
        facts = {"shown": shown, "reached": reached, "events": self._events}
        return {**outcome, **facts, "summary": summary, "picture": str(self._picture)}
