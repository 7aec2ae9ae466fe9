"""The rooms task: a robot follows the wall through two rooms, with a door that opens at times."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from bbd_controller.core.scene import Handle
from bbd_controller.core.signals import (
    ODOMETRY_TOPIC,
    SCAN_TOPIC,
    STILL,
    Mark,
    Odometry,
    Outcome,
    Scenery,
    Twist,
)
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.runtime.task import Task
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.body import Body
from bbd_controller.sim.lidar import empty_scan
from bbd_controller.sim.settings import Conditions

_STARTS_M = (2.5, 2.5), (13.5, 1.5)  # One in each room, heading along x.
_OUT_OF_SIGHT_M = 2.5  # The door moves only while the robot is this far from it.
_WALL_GREY, _DOOR_BROWN = (0.35, 0.35, 0.35), (0.6, 0.4, 0.1)


def scenery(config: RoomsConfig, seed: int) -> Scenery:
    return Scenery(None, 0.0, maze.outline_m())


class _MazeBody(Body):
    """Its turns slip, its lidar is noisy, and it stays where it is rather than enter a wall."""

    def __init__(
        self, config: RoomsConfig, start_m: tuple[float, float], random: np.random.Generator
    ) -> None:
        super().__init__()
        self._config, self._random = config, random
        self.odometry = Odometry(*start_m, 0.0, STILL)
        self.door_is_open = self.touched_wall = False
        self._scan = scan = empty_scan(config.lidar)
        ray_angles_rad = scan.step_rad * np.arange(len(scan.ranges_m))
        self._angles_rad = config.lidar.mount.bearing_rad(ray_angles_rad)

    def _cast_rays(self) -> np.ndarray:
        (x_m, y_m, heading_rad, _), lidar = self.odometry, self._config.lidar
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        at_m = (
            x_m + lidar.forward_m * cos - lidar.left_m * sin,
            y_m + lidar.forward_m * sin + lidar.left_m * cos,
        )
        return maze.ranges_m(*at_m, self._angles_rad + heading_rad, self.door_is_open)

    def sense(self) -> dict[str, Any]:
        ranges_m = self._cast_rays()
        ranges_m += self._random.normal(0, self._config.task.range_noise_m, len(ranges_m))
        ranges_m[ranges_m > self._scan.max_m] = math.inf
        ranges_m[ranges_m < self._scan.min_m] = -math.inf
        scan = self._scan._replace(ranges_m=ranges_m.astype(np.float32))
        return {SCAN_TOPIC: scan, ODOMETRY_TOPIC: self.odometry}

    def drive(self, command: Twist) -> None:
        slip_radps = self._random.normal(0, self._config.task.slip_radps) * (command != STILL)
        self._move(command, slip_radps)

    def _move(self, command: Twist, slip_radps: float) -> None:
        pose, dt_s = self.odometry._replace(twist=command), self._config.dt_s
        turn_rad = (command.angular_radps + slip_radps) * dt_s
        self.odometry = moved = pose.moved(turn_rad, command.linear_mps * dt_s)
        if not maze.has_room(moved.x_m, moved.y_m, self._config.body.radius_m, self.door_is_open):
            self.odometry, self.touched_wall = pose.moved(turn_rad), True


class _MujocoMazeBody(_MazeBody):
    physics = "mujoco"

    def __init__(
        self, config: RoomsConfig, start_m: tuple[float, float], random: np.random.Generator
    ) -> None:
        super().__init__(config, start_m, random)
        self._base = make_body(config, Conditions(), int(random.integers(2**32)))
        self._base.state.fill({"body": {"x_m": start_m[0], "y_m": start_m[1]}})
        self._base.locate()

    def arrange(self, objects: Sequence[Handle]) -> None:
        self._base.arrange(maze.solid_cells(self.door_is_open))

    def _cast_rays(self) -> np.ndarray:
        return np.asarray(self._base.cast_rays())

    def _move(self, command: Twist, slip_radps: float) -> None:
        self._base.drive(Twist(command.linear_mps, command.angular_radps + slip_radps))
        self.odometry = self._base.odometry
        self.touched_wall |= self._base.is_bumped


class RoomsTask(Task):
    """The door opens once the robot has stayed long enough, and shuts behind it."""

    def __init__(self, config: RoomsConfig, seed: int) -> None:
        self._random, self._passages = np.random.default_rng(seed), 0
        body_type = _MujocoMazeBody if config.physics == "mujoco" else _MazeBody
        super().__init__(config, body_type(config, _STARTS_M[seed % 2], self._random))
        self._shut_door()

    def _shut_door(self) -> None:
        self.body.door_is_open, self._room = False, maze.room(self.body.odometry.x_m)
        self._stay_s = self._random.uniform(*self.config.task.stay_s)

    def truth(self) -> tuple[int, int]:
        """Return the kind of place and the room, by their indices. No brain sees them."""
        place = maze.place(self.body.odometry.x_m, self.body.odometry.y_m, self.body.door_is_open)
        return maze.PLACES.index(place), maze.ROOMS.index(maze.room(self.body.odometry.x_m))

    def marks(self) -> list[Mark]:
        """The blocks that the corridors go round, and the door while it is shut."""
        marks = [Mark(x_m, y_m, 1.0, _WALL_GREY) for x_m, y_m in maze.islands_m()]
        door = Mark(maze.DOOR_M[0], maze.DOOR_M[1], 1.0, _DOOR_BROWN)
        return marks if self.body.door_is_open else [*marks, door]

    def advance(self, command: Twist, halted: bool) -> bool:
        super().advance(command, halted)
        x_m, y_m, *_ = self.body.odometry
        self._stay_s -= self.config.dt_s
        if math.dist((x_m, y_m), maze.DOOR_M) > _OUT_OF_SIGHT_M:
            if maze.room(x_m) != self._room:
                self._passages += 1
                self._shut_door()
            self.body.door_is_open = self._stay_s <= 0
        return False

    def outcome(self) -> Outcome:
        return {"door_passages": self._passages, "touched_wall": self.body.touched_wall}
