"""How a simulated world offers things to drag in the view, and how they are followed."""

from collections.abc import Callable
from dataclasses import replace
from typing import Protocol, runtime_checkable

from bbd_controller.core.interventions import InterventionLog
from bbd_controller.core.scene import Beam, Partner, Point, SceneUpdate
from bbd_controller.core.scene import Handle as Handle
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.experiments.base import Marked, World

_LOOK_EVERY_NS = 100_000_000
_FARTHEST_M = 1000.0


@runtime_checkable
class Handled(Protocol):
    """A world with things that its user may move."""

    def handles(self) -> list[Handle]:
        """Return them as they are now. Looking never changes the world."""

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        """Put one of `handles` as near to this finite place as the world allows.

        Called between `sense` and `advance`. It draws no random number.
        """


@runtime_checkable
class Beamed(Protocol):
    """A world whose robot senses along rays that are worth drawing."""

    def beams(self) -> list[Beam]: ...


@runtime_checkable
class Partnered(Protocol):
    """A world with a second robot of the same kind."""

    def partner(self) -> Partner: ...


class SceneTracker:
    """Follows a world's things, and calls `tell`, if that is set, whenever they have changed."""

    def __init__(self, world: World, log: InterventionLog) -> None:
        self._log = log
        self._world = world if isinstance(world, Handled) else None
        self._marks = world.marks if isinstance(world, Marked) else list
        self._beams = world.beams if isinstance(world, Beamed) else list
        self._partner = world.partner if isinstance(world, Partnered) else lambda: None
        self._due_ns = 0
        self.tell: Callable[[SceneUpdate], None] | None = None
        self.things = SceneUpdate()

    def follow(self, now_ns: int) -> None:
        if self.tell and now_ns >= self._due_ns:
            self._due_ns = now_ns + _LOOK_EVERY_NS
            self._look(now_ns)

    def move(self, name: str, place_m: Point, now_ns: int, drag: int) -> None:
        """A thing that has gone since the user took hold of it stays gone."""
        is_near = all(abs(each_m) <= _FARTHEST_M for each_m in place_m)  # NaN fails this too.
        if self._world and is_near and any(h.name == name for h in self._world.handles()):
            self._look(now_ns)  # So that it is known where the move began.
            self._world.move(name, *place_m)
            self._look(now_ns, name, drag)

    def _look(self, now_ns: int, moved: str = "", drag: int = 0) -> None:
        handles = tuple(self._world.handles()) if self._world else ()
        marks = self._marks()
        taken = {(round(h.x_m, 3), round(h.y_m, 3)) for h in handles} if marks else set()
        fixed = tuple(
            Handle(f"mark {n}", x_m, y_m, size_m, colour, z_m or None, "ball" if z_m else "cube")
            for n, (x_m, y_m, size_m, colour, z_m) in enumerate(marks)
            if (round(x_m, 3), round(y_m, 3)) not in taken
        )
        beams, partner = tuple(self._beams()), self._partner()
        things = replace(self.things, handles=handles, fixed=fixed, beams=beams, partner=partner)
        if moved or things != self.things:
            self.things = replace(things, time_ns=now_ns, moved=moved, drag=drag)
            self._log.take_scene(now_ns / NS_PER_S, self.things)
            if self.tell:
                self.tell(self.things)
