"""Two rooms of corridors with a door between them: their walls, and the true kind of each place."""

import math
from functools import cache
from typing import Any

import numpy as np

from bbd_controller.core.scene import Handle
from bbd_controller.kernels.compiler import compiled

# A letter is a square metre of a room's floor, and + is the door.
PLAN = (
    "#######################",
    "#AAAAAAAAA#BBBBB#######",
    "#A###A###A#B###B#######",
    "#A###A###A#B###B#######",
    "#A###A###A#B###BBBB####",
    "#AAAAAAAAA#B######B####",
    "#A###A###A#B######B####",
    "#A###A###A+B######BBBB#",
    "#A###A###A#B#########B#",
    "#AAAAAAAAA#B#########B#",
    "###########BBBBBBBBBBB#",
    "#######################",
)
PLACES = CORRIDOR, CORNER, JUNCTION = "corridor", "corner", "junction"
ROOMS = "A", "B"
CELLS = np.array([list(row) for row in reversed(PLAN)]).T  # By x, and then by y.
DOOR_M = (np.argwhere(CELLS == "+")[0] + 0.5).tolist()
_SIDES = (1, 0), (0, 1), (-1, 0), (0, -1)


@cache
def floor(door_is_open: bool) -> np.ndarray:
    return np.isin(CELLS, [*ROOMS, *"+" * door_is_open])


@cache
def outline_m() -> list[tuple[float, float]]:
    """Return the outer wall as a closed line, found by keeping it on the right."""
    free, start = floor(True), np.argwhere(floor(True))[0]
    line, (dx, dy) = [(float(start[0]), float(start[1]))], _SIDES[0]
    while len(line) == 1 or line[-1] != line[0]:
        line.append((x := line[-1][0] + dx, y := line[-1][1] + dy))
        if free[int(x + (dx + dy) / 2), int(y + (dy - dx) / 2)]:  # Ahead, on the right.
            dx, dy = dy, -dx
        elif not free[int(x + (dx - dy) / 2), int(y + (dy + dx) / 2)]:
            dx, dy = -dy, dx
    return line


@cache
def islands_m() -> list[list[float]]:
    """Return the middles of the solid squares that lie inside the outer wall."""
    from scipy.ndimage import binary_fill_holes  # It loads slowly.

    return list((np.argwhere(binary_fill_holes(floor(True)) & ~floor(True)) + 0.5).tolist())


@cache
def solid_cells(door_is_open: bool) -> list[Handle]:
    return [
        Handle(f"cell {x_m} {y_m}", x_m, y_m, 1.0, (0, 0, 0), shape="cube", contact="fixed")
        for x_m, y_m in (np.argwhere(~floor(door_is_open)) + 0.5).tolist()
    ]


def has_room(x_m: float, y_m: float, radius_m: float, door_is_open: bool) -> bool:
    """Whether the square around a body is all on the floor."""
    free, sides_m = floor(door_is_open), (-radius_m, radius_m)
    return all(free[int(x_m + dx_m), int(y_m + dy_m)] for dx_m in sides_m for dy_m in sides_m)


def place(x_m: float, y_m: float, door_is_open: bool) -> str:
    """A corner or a junction reaches half a metre into each corridor that meets there."""
    free = floor(door_is_open)
    for x in {int(x_m - 0.5), int(x_m + 0.5)}:
        for y in {int(y_m - 0.5), int(y_m + 0.5)}:
            if free[x, y]:
                east, north, west, south = (bool(free[x + dx, y + dy]) for dx, dy in _SIDES)
                if east + north + west + south > 2:
                    return JUNCTION
                if east != west:
                    return CORNER
    return CORRIDOR


def room(x_m: float) -> str:
    return ROOMS[int(x_m > DOOR_M[0])]


def _cast(
    free: np.ndarray, start: tuple[float, float], ways: np.ndarray, far_m: np.ndarray
) -> None:
    """A ray is tried at each line of the grid that it crosses: those of x, and then those of y."""
    for ray in range(len(far_m)):
        way, far_m[ray] = (ways[0, ray], ways[1, ray]), math.inf
        for axis in range(2):
            first = math.floor(start[axis]) + (way[axis] > 0)
            for number in range(max(free.shape) // 2):
                length_m = (first + np.sign(way[axis]) * number - start[axis]) / way[axis]
                x = min(max(int(start[0] + way[0] * (length_m + 1e-6)), 0), free.shape[0] - 1)
                y = min(max(int(start[1] + way[1] * (length_m + 1e-6)), 0), free.shape[1] - 1)
                if not free[x, y]:
                    far_m[ray] = min(far_m[ray], length_m)
                    break


@cache
def _caster() -> Any:
    return compiled(_cast, floor(True), (0.0, 0.0), np.zeros((2, 2)), np.zeros(2))


def ranges_m(x_m: float, y_m: float, angles_rad: np.ndarray, door_is_open: bool) -> np.ndarray:
    """Return how far each ray goes."""
    ways = np.array([np.cos(angles_rad), np.sin(angles_rad)]) + 1e-12
    _caster()(
        floor(door_is_open), (float(x_m), float(y_m)), ways, far_m := np.empty(len(angles_rad))
    )
    return far_m
