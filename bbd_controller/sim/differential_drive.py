"""A wheeled body among walls or on an open floor, with its odometry and its lidar."""

import math
from collections.abc import Mapping
from typing import Any, ClassVar

from numpy.typing import ArrayLike

from bbd_controller.core import nao
from bbd_controller.core.joint_model import Positions
from bbd_controller.core.run_config import TickConfig
from bbd_controller.core.signals import (
    JOINTS_TOPIC,
    ODOMETRY_TOPIC,
    SCAN_TOPIC,
    Odometry,
    Scan,
    Twist,
)
from bbd_controller.kernels.compiler import Block, equation
from bbd_controller.kernels.population import Layout, Values, is_on, switch
from bbd_controller.safety import obstacles
from bbd_controller.sim import arena, drive, lidar, segments, walls
from bbd_controller.sim.arm import Arm, Servos
from bbd_controller.sim.body import CompiledBody
from bbd_controller.sim.settings import Conditions

_POSE = "x_m", "y_m", "heading_turn", "left_mps", "right_mps", "sideways_mps"


def _scans(config: TickConfig, conditions: Conditions) -> bool:
    return conditions.has_echoes and config.lidar.fitted


@equation
def _scan(world: Block) -> None:
    if is_on(world.scan.ranges_m):
        world.scan.is_new = 0
        if world.tick % world.ticks_per_scan == 0:
            world.scan.is_new = 1
            lidar.cast_rays(world)


@equation
def _find_obstacles(world: Block) -> None:
    """A holonomic base's axis of travel changes between scans."""
    if is_on(world.scan.ranges_m) and (
        is_on(world.limiter.axis) or world.tick % world.ticks_per_scan == 0
    ):
        obstacles.find_obstacles(world.scan, world.limiter)


@equation
def _move(world: Block) -> None:
    x_m, y_m = world.body.x_m, world.body.y_m
    drive.drive(world.body, world.command)
    arena.keep_inside(world, x_m, y_m)


class DifferentialDrive(CompiledBody):
    """It starts at the origin, facing along x.

    A holonomic base also travels sideways. A walking robot acts on commands with a delay.
    """

    measure = _scan
    find_obstacles = _find_obstacles
    move = _move
    arm_type: ClassVar[type[Arm]] = Arm  # For a robot with joints.urdf.

    @classmethod
    def layout(cls, config: TickConfig, conditions: Conditions) -> Layout:
        delay_ticks = round(config.walks * nao.WALK_DELAY_S / config.dt_s)
        scans = _scans(config, conditions)
        return {
            **super().layout(config, conditions),
            "body": drive.layout(
                config.body, conditions.wheels, delay_ticks, conditions.is_weakened
            ),
            "walled": switch(conditions.arena.has_room),
            "walls": walls.layout(conditions.arena),
            "room": arena.LAYOUT,
            "segments": segments.layout(conditions.seen_segments, conditions.low_segments),
            "ticks_per_scan": int,
            # On an open floor there is nothing to scan, and the compiler drops that work.
            "lidar": lidar.layout(conditions) if scans else {},
            "scan": obstacles.layout(config.lidar.rays * scans),
        }

    @classmethod
    def values(cls, config: TickConfig, conditions: Conditions, seeds: ArrayLike) -> Values:
        return {
            "body": drive.constants(config.body, conditions.wheels, seeds, config.dt_s),
            "room": arena.constants(conditions.arena, config.body),
            "segments": {"radius_m": config.body.radius_m},
            "walls": walls.constants(config, conditions),
            "ticks_per_scan": config.ticks_per_scan,
            "scan": obstacles.geometry(lidar.empty_scan(config.lidar), config),
            **cls.with_horizon(config, conditions, math.inf),
        }

    @classmethod
    def with_horizon(cls, config: TickConfig, conditions: Conditions, horizon_m: float) -> Values:
        gate_m = config.body.radius_m + config.limits.clearance_m
        values = lidar.constants(config.lidar, max(horizon_m, gate_m))
        return {"lidar": values} if _scans(config, conditions) else {}

    def __init__(
        self, config: TickConfig, conditions: Conditions, seed: int, shared: Layout | None = None
    ) -> None:
        super().__init__(config, conditions, seed, shared)
        view, self._empty_scan = self.state.view, lidar.empty_scan(config.lidar)
        self._pose = [self.state.numbers(f"body.{name}") for name in _POSE]
        self._touching, self._touched = view("room.touching"), view("room.touched")
        self._touching_segment = view("segments.touching")
        scans = "scan.ranges_m" in self.state
        self._ranges_m = view("scan.ranges_m") if scans else self._empty_scan.ranges_m
        self._scan = self.state.bind(_scan) if scans else lambda: None
        self._ticks_per_scan = config.ticks_per_scan if config.lidar.fitted else 0
        self._arm = self.arm_type(config, conditions, seed) if config.joints.urdf else None
        self._walks, self._track_m = config.walks, config.body.track_m
        self.locate()

    @property
    def touches_wall(self) -> bool:
        return bool(self._touching.item())

    @property
    def touched_wall(self) -> bool:
        return bool(self._touched.item())

    @property
    def is_bumped(self) -> bool:
        """Whether the body is touching a wall or a fixed object."""
        return bool(self._touching.item() or self._touching_segment.item())

    def move_to(self, place_m: complex) -> None:
        self._pose[0][0], self._pose[1][0] = place_m.real, place_m.imag
        self.locate()

    def turn_to(self, heading_rad: float) -> None:
        self._pose[2][0] = math.remainder(heading_rad / math.tau, 1)
        self.locate()

    def aim(self, targets: Mapping[str, float]) -> None:
        super().aim(targets)
        if self._arm:
            self._arm.aim(targets)

    @property
    def servos(self) -> Servos:
        assert self._arm
        return self._arm.servos

    def place(self, positions: Positions) -> None:
        """Set joints' positions directly, as a person moving its arm would."""
        assert self._arm
        self._arm.place(positions)

    def drive(self, command: Twist) -> None:
        super().drive(command)
        if self._arm:
            self._arm.drive(command)

    def locate(self) -> None:
        x_m, y_m, heading_turn, left_mps, right_mps, sideways_mps = self._pose
        turning_radps = (right_mps[0] - left_mps[0]) / self._track_m
        twist = Twist((left_mps[0] + right_mps[0]) / 2, turning_radps, sideways_mps[0])
        self.odometry = Odometry(x_m[0], y_m[0], heading_turn[0] * math.tau, twist)

    def sense(self) -> dict[str, Any]:
        readings: dict[str, Any] = {ODOMETRY_TOPIC: self.odometry}
        if self._arm:
            readings[JOINTS_TOPIC] = self._arm.sense()[JOINTS_TOPIC]
        elif self._walks:
            readings[JOINTS_TOPIC] = dict(nao.STANDING)
        if self._ticks_per_scan and self._tick[0] % self._ticks_per_scan == 0:
            self._scan()
            readings[SCAN_TOPIC] = Scan(self._ranges_m.copy(), *self._empty_scan[1:])
        return readings
