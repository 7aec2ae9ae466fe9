"""Draws each trial's start, goal and furniture. Places are complex numbers, x + iy."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.errors import UserError
from bbd_controller.core.seeds import uniform
from bbd_controller.experiments.navigation.config import NavigationConfig
from bbd_controller.sim.placement import space_of
from bbd_controller.sim.settings import Arena

if TYPE_CHECKING:
    from bbd_controller.sim.free_space import FreeSpace

_ENDS_TRIED, _PLACES_TRIED = 24, 12
_IN_THE_WAY = 2  # Pieces that are put on the straight line from the start to the goal.
_SLACK_M = 0.2  # A gap is this much wider than the gate needs.
_CLUTTER_ASIDE_M, _CLUTTER_SCALE = 1.5, (0.3, 2.0)
ABSENT_M = 10_000.0  # Where a piece is kept that has found no room.


class Course(NamedTuple):
    """Trials are the last axis. The furniture's first axis is its pieces."""

    start_m: np.ndarray
    goal_m: np.ndarray
    centre_m: np.ndarray
    size_m: np.ndarray  # Length + i width.
    yaw_rad: np.ndarray


def checked_space(config: NavigationConfig) -> "FreeSpace":
    """Return where the robot can go. Refuse a start or a goal in a wall, or out of reach."""
    space = space_of(config, config.start_m)
    if config.goal_m:
        space.require_goal(config.goal_m, config.task.arrival_m)
    return space


def draw(config: NavigationConfig, seeds: ArrayLike, cluttered_share: float = 0.0) -> Course:
    unique, trial = np.unique(np.asarray(seeds, np.uint64).ravel(), return_inverse=True)
    space, is_cluttered = checked_space(config), uniform(unique, "clutter")[0] < cluttered_share
    ends_m = _ends_m(config, space, unique)
    furniture = _furnish(config, space, ends_m, unique, is_cluttered)
    return Course(*(each[..., trial] for each in (*ends_m, *furniture)))


def _ends_m(config: NavigationConfig, space: "FreeSpace", seeds: np.ndarray) -> np.ndarray:
    """Return the first pair that is `start_distance_m` apart, or else the nearest to that."""
    tried_m = np.empty((2, _ENDS_TRIED, len(seeds)), complex)
    for end, (name, given_m) in enumerate({"start": config.start_m, "goal": config.goal_m}.items()):
        draws = uniform(seeds, name, count=_ENDS_TRIED)
        tried_m[end] = complex(*given_m) if given_m else space.scatter(draws, config.arena.margin_m)
    apart_m = abs(tried_m[1] - tried_m[0])
    if apart_m.max(axis=0).min() <= config.task.arrival_m:
        raise UserError("the arena has no room for a start and a goal; lower arena.margin_m")
    best = abs(apart_m - apart_m.clip(*config.task.start_distance_m)).argmin(axis=0)
    return np.asarray(tried_m[:, best, np.arange(len(seeds))])


def _furnish(
    config: NavigationConfig,
    space: "FreeSpace",
    ends_m: np.ndarray,
    seeds: np.ndarray,
    is_cluttered: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each piece leaves a way on every side, but for one that stands against the room's wall.

    In a cluttered room all stand near the straight line, and a gap may be too narrow to pass.
    """
    task, arena, trials = config.task, config.arena, np.arange(len(seeds))
    way_m, line_m = 2 * space.reach_m + _SLACK_M, ends_m[1] - ends_m[0]
    gap_m = np.where(is_cluttered, uniform(seeds, "gap", (0, way_m))[0], way_m)
    sizes_m = uniform(seeds, "length", task.furniture_length_m, config.pieces) + 0j
    sizes_m += 1j * uniform(seeds, "width", task.furniture_width_m, config.pieces)
    sizes_m *= np.where(is_cluttered, uniform(seeds, "scale", _CLUTTER_SCALE)[0], 1)
    centres_m, facings = np.full_like(sizes_m, ABSENT_M), np.ones_like(sizes_m)
    for piece, size_m in enumerate(sizes_m):
        draws = uniform(seeds, f"piece {piece}", count=3 * _PLACES_TRIED)
        place, aside, turn = draws.reshape(3, _PLACES_TRIED, -1)
        facing, is_at_wall = np.exp(1j * math.pi * turn), np.zeros(len(seeds), bool)
        left = 2j * (aside - 0.5) * line_m / abs(line_m)
        if piece < _IN_THE_WAY:
            share = 0.15 + 0.7 * (piece + place) / _IN_THE_WAY
            centre_m = ends_m[0] + share * line_m + left * size_m.imag / 2
        else:
            if piece % 2 and arena.has_room and not arena.has_own_walls:
                centre_m, at_wall = _against_wall(arena, size_m, place, turn)
                facing, is_at_wall = np.where(is_cluttered, facing, at_wall), ~is_cluttered
            else:
                centre_m = space.scatter(place, 0.0)
            nearby_m = ends_m[0] + place * line_m + left * _CLUTTER_ASIDE_M
            centre_m = np.where(is_cluttered, nearby_m, centre_m)
        fits = is_at_wall | (_clearance_m(space, centre_m, facing, size_m) > gap_m)
        for end_m in ends_m:
            fits &= _gap_m(centre_m - end_m, facing, size_m) > way_m / 2 + _SLACK_M
        for other in range(piece):
            between_m = centres_m[other] - centre_m
            beyond_m = _gap_m(between_m, facings[other], sizes_m[other]) - abs(between_m)
            fits &= _gap_m(between_m, facing, size_m) + beyond_m > gap_m
        first = fits.argmax(axis=0), trials
        centres_m[piece] = np.where(fits[first], centre_m[first], ABSENT_M)
        facings[piece] = facing[first]
    return centres_m, sizes_m, np.angle(facings)


def _against_wall(
    arena: Arena, size_m: np.ndarray, place: np.ndarray, turn: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return the centre and the direction of a piece with its back to a wall of the room."""
    facing = np.array([1, 1j, -1, -1j])[(4 * turn).astype(int)]
    along_m = np.where(facing.imag, arena.width_m, arena.length_m)
    across_m = arena.width_m + arena.length_m - along_m
    offset_m = (place - 0.5) * (along_m - size_m.real) + 0.5j * (across_m - size_m.imag)
    return offset_m * facing, facing


def _clearance_m(
    space: "FreeSpace", centre_m: np.ndarray, facing: np.ndarray, size_m: np.ndarray
) -> np.ndarray:
    """Return the gap between the walls and three discs that cover a rectangle."""
    discs_m = [centre_m + facing * (third / 3 * size_m.real) for third in (-1, 0, 1)]
    return np.asarray(
        space.clearance_m(discs_m).min(axis=0) - np.hypot(size_m.real / 3, size_m.imag) / 2
    )


def _gap_m(to_m: np.ndarray, facing: np.ndarray, size_m: np.ndarray) -> np.ndarray:
    """Return how far a place, from a rectangle's centre, is beyond all of it in that direction."""
    own_m, distance_m = to_m * facing.conj(), np.maximum(abs(to_m), 1e-9)
    extent_m2 = abs(own_m.real) * size_m.real + abs(own_m.imag) * size_m.imag
    return np.asarray(distance_m - extent_m2 / (2 * distance_m))
