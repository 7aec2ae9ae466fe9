"""Where in an arena a robot can go. Tasks use it to place things, and no brain sees it.

Places are complex numbers, x + iy.
"""

import math
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from bbd_controller.core.errors import UserError
from bbd_controller.kernels.compiler import compiled
from bbd_controller.sim import walls
from bbd_controller.sim.settings import Arena, Place

_USUAL_CELLS, _MOST_CELLS, _COARSE_CELL_M = 160_000, 16_000_000, 0.04
_SHIFT = 4  # Bits of a cell's fraction, for OpenCV's drawing.
_NEAR_WALL_COST = 4.0  # Of a route through cells where the gate would stop the robot.


def _text(place_m: complex) -> str:
    return f"[{place_m.real:g}, {place_m.imag:g}]"


class FreeSpace:
    """A grid of the distance to the nearest wall, and the part of it that a robot can reach.

    `reach_m` is how near to a wall the robot's centre can drive. Without a start, it is in the
    arena's main part.
    """

    def __init__(
        self, arena: Arena, radius_m: float, reach_m: float, start_m: Place | None
    ) -> None:
        self._radius_m, self.reach_m = radius_m, reach_m
        room_m = np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
        room_m = (room_m.real * arena.length_m + 1j * room_m.imag * arena.width_m) / 2
        sides_m = np.column_stack([room_m, np.roll(room_m, -1)])[: 4 * arena.has_room]
        self._ends_m = np.vstack([walls.ends_m(arena), sides_m])
        self._lay_grid(self._ends_m.ravel() if arena.has_walls else room_m)
        self._floor = floor = np.ones(self._shape, np.uint8)
        for outlines_m in filter(None, (arena.outlines_m, [room_m] * arena.has_room)):
            drawn = list(map(self._drawn, outlines_m))
            floor &= cv2.fillPoly(np.zeros_like(floor), drawn, 1, shift=_SHIFT)
        cv2.polylines(floor, list(self._drawn(self._ends_m)), False, 0, shift=_SHIFT)
        self._gap_m = cv2.distanceTransform(floor, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) * self.cell_m
        passable = (self._gap_m > reach_m).astype(np.uint8)
        _, parts, stats, _ = cv2.connectedComponentsWithStats(passable, connectivity=4)
        if start_m is None:
            home = self._main_part(stats, outside=parts[0, 0])
        else:
            home = self._part_of_start(parts, complex(*start_m))
        self.is_enclosed = bool(parts[0, 0] != home)
        self._is_home = parts == home
        self._places_m: dict[float, np.ndarray] = {}  # By margin.
        self._trees: dict[float, Any] = {}  # Of those places.
        self._routes_m: dict[complex, np.ndarray] = {}  # To the latest goal.

    def _lay_grid(self, points_m: np.ndarray) -> None:
        points, border_m = points_m.view(float).reshape(-1, 2), 2 * self.reach_m + 0.5
        low_m, high_m = points.min(axis=0) - border_m, points.max(axis=0) + border_m
        area_m2 = np.prod(high_m - low_m)
        fine_m = min(math.sqrt(area_m2 / _USUAL_CELLS), _COARSE_CELL_M)
        self.cell_m = max(fine_m, math.sqrt(area_m2 / _MOST_CELLS))
        self._low_m = complex(*low_m)
        self._shape = tuple(int(side_m / self.cell_m) + 1 for side_m in (high_m - low_m)[::-1])

    def _drawn(self, points_m: np.ndarray) -> np.ndarray:
        cells = (points_m - self._low_m) / self.cell_m * 2**_SHIFT
        return np.stack([cells.real, cells.imag], axis=-1).round().astype(np.int32)

    def _cell(self, places_m: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Return rows and columns. A place off the grid gets the nearest cell of its border."""
        cells = (np.asarray(places_m) - self._low_m) / self.cell_m + (0.5 + 0.5j)
        rows, columns = self._shape
        return cells.imag.clip(0, rows - 1).astype(int), cells.real.clip(0, columns - 1).astype(int)

    def _nearby(self, grid: np.ndarray, place_m: complex, within_m: float) -> int:
        """Return the grid's nearest value that is not 0, or 0 if there is none so near."""
        (row, column), cells = self._cell(place_m), int(within_m / self.cell_m)
        top, left = max(row - cells, 0), max(column - cells, 0)
        window = grid[top : row + cells + 1, left : column + cells + 1]
        rows, columns = np.nonzero(window)
        apart = np.hypot(rows + top - row, columns + left - column)
        is_near = apart.min(initial=math.inf) <= cells
        return int(window[rows, columns][apart.argmin()]) if is_near else 0

    @property
    def _width_needed(self) -> str:
        return f"the body and limits.clearance_m need a way {2 * self.reach_m:g} m wide"

    def _main_part(self, stats: np.ndarray, outside: int) -> int:
        """It is the largest. On an open floor, walls round most of the others make a room of it."""
        areas = stats[:, cv2.CC_STAT_AREA].copy()
        areas[[0, outside]] = 0
        largest = int(areas.argmax())
        if outside and len(self._ends_m):
            spans_m = stats[largest, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]] * self.cell_m
            all_m2 = np.ptp(self._ends_m.real) * np.ptp(self._ends_m.imag)
            largest *= bool(np.prod(spans_m + 2 * self.reach_m) > all_m2 / 2)
        if not (largest or outside):
            raise UserError(f"the arena has no room to drive in: {self._width_needed}")
        return largest or int(outside)

    def _part_of_start(self, parts: np.ndarray, start_m: complex) -> int:
        self._require_floor("the start", start_m)
        if not (part := self._nearby(parts, start_m, self.reach_m)):
            raise UserError(f"the start, {_text(start_m)}, is shut in: {self._width_needed}")
        return part

    def _require_floor(self, name: str, place_m: complex) -> None:
        first_m, along_m = self._ends_m[:, 0] - place_m, np.diff(self._ends_m)[:, 0]
        gap_m = abs(first_m - (first_m / along_m).real.clip(-1, 0) * along_m).min(initial=math.inf)
        if not self._floor[self._cell(place_m)]:
            xs_m, ys_m = self._ends_m.real, self._ends_m.imag
            raise UserError(
                f"{name}, {_text(place_m)}, is inside a wall or outside the arena, whose walls "
                f"span x from {xs_m.min():.2f} to {xs_m.max():.2f} and y from {ys_m.min():.2f} "
                f"to {ys_m.max():.2f}"
            )
        if gap_m < self._radius_m:
            raise UserError(
                f"{name}, {_text(place_m)}, is {gap_m:.2f} m from a wall, so the body would be "
                f"inside it: body.radius_m is {self._radius_m:g}"
            )

    def require_starts(self, places_m: np.ndarray) -> None:
        is_near = self._gap_m[self._cell(places_m)] < self._radius_m + 2 * self.cell_m
        for place_m in np.unique(places_m[is_near]):
            self._require_floor("the start", place_m)

    def require_goal(self, goal_m: Place, arrival_m: float) -> None:
        """Refuse a goal unless the robot can come within `arrival_m` of it."""
        self._require_floor("the goal", place_m := complex(*goal_m))
        if not self._nearby(self._is_home, place_m, min(arrival_m, self.reach_m)):
            raise UserError(f"the goal, {_text(place_m)}, is out of reach: {self._width_needed}")

    def clearance_m(self, places_m: ArrayLike) -> np.ndarray:
        """Return each place's distance from the walls, or 0 where the robot cannot go."""
        cell = self._cell(places_m)
        return np.asarray((self._gap_m[cell] - self.cell_m) * self._is_home[cell])

    def _places(self, margin_m: float) -> np.ndarray:
        if margin_m not in self._places_m:
            rows, columns = np.nonzero(self._is_home & (self._gap_m - self.cell_m >= margin_m))
            if not len(rows):
                raise UserError(
                    f"no place that the robot can reach is {margin_m:g} m from every wall; "
                    "lower arena.margin_m"
                )
            self._places_m[margin_m] = self._low_m + (columns + 1j * rows) * self.cell_m
        return self._places_m[margin_m]

    def scatter(self, draws: np.ndarray, margin_m: float) -> np.ndarray:
        """Return a reachable place, `margin_m` from the walls, for each draw from [0, 1)."""
        places_m = self._places(margin_m)
        return np.asarray(places_m[(draws * len(places_m)).astype(int)])

    def nearest_m(self, places_m: ArrayLike, margin_m: float) -> np.ndarray:
        """Return each place itself if it is reachable and clear, or else the nearest that is."""
        from scipy.spatial import KDTree  # It loads slowly.

        if margin_m not in self._trees:
            self._trees[margin_m] = KDTree(self._places(margin_m)[:, None].view(float))
        moved_m = np.array(places_m, complex)
        is_off = self.clearance_m(moved_m) < max(margin_m, 1e-9)
        _, nearest = self._trees[margin_m].query(moved_m[is_off][:, None].view(float))
        moved_m[is_off] = self._places(margin_m)[nearest]
        return moved_m

    def route_m(self, places_m: ArrayLike, goal_m: complex) -> np.ndarray:
        """Return the length of the shortest way round the walls from each place to the goal."""
        if not self.is_enclosed:  # The way may leave the grid.
            return np.asarray(abs(np.asarray(places_m) - goal_m))
        if goal_m not in self._routes_m:
            cost_m = np.where(self._is_home, self.cell_m, _NEAR_WALL_COST * self.cell_m)
            cost_m = np.where(self._floor, cost_m, np.inf).astype(np.float32)
            routes_m = np.full(self._shape, np.inf, np.float32)
            routes_m[self._cell(goal_m)] = 0
            compiled(_spread, routes_m, cost_m)(routes_m, cost_m)
            self._routes_m = {goal_m: routes_m}
        return np.asarray(self._routes_m[goal_m][self._cell(places_m)], float)


def _spread(routes_m: np.ndarray, cost_m: np.ndarray) -> None:
    """Sweep the grid up and down, shortening each cell's route by its neighbours'."""
    (rows, columns), way, still = routes_m.shape, 1, 0
    while still < 2:
        still += 1
        for row in range(1, rows - 1) if way > 0 else range(rows - 2, 0, -1):
            for column in range(1, columns - 1) if way > 0 else range(columns - 2, 0, -1):
                beside_m, below_m = routes_m[row, column - way], routes_m[row - way, column]
                best_m = min(beside_m, below_m) + cost_m[row, column]
                if cost_m[row - way, column] < np.inf:  # A diagonal step could cross a thin wall.
                    corner_m = min(routes_m[row - way, column - 1], routes_m[row - way, column + 1])
                    best_m = min(best_m, corner_m + np.float32(math.sqrt(2)) * cost_m[row, column])
                if best_m < routes_m[row, column]:
                    routes_m[row, column], still = best_m, 0
        way = -way


free_space = lru_cache(4)(FreeSpace)
