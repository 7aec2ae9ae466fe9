"""The travel tick by tick: the brain's side and the simulated world's."""

import math

import numpy as np

from bbd_controller.brains.predictive.hierarchy import HierarchyCard
from bbd_controller.brains.predictive.storage import read_card
from bbd_controller.brains.started import started
from bbd_controller.core.brain_file import BrainFile
from bbd_controller.core.runner import TickRunner
from bbd_controller.core.signals import (
    ODOMETRY_TOPIC,
    SCAN_TOPIC,
    STILL,
    Mark,
    Odometry,
    Outcome,
    Readings,
    Scenery,
    Twist,
)
from bbd_controller.experiments.rooms import maze
from bbd_controller.experiments.rooms.config import RoomsConfig
from bbd_controller.experiments.rooms.wall_follower import WallFollower, Wheels
from bbd_controller.kernels.vectors import LANES
from bbd_controller.sim.arena import empty_scan

_STARTS_M = (2.5, 2.5), (13.5, 1.5)  # One in each room, heading along x.
_OUT_OF_SIGHT_M = 2.5  # The door moves only while the robot is this far from it.
_WALL_GREY, _DOOR_BROWN = (0.35, 0.35, 0.35), (0.6, 0.4, 0.1)


def make_runner(config: RoomsConfig, file: BrainFile, seed: int) -> TickRunner:
    read_card(file, HierarchyCard, LANES)  # Only experts have gates to score.
    brain = started(file, config.dt_s, seed, config.tuning)
    pilot = WallFollower(config.task.speed_mps, config.lidar.mount)
    return TickRunner(brain, [pilot], Wheels(pilot, brain.outputs))


def scenery(config: RoomsConfig, seed: int) -> Scenery:
    return Scenery(None, 0.0, maze.outline_m())


class RoomsWorld:
    """The door opens once the robot has stayed long enough, and shuts behind it."""

    def __init__(self, config: RoomsConfig, seed: int) -> None:
        self._config, self._random = config, np.random.default_rng(seed)
        self.pose = Odometry(*_STARTS_M[seed % 2], 0.0, STILL)
        self._scan = scan = empty_scan(config.lidar)
        self._angles_rad = config.lidar.mount.bearing_rad(
            scan.step_rad * np.arange(len(scan.ranges_m))
        )
        self._passages, self._touched = 0, False
        self._shut_door()

    def _shut_door(self) -> None:
        self._door_is_open, self._room = False, maze.room(self.pose.x_m)
        self._stay_s = self._random.uniform(*self._config.task.stay_s)

    def truth(self) -> tuple[int, int]:
        """Return the kind of place and the room, by their indices. No brain sees them."""
        place = maze.place(self.pose.x_m, self.pose.y_m, self._door_is_open)
        return maze.PLACES.index(place), maze.ROOMS.index(maze.room(self.pose.x_m))

    def sense(self) -> Readings:
        (x_m, y_m, heading_rad, _), lidar = self.pose, self._config.lidar
        cos, sin = math.cos(heading_rad), math.sin(heading_rad)
        at_m = (
            x_m + lidar.forward_m * cos - lidar.left_m * sin,
            y_m + lidar.forward_m * sin + lidar.left_m * cos,
        )
        ranges_m = maze.ranges_m(*at_m, self._angles_rad + heading_rad, self._door_is_open)
        ranges_m += self._random.normal(0, self._config.task.range_noise_m, len(ranges_m))
        ranges_m[ranges_m > self._scan.max_m] = math.inf
        ranges_m[ranges_m < self._scan.min_m] = -math.inf
        scan = self._scan._replace(ranges_m=ranges_m.astype(np.float32))
        return {SCAN_TOPIC: scan, ODOMETRY_TOPIC: self.pose}

    def marks(self) -> list[Mark]:
        """The blocks that the corridors go round, and the door while it is shut."""
        marks = [Mark(x_m, y_m, 1.0, _WALL_GREY) for x_m, y_m in maze.islands_m()]
        door = Mark(maze.DOOR_M[0], maze.DOOR_M[1], 1.0, _DOOR_BROWN)
        return marks if self._door_is_open else [*marks, door]

    def advance(self, command: Twist, halted: bool) -> bool:
        (x_m, y_m, heading_rad, _), dt_s = self.pose, self._config.dt_s
        slip_radps = self._random.normal(0, self._config.task.slip_radps) * (command != STILL)
        heading_rad = math.remainder(
            heading_rad + (command.angular_radps + slip_radps) * dt_s, math.tau
        )
        step_m = command.linear_mps * dt_s
        to_m = x_m + step_m * math.cos(heading_rad), y_m + step_m * math.sin(heading_rad)
        if maze.has_room(*to_m, self._config.body.radius_m, self._door_is_open):
            x_m, y_m = to_m
        else:
            self._touched = True
        self.pose = Odometry(x_m, y_m, heading_rad, command)
        self._stay_s -= dt_s
        if math.dist((x_m, y_m), maze.DOOR_M) > _OUT_OF_SIGHT_M:
            if maze.room(x_m) != self._room:
                self._passages += 1
                self._shut_door()
            self._door_is_open = self._stay_s <= 0
        return False

    def outcome(self) -> Outcome:
        return {"door_passages": self._passages, "touched_wall": self._touched}
