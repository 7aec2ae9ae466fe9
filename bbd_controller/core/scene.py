"""The objects of a simulated world, for drawing. Brains have no access to them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from bbd_controller.core.json_text import Json

SCENE_TOPIC = "world/things"
GOAL = "beacon"  # The handle of this name is at the scenery's goal, which moves with it.
Point: TypeAlias = tuple[float, float, float]


def is_near(*numbers: float) -> bool:
    """Whether lengths or angles are finite and small enough to draw."""
    return all(abs(number) < 1e6 for number in numbers)


class Handle(NamedTuple):
    """A scene object, with its centre in the odometry frame. It hides a mark at that position."""

    name: str  # The same throughout a run, and shown to the user.
    x_m: float
    y_m: float
    size_m: float
    colour: tuple[float, float, float]  # Red, green and blue, from 0 to 1.
    z_m: float | None = None  # None for an object that stays on the floor.
    shape: Literal["ball", "cube", "diamond"] = "ball"
    yaw_rad: float = 0.0

    @property
    def centre_m(self) -> Point:
        return self.x_m, self.y_m, self.size_m / 2 if self.z_m is None else self.z_m


class Beam(NamedTuple):
    from_m: Point
    to_m: Point
    is_lit: bool


class Partner(NamedTuple):
    """Another robot of the same kind."""

    x_m: float
    y_m: float
    heading_rad: float
    angles_rad: dict[str, float]


@dataclass(frozen=True)
class Scene:
    """The objects of a simulated world at one time. Its walls are in the Scenery."""

    time_ns: int = 0
    handles: tuple[Handle, ...] = ()
    fixed: tuple[Handle, ...] = ()  # Marks, which cannot be dragged.
    beams: tuple[Beam, ...] = ()
    moved: str = ""  # The handle that the user has just moved.
    partner: Partner | None = None  # Where it can be drawn, it takes the place of `fixed`.
    drag: int = 0  # The number of the drag that moved it, or 0 if it was not dragged.

    @property
    def goal(self) -> Handle | None:
        return next((handle for handle in self.handles if handle.name == GOAL), None)


SCENE_JSON = Json(Scene)
