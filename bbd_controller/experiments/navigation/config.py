"""The settings of navigation."""

import math
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.learning.settings import Evolution
from bbd_controller.sim.settings import Arena, Place, WheelFaults, coordinates

RANDOM = "random"
_USUAL_PIECES, _MOST_PIECES = 6, 32


def _as_place(value: Any) -> Any:
    if isinstance(value, str):
        value = value if value == RANDOM else value.strip("[]() ").split(",")
    return RANDOM if isinstance(value, str) else coordinates(value, (2,), "[x, y] or random")


def _as_heading(value: Any) -> Any:
    return value if value == RANDOM else coordinates([value], (1,), "an angle or random")[0]


def _as_pieces(value: Any) -> Any:
    if str(value) not in ("auto", *map(str, range(_MOST_PIECES + 1))):
        raise ValueError(f"should be auto, or from 0 to {_MOST_PIECES}")
    return value


_End = Annotated[Place | Literal["random"], BeforeValidator(_as_place)]


class TaskSettings(Settings):
    start_m: _End = setting("Where the robot starts, as [x, y].")
    goal_m: _End = setting("Where it should go. A real robot needs it.")
    start_heading_rad: Annotated[float | Literal["random"], BeforeValidator(_as_heading)] = setting(
        "The way that it faces at the start, anticlockwise from x."
    )
    start_distance_m: Span = setting(
        "Distance between a random start and goal, as far as the arena allows.", 0.1, 1000
    )
    arrival_m: float = setting("Within this distance the robot has arrived.", 0.01, 10)
    furniture: Annotated[int | Literal["auto"], BeforeValidator(_as_pieces)] = setting(
        "Pieces of random furniture, if they fit. auto: 6, or none with segments or a map."
    )
    furniture_length_m: Span = setting("Length of a piece.", 0.05, 10)
    furniture_width_m: Span = setting("Width of a piece.", 0.05, 10)


class Sectors(Settings):
    count: Count = setting("Equal sectors of the lidar's scan.", 1, 64)
    view_rad: float = setting("The angle that they span, about the robot's front.", 0.1, 6.29)
    reach_m: float = setting("A sector reads 0 with nothing this near the body.", 0.05, 100)


class Training(Settings):
    cluttered_share: float = setting(
        "Share of evolution's rooms with all furniture near the direct path, and narrow gaps.", 0, 1
    )


class NavigationConfig(RunConfig):
    task: TaskSettings
    arena: Arena
    sectors: Sectors
    disturbances: WheelFaults
    training: Training
    evolution: Evolution

    @property
    def start_m(self) -> Place | None:
        return None if isinstance(self.task.start_m, str) else self.task.start_m

    @property
    def goal_m(self) -> Place | None:
        return None if isinstance(self.task.goal_m, str) else self.task.goal_m

    @property
    def pieces(self) -> int:
        if isinstance(self.task.furniture, int):
            return self.task.furniture
        return 0 if self.arena.has_own_walls else _USUAL_PIECES

    @model_validator(mode="after")
    def _ends_are_apart(self) -> "NavigationConfig":
        start_m, goal_m, task = self.start_m, self.goal_m, self.task
        if start_m and goal_m and math.dist(start_m, goal_m) <= task.arrival_m:
            raise ValueError("task.goal_m is within task.arrival_m of task.start_m")
        if task.start_distance_m[0] <= task.arrival_m:
            raise ValueError("task.start_distance_m should begin beyond task.arrival_m")
        if self.arena.margin_m < self.body.radius_m:
            raise ValueError("arena.margin_m should be at least body.radius_m")
        return self
