"""Follows a task's scene for the view and the bag, and applies the user's drags."""

from collections.abc import Callable
from dataclasses import replace

from bbd_controller.core.interventions import InterventionLog
from bbd_controller.core.scene import Point, Scene
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.runtime.task import Task

_UPDATE_EVERY_NS = 100_000_000
_FARTHEST_M = 1000.0


class SceneTracker:
    """Calls `on_change`, if that is set, whenever the scene has changed."""

    def __init__(self, task: Task, log: InterventionLog) -> None:
        self._task, self._log, self._due_ns = task, log, 0
        self.on_change: Callable[[Scene], None] | None = None
        self.scene = self._unstamped = Scene()

    def update(self, now_ns: int) -> None:
        if self.on_change and now_ns >= self._due_ns:
            self._due_ns = now_ns + _UPDATE_EVERY_NS
            self._read(now_ns)

    def move(self, name: str, place_m: Point, now_ns: int, drag: int) -> None:
        """An object that has gone since the drag began is left alone."""
        is_near = all(abs(each_m) <= _FARTHEST_M for each_m in place_m)  # NaN fails this too.
        if is_near and any(handle.name == name for handle in self._task.handles()):
            self._read(now_ns)  # So that the log has where the move began.
            self._task.move(name, *place_m)
            self._read(now_ns, name, drag)

    def _read(self, now_ns: int, moved: str = "", drag: int = 0) -> None:
        before, self._unstamped = self._unstamped, type(self._task).scene(self._task)
        if moved or self._unstamped != before:
            self.scene = replace(self._unstamped, time_ns=now_ns, moved=moved, drag=drag)
            self._log.on_scene(now_ns / NS_PER_S, self.scene)
            if self.on_change:
                self.on_change(self.scene)
