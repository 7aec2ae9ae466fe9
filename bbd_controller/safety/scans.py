"""Checks that live lidar scans are usable, and finds obstacles and blind sectors in them."""

import cmath
import math
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core.robot import MAX_RAYS, RobotSettings
from bbd_controller.core.signals import LidarMount, Scan
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import where
from bbd_controller.kernels.population import Layout, Population, scalars
from bbd_controller.safety import obstacles

_MAX_ANGLE_RAD = 1000  # Beyond this, float32 cannot resolve a scan's directions.
_SEAM_RAD = math.radians(10)  # Drivers of full-circle lidars leave up to this between two turns.
_BLIND_RAD = math.radians(60)  # A narrower run of hidden rays is a post, or a dark patch.
# A -inf return has no distance to confirm a self-hit, so a quarter of that width counts as blind.
_UNMEASURED_WEIGHT = 4
_PATH_POINTS = 33
_LANE_M = 0.01  # How far a path may stray from the body's own lane before its sides must be seen.
_LAYOUT: Layout = {
    "scan": obstacles.layout(MAX_RAYS),
    **dict.fromkeys(("x_m", "y_m", "is_obstacle", "hidden"), (MAX_RAYS,)),
    **scalars("blocked_ahead blocked_behind returns misses own_returns obstacles hidden_rays"),
    **scalars("invalid_weight"),
    "axis": (2,),
}
# Directions of travel, as forward + i left.
WAYS = {"ahead": 1, "behind": -1, "to the left": 1j, "to the right": -1j}
MOUNT_REMEDY = "publish its frame on tf_static or in robot_description, or set lidar.yaw_rad"


class Blockage(NamedTuple):
    cause: str  # A short label that is constant during the blockage; empty for a plain obstacle.
    detail: str  # For the operator: what, and where.


def way_of(direction: complex) -> str:
    """Return the name of the nearest of `WAYS`."""
    if abs(direction.real) >= abs(direction.imag):
        return "ahead" if direction.real > 0 else "behind"
    return "to the left" if direction.imag > 0 else "to the right"


@equation
def _find_obstacles(live: Block) -> None:
    obstacles.find_obstacles(live.scan, live)


@equation
def _survey(live: Block) -> None:
    scan = live.scan
    live.returns = live.misses = live.own_returns = live.obstacles = live.hidden_rays = 0
    for ray in range(scan.rays):
        range_m = scan.ranges_m[ray]
        live.x_m[ray], live.y_m[ray], is_obstacle, is_own = obstacles.locate(scan, ray)
        in_range = (range_m > 0) & (range_m >= scan.min_m) & (range_m <= scan.max_m)
        # Not 0, which is what some lidars send where there is no echo.
        is_invalid = ~(range_m == range_m) | ((range_m > 0) & (range_m < scan.min_m))
        live.is_obstacle[ray] = where(is_obstacle, 1, 0 * scan.min_m)
        hidden = where(is_own, 1, where(is_invalid, live.invalid_weight, 0))
        live.hidden[ray] = where(range_m == -math.inf, _UNMEASURED_WEIGHT * hidden, hidden)
        live.returns = where(in_range, live.returns + 1, live.returns)
        live.misses = where(abs(range_m) > scan.max_m, live.misses + 1, live.misses)
        live.own_returns = where(is_own, live.own_returns + 1, live.own_returns)
        live.obstacles += live.is_obstacle[ray]
        live.hidden_rays += hidden


class ScanMonitor:
    """Holds the last usable scan. A direction of travel is a unit vector, forward + i left."""

    def __init__(self, robot: RobotSettings) -> None:
        self._robot = robot
        self._state = state = Population(_LAYOUT)
        state.fill({"invalid_weight": not robot.has_open_space})
        self._survey, self._find_obstacles = state.bind(_survey), state.bind(_find_obstacles)
        self._views = {name: state.view(name) for name in _LAYOUT if name != "scan"}
        self._ranges_m = state.view("scan.ranges_m")
        self._geometry: tuple[object, ...] = ()
        # The far edge of the floor that the body would sweep within its clearance.
        reach_m = robot.body.radius_m + robot.limits.clearance_m
        half_rad = math.asin(robot.body.radius_m / reach_m)
        self._path_m = reach_m * np.exp(1j * np.linspace(-half_rad, half_rad, _PATH_POINTS))
        side_m = np.linspace(1j * robot.body.radius_m, self._path_m[-1], _PATH_POINTS)
        self._sides_m = np.concatenate([side_m, side_m.conj()])
        self._scan: Scan | None = None  # With its mount, if that is known.
        self._is_all_round = True
        self._is_blind: np.ndarray | None = None  # For each ray. None if it sees every direction.
        self._is_clear = False  # It sees every direction, and nothing near.
        self._blockages: dict[complex, Blockage | None] = {}

    @property
    def own_returns(self) -> int:
        return int(self._views["own_returns"].item())

    def update(self, scan: Scan) -> str:
        """Process a scan. If it is unusable, return why and keep the previous result."""
        if found := defect(scan):
            return found
        geometry: tuple[Any, ...] = (*scan[1:-1], scan.mount or self._robot.lidar_mount)
        if found := self._load(scan.ranges_m, geometry):
            if self._scan:
                self._load(self._scan.ranges_m, self._scan[1:])
            return found
        rays, step_rad = len(scan.ranges_m), abs(scan.step_rad)
        self._scan, self._blockages = Scan(self._ranges_m[:rays].copy(), *geometry), {}
        self._is_all_round = rays * step_rad >= math.tau - _SEAM_RAD
        self._is_blind = None if self._is_all_round else np.zeros(rays, bool)
        if self._views["hidden_rays"].item():
            is_blind = _wide_runs(self._views["hidden"][:rays] * step_rad, self._is_all_round)
            self._is_blind = is_blind if is_blind.any() else self._is_blind
        self._is_clear = self._is_blind is None and not self._views["obstacles"].item()
        return ""

    def _load(self, ranges_m: np.ndarray, geometry: tuple[Any, ...]) -> str:
        """Survey a scan, and return why its ranges are unusable, or ""."""
        rays = len(ranges_m)
        if (rays, geometry) != self._geometry:
            self._geometry, scan = (rays, geometry), Scan(ranges_m, *geometry)
            self._set_geometry(scan, scan.mount)
        self._ranges_m[:rays] = ranges_m
        self._survey()
        if self._views["returns"].item():
            return ""
        if not self._views["misses"].item():
            return "has no valid range"
        if not self._robot.has_open_space:
            return "has no finite return (a failed lidar, unless lidar.open_space is set)"
        return ""

    def _set_geometry(self, scan: Scan, mount: LidarMount | None) -> None:
        values = dict(obstacles.geometry(scan._replace(mount=mount or LidarMount()), self._robot))
        if mount is None:  # The lidar may be anywhere on the body, so no return is a sure self-hit.
            radius_m = self._robot.body.radius_m
            values |= {"radius_m": 0, "reach_m": 2 * radius_m + self._robot.limits.clearance_m}
        self._state.fill({"scan": values})

    def is_unseen(self, direction: complex) -> bool:
        """Return whether a blind sector covers any of the path that way."""
        scan, is_blind = self._scan, self._is_blind
        if scan is None or is_blind is None:
            return False
        mount, rays, step_rad = scan.mount, len(is_blind), abs(scan.step_rad)
        if mount is None or not step_rad:
            return True
        # Travel at an angle also sweeps floor beside the body, which a lidar in front may not see.
        sides_m = self._sides_m * direction
        sides_m = sides_m[abs(sides_m.imag) > self._robot.body.radius_m + _LANE_M]
        lidar_m = complex(mount.forward_m, mount.left_m)
        path_m = np.concatenate([self._path_m * direction, sides_m]) - lidar_m
        sign = math.copysign(1, scan.step_rad) * (-1 if mount.upside_down else 1)
        swept_rad = sign * (np.angle(path_m) - mount.bearing_rad(scan.first_rad))
        ray = (swept_rad + step_rad / 2) % math.tau // step_rad
        is_hidden = is_blind[np.minimum(ray, rays - 1).astype(int)]
        return bool(np.where(ray < rays, is_hidden, not self._is_all_round).any())

    def blockage(self, direction: complex) -> Blockage | None:
        """Return what blocks travel that way, if anything does."""
        if self._is_clear or self._scan is None:
            return None
        if direction not in self._blockages:
            self._blockages[direction] = self._find_blockage(self._scan, direction)
        return self._blockages[direction]

    def _find_blockage(self, scan: Scan, direction: complex) -> Blockage | None:
        views = self._views
        if scan.mount is None:
            if not ((is_unseen := self.is_unseen(direction)) or views["obstacles"].item()):
                return None
            found = "has a blind sector" if is_unseen else "has a near return"
            cause = "the lidar's mount is unknown"
            return Blockage(cause, f"{cause}, and its scan {found}: {MOUNT_REMEDY}")
        if views["obstacles"].item():
            views["axis"][:] = direction.real, direction.imag
            self._find_obstacles()
            if views["blocked_ahead"].item():
                near = np.flatnonzero(views["is_obstacle"][: len(scan.ranges_m)])
                points_m = views["x_m"][near] + 1j * views["y_m"][near]
                that_way_m = points_m[(points_m / direction).real > 0]
                points_m = that_way_m if len(that_way_m) else points_m
                return Blockage("", self._describe(complex(points_m[abs(points_m).argmin()])))
        if self.is_unseen(direction):
            detail = f"the lidar cannot see the way {way_of(direction)}"
            return Blockage("the lidar's blind sector", detail)
        return None

    def _describe(self, point_m: complex) -> str:
        gap_m, bearing_rad = abs(point_m) - self._robot.body.radius_m, cmath.phase(point_m)
        degrees, side = abs(math.degrees(bearing_rad)), "left" if bearing_rad > 0 else "right"
        return f"an obstacle is {gap_m:.2f} m from the body, {degrees:.0f} degrees to the {side}"


def defect(scan: Scan) -> str:
    """Return what is wrong with a scan's geometry, or "" if nothing is."""
    rays = len(scan.ranges_m)
    if not 0 < rays <= MAX_RAYS:
        return f"has {rays} rays, not 1 to {MAX_RAYS}"
    angles_rad = abs(scan.first_rad) + abs(scan.step_rad) * rays
    if not (angles_rad < _MAX_ANGLE_RAD and (scan.step_rad != 0 or rays == 1)):
        return "has no valid angles"
    if not (0 <= scan.min_m < scan.max_m and math.isfinite(scan.min_m)):
        return "has no valid range_min and range_max"
    return ""


def _wide_runs(hidden_rad: np.ndarray, wraps: bool) -> np.ndarray:
    """Return which rays lie in a run of hidden ones that is wide enough to be a blind sector."""
    run = np.cumsum(hidden_rad == 0)
    if wraps and run[-1]:
        run %= run[-1]
    return np.asarray((hidden_rad > 0) & (np.bincount(run, hidden_rad)[run] >= _BLIND_RAD))
