"""The commands that the view's controls send."""

from dataclasses import dataclass
from typing import Literal

from bbd_controller.core.json_text import Json
from bbd_controller.core.scene import Point


@dataclass(frozen=True)
class ViewerCommand:
    kind: Literal["stop", "resume", "pause", "speed", "move", "tune"]
    name: str = ""  # A handle's name, or a tuning key.
    value: bool | int | float | str = 0  # A speed of 0 is as fast as possible.
    place_m: Point = (0.0, 0.0, 0.0)
    drag: int = 0  # Shared by all updates of one drag, which count as one move.


VIEWER_COMMAND = Json(ViewerCommand)
