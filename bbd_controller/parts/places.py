"""Parts that the brain does not sense: walls, the start, zones and faults of the wheels."""

from collections.abc import Sequence
from itertools import pairwise

from bbd_controller.core.config import validate
from bbd_controller.core.errors import UserError
from bbd_controller.core.scene import Handle
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, where
from bbd_controller.kernels.numerics import hypot, larger, smaller
from bbd_controller.parts.base import Colour, Number, Part
from bbd_controller.sim import settings, walls

_ZONE_HEIGHT_M = 0.004


class Walls(Part):
    """Walls that add to those of the setting `arena`. They are the same in every trial.

    Args:
        *lines: Each is a list of corners, as (x, y) in metres. Repeat the first to close it.
        solid: If not, only rangefinders, lamps and `from_wall` know of them.
    """

    def __init__(self, *lines: Sequence[Sequence[float]], solid: bool = True) -> None:
        super().__init__()
        try:
            corners = [settings.coordinates(line, (-1, 2), "a list of (x, y)") for line in lines]
        except ValueError as error:
            raise UserError(f"each line of Walls {error}, the same in every trial") from None
        self.solid = solid
        self.segments = tuple((*a, *b) for line in corners for a, b in pairwise(line) if a != b)


@equation
def from_wall(table: Block, n: int, x_m: Lanes, y_m: Lanes) -> tuple[Lanes, Lanes]:
    """Return the vector from the nearest point of a wall to a place, as x and y in metres.

    Args:
        table: `world.walls`.
        n: The wall's number, in `range(world.walls.count)`.
    """
    if n < 0 or n >= table.count:
        raise IndexError("there is no wall of that number")
    return walls.offset(table, n, x_m, y_m)


class Start(Part):
    """The robot's first pose. One inside a wall is refused.

    Without this part the robot starts at the origin, or at the nearest free place of a map, and
    faces along x.
    """

    def __init__(self, x_m: Number = 0.0, y_m: Number = 0.0, heading_rad: Number = 0.0) -> None:
        super().__init__(x_m=x_m, y_m=y_m, heading_rad=heading_rad)


class WheelFaults(Part):
    """Imperfect wheels. Each trial draws from each range.

    Args:
        lag_s: The time constant with which a wheel follows its command.
        gain: The speed reached over the speed asked, drawn for each wheel.
    """

    def __init__(
        self, lag_s: tuple[float, float] = (0, 0), gain: tuple[float, float] = (1, 1)
    ) -> None:
        super().__init__()
        self.faults = validate({"wheel_lag_s": lag_s, "wheel_gain": gain}, settings.WheelFaults)


@equation
def _measure_zone(zone: Block, world: Block) -> None:
    zone.distance_m = hypot(zone.x_m - world.x_m, zone.y_m - world.y_m)
    zone.nearest_m = smaller(zone.nearest_m, zone.distance_m)
    zone.inside = where(zone.distance_m <= zone.radius_m, 1, 0)
    zone.visited = larger(zone.visited, zone.inside)


@equation
def _step_zone(zone: Block, world: Block) -> None:
    _measure_zone(zone, world)
    zone.stay_s += zone.inside * world.dt_s


class Zone(Part):
    """A disc on the floor, which can be dragged in the view.

    A zone that is named "goal" must be within the robot's reach.

    Args:
        colour: Red, green and blue, from 0 to 1.

    Attributes:
        distance_m (float): From its centre to the robot's.
        nearest_m (float): The least distance so far.
        inside (float): 1 while the robot's centre is in it, and otherwise 0.
        visited (float): 1 once the robot has been inside.
        stay_s (float): The total time inside.
    """

    begin, step = _measure_zone, _step_zone

    def __init__(
        self, x_m: Number, y_m: Number, radius_m: Number, colour: Colour = (0.0, 0.62, 0.45)
    ) -> None:
        measured = dict.fromkeys(("distance_m", "inside", "visited", "stay_s"), 0.0)
        super().__init__(x_m=x_m, y_m=y_m, radius_m=radius_m, nearest_m=float("inf"), **measured)
        self._colour = colour

    def handle(self, name: str, own: Block) -> Handle:
        disc = Handle(name, own.x_m, own.y_m, 2 * own.radius_m, self._colour)
        return disc._replace(shape="can", height_m=_ZONE_HEIGHT_M)
