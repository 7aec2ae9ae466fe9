"""A run's progress, its gaze as a table, and its picture."""

from pathlib import Path

from bbd_controller.core.nao import HEAD_PITCH, HEAD_YAW
from bbd_controller.core.signals import Outcome, Readings, Request, Scenery, Twist
from bbd_controller.experiments.darwin8.config import Darwin8Config
from bbd_controller.experiments.darwin8.presentations import Trial
from bbd_controller.runtime.observer import COMMAND, POSE, TABLE, Table, picture_title, pose_in

PICTURE = "gaze.png"
FILES = TABLE, PICTURE
_HEAD = {HEAD_YAW: "asked_yaw_rad", HEAD_PITCH: "asked_pitch_rad"}


class Darwin8Observer:
    def __init__(self, config: Darwin8Config, folder: Path, scenery: Scenery | None) -> None:
        self._config, self._picture, self._is_real = config, folder / PICTURE, scenery is None
        self._table = Table(folder, ("time_s", *POSE, *COMMAND, *_HEAD.values()))
        self._head_rad = dict.fromkeys(_HEAD, 0.0)

    def heed(self, request: Request) -> None:
        self._head_rad |= {
            name: request.effectors[name] for name in _HEAD.keys() & request.effectors
        }

    def add(self, time_s: float, readings: Readings, command: Twist) -> None:
        self._table.add(time_s, *pose_in(readings), *command, *self._head_rad.values())

    def progress(self) -> tuple[float, str]:
        config, time_s = self._config, self._table.latest.get("time_s", 0.0)
        trial = (config.ticks_of(time_s) - config.lesson_ticks) // config.trial_ticks + 1
        stage = f"trial {trial}" if trial > 0 else "lessons"
        stage = "a tone makes what it sees the target" if self._is_real else stage
        return min(time_s / config.duration_s, 1.0), f"{time_s:4.0f} s, {stage}"

    def finish(self, outcome: Outcome) -> Outcome:
        from bbd_controller.experiments.darwin8.figures import draw_run  # It loads slowly.

        trials = [Trial(**each) for each in outcome.get("trials", ())]  # None on a real robot.
        summary = f"Looked for {outcome['time_s']:.0f} s"
        summary += "." if outcome["completed"] else ", and was interrupted."
        if trials:
            summary += (
                f" In {len(trials)} trial{'s' * (len(trials) > 1)}, the gaze was on the "
                f"{trials[0].target.replace('_', ' ')} {outcome['on_target']:.0%} of the time."
            )
        series = self._table.close()
        gaze_rad = series[_HEAD[HEAD_YAW] if self._config.has_joints else "heading_rad"]
        title = picture_title(summary, outcome)
        draw_run(self._picture, series["time_s"], gaze_rad, trials, title)
        return {**outcome, "summary": summary, "picture": str(self._picture)}
