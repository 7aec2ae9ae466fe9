"""The objects of a simulated world: drawn, rendered and collided with. No brain reads them."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from bbd_controller.core.json_text import Json

SCENE_TOPIC = "world/things"
# The handle with the first of these names is at the scenery's goal, which moves with it.
GOALS = GOAL, BEACON = "goal", "beacon"
MOST_PATCHES = 6
Point: TypeAlias = tuple[float, float, float]
Shape: TypeAlias = Literal["ball", "cube", "can", "diamond", "square_card", "diamond_card"]
_CARD_M = 0.002


def is_near(*numbers: float) -> bool:
    """Whether lengths or angles are finite and small enough to draw."""
    return all(abs(number) < 1e6 for number in numbers)


class Patch(NamedTuple):
    """A grey rectangle or disc on an object's top face, placed from the middle of that face."""

    x_m: float
    y_m: float
    length_m: float
    width_m: float
    is_round: bool
    level: float = 1.0  # Gamma-encoded, from 0 to 1.


class Handle(NamedTuple):
    """A scene object, with its centre in the odometry frame. It hides a mark at that position.

    Attributes:
        name: The same throughout a run, and shown to the user.
        colour: Red, green and blue, from 0 to 1.
        z_m: None for an object that stays on the floor.
        shape: "ball", "cube", "can", "diamond", "square_card" or "diamond_card". A card stands
            upright, and faces along its own x.
        contact: A robot passes through it ("none"), pushes it ("loose"), or is stopped ("fixed").
        height_m: Of a cube or a can that is not as tall as it is wide.
        label: What the view's key calls it. By default, its name without any number.
    """

    name: str
    x_m: float
    y_m: float
    size_m: float
    colour: tuple[float, float, float]
    z_m: float | None = None
    shape: Shape = "ball"
    yaw_rad: float = 0.0
    contact: Literal["none", "loose", "fixed"] = "none"
    height_m: float | None = None
    glows: bool = False
    patches: tuple[Patch, ...] = ()  # With any, the rest is black, and `colour` rings it in a view.
    length_m: float | None = None  # Along its own x, of a cube that is not as long as it is wide.
    label: str = ""

    @property
    def centre_m(self) -> Point:
        on_floor_m = (self.height_m or self.size_m) / 2
        return self.x_m, self.y_m, on_floor_m if self.z_m is None else self.z_m

    @property
    def primitive(self) -> str:
        return {"ball": "sphere", "can": "cylinder"}.get(self.shape, "box")

    @property
    def extent_m(self) -> Point:
        """Its sizes along its own axes."""
        if self.shape == "diamond":
            side_m = self.size_m / math.sqrt(2)
            return side_m, side_m / 3, side_m
        length_m = _CARD_M if self.shape.endswith("card") else self.length_m or self.size_m
        return length_m, self.size_m, self.height_m or self.size_m

    @property
    def rotation(self) -> np.ndarray:
        """Its own axes, as columns."""
        cos, sin, half = math.cos(self.yaw_rad), math.sin(self.yaw_rad), math.sqrt(0.5)
        yaw = np.array([(cos, -sin, 0), (sin, cos, 0), (0, 0, 1)])
        if self.shape == "diamond":
            yaw = yaw @ [(half, 0, half), (0, 1, 0), (-half, 0, half)]
        if self.shape == "diamond_card":
            yaw = yaw @ [(1, 0, 0), (0, half, -half), (0, half, half)]
        return yaw


class Beam(NamedTuple):
    """A sensor's ray to draw. Each end is x, y and z, and `is_lit` says that it has hit."""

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
        return next((each for name in GOALS for each in self.handles if each.name == name), None)


SCENE_JSON = Json(Scene)
