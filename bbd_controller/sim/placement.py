"""Places a robot and a task's objects in any arena. Places are complex numbers, x + iy."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import uniform
from bbd_controller.sim.settings import Place

if TYPE_CHECKING:
    from bbd_controller.sim.free_space import FreeSpace

_TRIES, _ROUNDS = 32, 64


def space_of(config: Any, start_m: Place | None = None) -> "FreeSpace":
    """Return where the config's robot can go in its `arena`, from `start_m` or in its main part."""
    from bbd_controller.sim.free_space import free_space  # OpenCV loads slowly.

    reach_m = config.body.radius_m + config.limits.clearance_m * config.lidar.fitted
    return free_space(config.arena, config.body.radius_m, reach_m, start_m)


def require_enclosed(config: Any) -> None:
    """Refuse an arena that the robot could wander out of, or that has no room for objects."""
    arena = config.arena
    if not (arena.has_room or (arena.has_own_walls and space_of(config).is_enclosed)):
        raise ValueError("the arena's walls should enclose the robot; arena.walls=true adds a room")
    if arena.has_own_walls:
        home_m(config)
    elif min(arena.length_m, arena.width_m) <= 2 * max(arena.margin_m, config.body.radius_m):
        raise ValueError("arena.margin_m leaves no room between the walls")


def home_m(config: Any) -> complex:
    """Return where a robot starts: at the origin, or as near to it as the arena's walls allow."""
    return complex(nearest_m(config, 0j, config.arena.margin_m))


def nearest_m(config: Any, place_m: Any, margin_m: float) -> Any:
    """Return the nearest that the robot can reach, `margin_m` from walls, to a place or to many."""
    arena = config.arena
    if arena.has_own_walls:
        return space_of(config).nearest_m(place_m, margin_m)[()]
    if not arena.has_room:
        return place_m
    x_m, y_m = np.maximum(np.array([arena.length_m, arena.width_m]) / 2 - margin_m, 0)
    return np.clip(place_m.real, -x_m, x_m) + 1j * np.clip(place_m.imag, -y_m, y_m)


def scattered_m(config: Any, random: np.random.Generator, count: int) -> np.ndarray:
    """Return random places in an enclosed arena, `arena.margin_m` from its walls."""
    arena = config.arena
    if arena.has_own_walls:
        return space_of(config).scatter(random.random(count), arena.margin_m)
    half_m = np.array([arena.length_m, arena.width_m]) / 2 - arena.margin_m
    return random.uniform(-half_m, half_m, (count, 2)).view(complex)[:, 0]


def start_and_goal_m(
    config: Any, distance_m: tuple[float, float], seeds: ArrayLike
) -> tuple[np.ndarray, np.ndarray]:
    """Return a start and a goal for each seed, a random distance and direction apart."""
    arena = config.arena
    if arena.has_own_walls:
        return _among_walls(config, distance_m, np.atleast_1d(np.asarray(seeds, np.uint64)))
    bearing_rad = uniform(seeds, "bearing", (0, math.tau))
    direction = np.vstack([np.cos(bearing_rad), np.sin(bearing_rad)])
    goal_m = offset_m = uniform(seeds, "distance", distance_m) * direction
    start_m = np.zeros_like(offset_m)
    if arena.has_room:
        room_m = np.array([[arena.length_m], [arena.width_m]]) - 2 * arena.margin_m
        middle_m = uniform(seeds, "place", (-0.5, 0.5), count=2) * (room_m - np.abs(offset_m))
        start_m, goal_m = middle_m - offset_m / 2, middle_m + offset_m / 2
    return start_m[0] + 1j * start_m[1], goal_m[0] + 1j * goal_m[1]


def _among_walls(
    config: Any, distance_m: tuple[float, float], seeds: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    space, margin_m = space_of(config), config.arena.margin_m
    ends_m, left = np.zeros((2, len(seeds)), complex), np.arange(len(seeds))
    for number in range(_ROUNDS):
        place, turn, share = uniform(seeds[left], f"ends {number}", count=3 * _TRIES).reshape(
            3, _TRIES, -1
        )
        start_m = space.scatter(place, margin_m)
        goal_m = start_m + np.interp(share, (0, 1), distance_m) * np.exp(1j * math.tau * turn)
        fits = space.clearance_m(goal_m) > margin_m
        ends_m[:, left] = np.array([start_m, goal_m])[:, fits.argmax(axis=0), np.arange(len(left))]
        if not len(left := left[~fits.any(axis=0)]):
            return ends_m[0], ends_m[1]
    raise UserError(
        f"the arena has too little room for a start and a goal {distance_m[0]:g} m apart, and "
        f"{margin_m:g} m from the walls; lower task.start_distance_m or arena.margin_m"
    )
