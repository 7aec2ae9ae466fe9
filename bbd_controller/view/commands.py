"""What the view's user may ask of a simulation."""

from dataclasses import dataclass
from typing import Literal

from bbd_controller.core.json_text import Json
from bbd_controller.core.scene import Point


@dataclass(frozen=True)
class ViewerCommand:
    kind: Literal["stop", "resume", "pause", "speed", "move", "tune"]
    name: str = ""  # Of a handle, or of a key of the tuning.
    value: bool | int | float | str = 0  # A speed of 0 is as fast as possible.
    place_m: Point = (0.0, 0.0, 0.0)
    drag: int = 0  # The same for all the places of one drag, which count as one move.


VIEWER_COMMAND = Json(ViewerCommand)
