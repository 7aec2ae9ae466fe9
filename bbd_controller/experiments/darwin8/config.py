"""The settings of Darwin VIII."""

import math
from contextlib import suppress
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, model_validator

from bbd_controller.core.config import Count, Settings, Span, setting
from bbd_controller.core.run_config import RunConfig
from bbd_controller.core.sensor_settings import Microphone
from bbd_controller.sim.cards import KINDS, Kind
from bbd_controller.sim.settings import Arena, WheelFaults

TONE_AFTER_S = 1.0  # Into a lesson, when the shape has reached IT.
_USUAL_APPROACH_M, _APPROACH_WITHOUT_LIDAR_M, _MOST_APPROACH_M = 0.5, 0.2, 2


def _as_approach(value: Any) -> Any:
    with suppress(TypeError, ValueError):
        if value == "auto" or 0 <= float(value) <= _MOST_APPROACH_M:
            return value
    raise ValueError(f"should be auto, or from 0 to {_MOST_APPROACH_M}")


class Protocol(Settings):
    target: Kind = setting("The shape that comes with a tone.")
    lessons: Count = setting("Times that each shape is first shown alone.", 0, 100)
    lesson_s: float = setting(
        "Length of each such showing. The tone starts after 1 s.", TONE_AFTER_S + 0.5, 600
    )
    trial_s: float = setting("Length of each showing of a pair.", 1, 3600)
    pause_s: float = setting("Nothing is shown for this long before each.", 0, 600)


class Shapes(Settings):
    """Each showing draws from these spans."""

    side_m: Span = setting("Side of a square or a diamond.", 0.01, 1)
    distance_m: Span = setting("Distance from the camera at the start.", 0.2, 10)
    apart_m: Span = setting("Distance between the centres of a pair.", 0, 5)
    drift_m: float = setting("Each moves this far to and fro, and a quarter of it sideways.", 0, 1)
    light: Span = setting("Lighting; 1 is full.", 0, 2)
    pixel_noise: float = setting("Deviation of a pixel, as a share of white.", 0, 1)
    sound_noise: float = setting("Deviation of the hiss, as a share of a loud tone.", 0, 10)


class LevelCamera(Settings):
    forward_m: float = setting("In simulation, how far ahead of the axle the lens is.", -1, 1)
    height_m: float = setting("In simulation, its height. A NAO's lens is in its head.", 0.05, 2)
    view_rad: float = setting("Angle of view from the image's left to its right.", 0.1, 2)

    @property
    def half_width(self) -> float:
        """Of the image, in focal lengths."""
        return math.tan(self.view_rad / 2)


class Behaviour(Settings):
    gain_hz: float = setting("Speed of turning for each radian still to turn.", 0.1, 10)
    turn_radps: float = setting("Fastest turn of the base or the head.", 0.05, 2)
    delay_s: float = setting("A turn takes this long to show in the gaze area.", 0, 5)
    approach_mps: float = setting("Speed of a wheeled base towards a shape, and back.", 0, 0.5)
    approach_m: Annotated[float | Literal["auto"], BeforeValidator(_as_approach)] = setting(
        "How far it goes before it backs away again, up to 2. auto: 0.5, or 0.2 on a real robot "
        "with no lidar."
    )
    near_rad: float = setting(
        "It turns back once a shape's side looks this wide.", 0.05, 1, default=0.22
    )


class Darwin8Config(RunConfig):
    protocol: Protocol
    shapes: Shapes
    camera: LevelCamera
    microphone: Microphone
    behaviour: Behaviour
    arena: Arena
    disturbances: WheelFaults

    @model_validator(mode="after")
    def _has_wheels_for_walls(self) -> "Darwin8Config":
        if self.arena.has_walls and self.walks:
            raise ValueError("the walls of `arena` are for a wheeled robot")
        return self

    def farthest_m(self, on_robot: bool) -> float:
        """Return the longest approach, which the robot must also be able to reverse."""
        approach_m = self.behaviour.approach_m
        if approach_m == "auto":
            is_blind = on_robot and not self.lidar.fitted
            approach_m = _APPROACH_WITHOUT_LIDAR_M if is_blind else _USUAL_APPROACH_M
        return min(approach_m, self.limits.reverse_m)

    def ticks_of(self, time_s: float) -> int:
        return round(time_s * self.rate_hz)

    @property
    def lesson_ticks(self) -> int:
        """The length of all the lessons."""
        protocol = self.protocol
        each = self.ticks_of(protocol.pause_s) + self.ticks_of(protocol.lesson_s)
        return protocol.lessons * len(KINDS) * each

    @property
    def trial_ticks(self) -> int:
        return self.ticks_of(self.protocol.pause_s) + self.ticks_of(self.protocol.trial_s)
