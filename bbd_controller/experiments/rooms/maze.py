"""Two rooms of corridors with a door between them: their walls, and the truth about each place."""

import math
from functools import cache

import numpy as np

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
DOOR_M = np.argwhere(CELLS == "+")[0] + 0.5
_SIDES = (1, 0), (0, 1), (-1, 0), (0, -1)


@cache
def floor(door_is_open: bool) -> np.ndarray:
    return np.isin(CELLS, [*ROOMS, *"+" * door_is_open])


@cache
def walls_m(door_is_open: bool) -> np.ndarray:
    """Return (walls, 2, 2): the ends of each metre of wall."""
    free = floor(door_is_open)
    middles = [
        (np.array([x + 0.5 + dx / 2, y + 0.5 + dy / 2]), np.abs([dy, dx]) / 2)
        for x, y in np.argwhere(free)
        for dx, dy in _SIDES
        if not free[x + dx, y + dy]
    ]
    return np.array([(middle - half, middle + half) for middle, half in middles])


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


def ranges_m(x_m: float, y_m: float, angles_rad: np.ndarray, door_is_open: bool) -> np.ndarray:
    """Return how far each ray goes. It is tried at every line of the grid that it crosses."""
    free, start = floor(door_is_open), np.array([x_m, y_m])[:, None, None]
    along = np.array([np.cos(angles_rad), np.sin(angles_rad)])[..., None] + 1e-12
    lines = np.floor(start) + (along > 0) + np.sign(along) * np.arange(max(free.shape) // 2)
    far_m = np.concatenate((lines - start) / along, axis=1)
    x, y = (start + along * (far_m + 1e-6)).astype(int)
    passes = free[x.clip(0, free.shape[0] - 1), y.clip(0, free.shape[1] - 1)]
    return np.asarray(np.where(passes, math.inf, far_m).min(axis=1))
