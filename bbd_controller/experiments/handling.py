"""How a simulated world offers things to drag in the view."""

from typing import Literal, NamedTuple, Protocol, runtime_checkable


class Handle(NamedTuple):
    """A thing, placed by its centre in the frame of the odometry. It hides a mark at its place."""

    name: str  # The same throughout a run, and shown to the user.
    x_m: float
    y_m: float
    size_m: float
    colour: tuple[float, float, float]  # Red, green and blue, from 0 to 1.
    z_m: float | None = None  # None for a thing that stays on the floor.
    shape: Literal["ball", "cube", "diamond"] = "ball"
    yaw_rad: float = 0.0


@runtime_checkable
class Handled(Protocol):
    """A world with things that its user may move."""

    def handles(self) -> list[Handle]:
        """Return them as they are now. Looking never changes the world."""

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        """Put one of `handles` as near to this finite place as the world allows.

        Called between `sense` and `advance`. It draws no random number.
        """
