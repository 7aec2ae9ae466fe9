"""Converts `scan` to how near the nearest obstacle is in each of a few directions."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np

from bbd_controller.adapters.compiled import CompiledInput
from bbd_controller.core.brain import Channel
from bbd_controller.core.errors import UserError
from bbd_controller.core.robot import MAX_RAYS, RobotSettings
from bbd_controller.core.signals import SCAN_TOPIC, Scan
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.lanes import Lanes, any_lane, fma, sqrt, where
from bbd_controller.kernels.numerics import larger
from bbd_controller.kernels.population import Layout, Population, Values, is_on, scalars
from bbd_controller.messages.sensors import SCAN
from bbd_controller.safety import obstacles
from bbd_controller.safety.scans import defect

_LEAST_RAYS = 3  # In a sector of a simulated scan.
_LEAST_SEEN = 0.5  # Of a sector's angle.


@equation
def _measure(adapter: Block, scan: Block) -> None:
    adapter.is_stale = 0
    for sector in range(len(adapter.nearness)):
        adapter.nearness[sector] = 0
    if is_on(scan.ranges_m):  # An open floor has none.
        # From the axle, a return outside the body is within asin(offset) of its ray's direction.
        offset = (abs(scan.forward_m) + abs(scan.left_m)) / scan.radius_m
        widest_turn = where(offset < 1, fma(offset, 0.25, adapter.edge_turn), 1)
        for entry in range(obstacles.entries(scan)):
            if any_lane(abs(obstacles.direction_turn(scan, entry)) < widest_turn):
                _add_return(adapter, scan, entry)


@equation
def _add_return(adapter: Block, scan: Block, entry: int) -> None:
    x_m, y_m, is_return, is_own = obstacles.hit(scan, entry)
    distance_m = sqrt(fma(x_m, x_m, y_m * y_m))
    nearness = fma(scan.radius_m - distance_m, adapter.per_m, 1.0)
    nearness = where(is_return & ~is_own, nearness, 0)
    if any_lane(nearness > 0):
        edge_m = distance_m * adapter.edge_cos
        for sector in range(len(adapter.nearness)):
            is_inside = fma(x_m, adapter.cos[sector], y_m * adapter.sin[sector]) >= edge_m
            before = adapter.nearness[sector]
            adapter.nearness[sector] = where(is_inside, larger(nearness, before), before)


@equation
def _nearness(adapter: Block, scan: Block, index: int) -> Lanes:
    if index == 0 and any_lane(scan.is_new + adapter.is_stale > 0):
        _measure(adapter, scan)
    return adapter.nearness[index]


@equation
def _measure_live(live: Block) -> None:
    scan = live.scan
    _measure(live.adapter, scan)
    for ray in range(scan.rays):
        range_m, (_, _, is_return, is_own) = scan.ranges_m[ray], obstacles.hit(scan, ray)
        # As at the gate: 0 is what some lidars send where there is no echo.
        no_echo = (range_m > scan.max_m) | (range_m == math.inf) | (range_m == 0)
        no_echo = no_echo | (~(range_m == range_m) & (live.open_space > 0))
        live.is_seen[ray] = where(no_echo | (is_return & ~is_own), 1, 0)


class LidarSectors(CompiledInput):
    """The channel `lidar`: the nearness of obstacles in equal sectors, from right to left.

    A sector reads 1 if something touches the body there, and falls to 0 at `reach_m` from it. It
    also reads 1 if the lidar sees less than half of it. Directions are from the middle of the axle,
    wherever the lidar is mounted. Between scans, the last one's values are held.

    Args:
        robot: The run's config.
        sectors: How many there are.
        view_rad: The angle that they span together, centred on the robot's front.
        reach_m: The distance from the body beyond which nothing counts.
    """

    message, convert, world_field = SCAN, _nearness, "scan"
    needs_mount = True

    def __init__(
        self,
        robot: RobotSettings,
        sectors: int = 8,
        view_rad: float = math.tau,
        reach_m: float = 1.0,
    ) -> None:
        if not robot.lidar.fitted:
            raise UserError("this experiment needs a lidar; if the robot has one, set lidar.fitted")
        if not (sectors >= 1 and 0 < view_rad < math.tau + 0.01 and reach_m > 0):
            raise UserError("lidar sectors need a count, a view_rad up to 2 pi, and a reach_m")
        self._width_rad = width_rad = min(view_rad, math.tau) / sectors
        if robot.lidar.rays < (least := math.ceil(_LEAST_RAYS * math.tau / width_rad - 1e-6)):
            raise UserError(f"lidar sectors this narrow need lidar.rays of {least} or more")
        self._middles = np.exp(1j * width_rad * (np.arange(sectors) - (sectors - 1) / 2))[:, None]
        values: Values = {
            "cos": self._middles.real,
            "sin": self._middles.imag,
            "edge_cos": math.cos(width_rad / 2) - 1e-6,  # A return on an edge is in both sectors.
            "edge_turn": view_rad / 2 / math.tau
            + 1e-3,  # Of the whole view, with room for rounding.
            "per_m": 1 / reach_m,
            "is_stale": 1,
        }
        layout = scalars("edge_cos edge_turn per_m is_stale")
        layout |= dict.fromkeys(("cos", "sin", "nearness"), (sectors,))
        super().__init__(SCAN_TOPIC, Channel("lidar", (sectors,), "nearness"), layout, values)
        self._robot, self.horizon_m = robot, robot.body.radius_m + reach_m
        self._scan: Scan | None = None
        self._geometry: tuple[object, ...] = ()
        self._shares = self._nearness = np.zeros(0, np.float32)

    def flaw(self, scan: Scan) -> str:
        return defect(scan)

    def is_valid(self, scan: Scan) -> bool:
        return not defect(scan)

    def rebase(self) -> None:
        _ = self._kernel  # Compiled while the robot is held, and not in its first tick.

    def adapt(self, scan: Scan) -> np.ndarray:
        if scan is not self._scan:
            _, measure, (ranges_m, is_seen, nearness) = self._kernel
            self._scan, rays = scan, len(scan.ranges_m)
            if (geometry := (rays, *scan[1:])) != self._geometry:
                self._geometry = geometry
                self._set_geometry(scan)
            ranges_m[:rays] = scan.ranges_m
            measure()
            is_known = self._shares @ is_seen[:rays] >= _LEAST_SEEN
            self._nearness = np.where(is_known, nearness, np.float32(1))
        return self._nearness.copy()

    def _set_geometry(self, scan: Scan) -> None:
        """Work out the share of each sector that each ray covers."""
        self._kernel[0].fill({"scan": obstacles.geometry(scan, self._robot)})
        angles_rad = scan.first_rad + scan.step_rad * np.arange(len(scan.ranges_m))
        rays = np.exp(1j * (scan.mount or self._robot.lidar.mount).bearing_rad(angles_rad))
        is_inside = abs(np.angle(rays / self._middles)) <= self._width_rad / 2 + 1e-6
        self._shares = (is_inside * abs(scan.step_rad) / self._width_rad).astype(np.float32)

    @cached_property
    def _kernel(self) -> tuple[Population, Callable[[], None], list[np.ndarray]]:
        scan: Layout = {
            "scan": obstacles.layout(MAX_RAYS),
            "is_seen": (MAX_RAYS,),
            "open_space": (),
        }
        state = Population({"adapter": self.layout, **scan})
        state.fill({"adapter": self.values, "open_space": self._robot.lidar.open_space})
        views = list(map(state.view, ("scan.ranges_m", "is_seen", "adapter.nearness")))
        return state, state.bind(_measure_live), views
