"""A run's progress, its path and its encounters as tables, and its picture."""

import csv
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np

from bbd_controller.core.interventions import moves_in
from bbd_controller.core.signals import GRIPPER, Outcome, Request, Scenery
from bbd_controller.experiments.darwin7.config import Darwin7Config
from bbd_controller.experiments.darwin7.encounters import Encounter, rightness
from bbd_controller.runtime.observer import TABLE, PoseObserver, picture_title

ENCOUNTERS, PICTURE = "encounters.csv", "learning.png"
FILES = TABLE, ENCOUNTERS, PICTURE
_LATEST = 10  # Blocks of each kind that the summary scores.


class Darwin7Observer(PoseObserver):
    def __init__(self, config: Darwin7Config, folder: Path, scenery: Scenery | None) -> None:
        super().__init__(config, folder, scenery)
        self._encounters: list[Encounter] = []
        self._events, self._is_tasting = 0, False
        self._file = (folder / ENCOUNTERS).open("x", encoding="utf-8", newline="", buffering=1)
        self._log = csv.writer(self._file, lineterminator="\n")
        self._log.writerow(field.name for field in fields(Encounter))

    def heed(self, request: Request) -> None:
        self._is_tasting = bool(request.effectors.get(GRIPPER))
        if request.events > self._events:
            self._events = request.events
            self._encounters.append(encounter := Encounter(**request.event))
            self._log.writerow(asdict(encounter).values())

    def progress(self) -> tuple[float, str]:
        time_s = self._table.latest.get("time_s", 0.0)
        share, is_real = time_s / self._config.duration_s, self._scenery is None
        if self._is_tasting and is_real and not self._config.gripper.fitted:
            return share, "At a block: give it a taste, with `bbd taste good` or `bbd taste bad`"
        text = f"{time_s:4.0f} s, {len(self._encounters)} blocks met"
        if self._encounters:
            last = self._encounters[-1]
            text += f"; the last was {last.kind}, and the response {last.response}"
        return share, text

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.darwin7.run_figures import draw_run  # It loads slowly.

        self._file.close()
        summary, series = self._summarise(outcome), self._table.close()
        points_m = np.column_stack([series["x_m"], series["y_m"]])
        title = picture_title(summary, outcome)
        moves = moves_in(outcome)
        draw_run(self._folder / PICTURE, points_m, self._scenery, moves, self._encounters, title)
        return {
            **outcome,
            "blocks_met": len(self._encounters),
            "encounters": list(map(asdict, self._encounters)),
            "summary": summary,
            "picture": str(self._folder / PICTURE),
        }

    def _summarise(self, outcome: Outcome) -> str:
        met = self._encounters
        text = f"Met {len(met)} block{'s' * (len(met) != 1)} in {outcome['time_s']:.0f} s"
        text += "." if outcome["completed"] else ", and was interrupted."
        if self._scenery is None:  # A real robot does not know what it has avoided.
            avoided = sum(each.response == "aversive" for each in met)
            return f"{text} Tasted {sum(each.tasted for each in met)}, and avoided {avoided}."
        latest = {kind: rightness(met, kind)[-_LATEST:] for kind in ("good", "bad")}
        scores = [f"{r.sum()} of the last {len(r)} {kind}" for kind, r in latest.items() if len(r)]
        return text + (f" Right before tasting: {', '.join(scores)}." if scores else "")
