"""Converts a frame to 3-D solids and lines, and frames the camera around them."""

import itertools
import math
from typing import NamedTuple

import numpy as np

from bbd_controller.core.scene import Handle, Partner, is_near
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, SCAN_TOPIC
from bbd_controller.messages.conversions import SCAN_FRAME
from bbd_controller.view.frames import Frame, Stage
from bbd_controller.view.urdf_model import Solid, UrdfModel, placed

_WALL_M, _WALL_HEIGHT_M, _WALL_COLOUR = 0.04, 0.12, (0.62, 0.62, 0.64)
_PARTNER_COLOUR = 0.62, 0.64, 0.7
_TRAIL_SEGMENTS = 1000
_SOLID_WALLS = 200  # The longest.


class Lines(NamedTuple):
    ends_m: np.ndarray  # (segments, 2, 3)
    rgb: tuple[int, int, int]
    width_px: float


class Shapes(NamedTuple):
    solids: dict[str, Solid]  # Named robot/, partner/, wall/, fixed/ or handle/, and so on.
    lines: dict[str, Lines]
    lidar_points_m: np.ndarray  # (points, 3)
    base: np.ndarray  # The robot's pose.


def place_of(frame: Frame) -> tuple[float, float] | None:
    pose = frame.readings.get(ODOMETRY_TOPIC)
    return (pose[0], pose[1]) if pose and is_near(*pose[:3]) else None


def _handle_solid(handle: Handle) -> Solid:
    pose = placed(handle.centre_m)
    pose[:3, :3] = handle.rotation
    return Solid(handle.primitive, handle.extent_m, handle.colour, pose)


def _path(points_m: np.ndarray) -> np.ndarray:
    lifted_m = np.column_stack([points_m, np.full(len(points_m), 0.003)])
    return np.stack([lifted_m[:-1], lifted_m[1:]], axis=1)


class ShapeBuilder:
    def __init__(self, stage: Stage) -> None:
        self._scenery, self.model = stage.scenery, UrdfModel(stage.urdf)
        self._lidar = self.model.mount(SCAN_FRAME)
        self._walls = {}
        ends_m = stage.scenery.ends_m if stage.scenery else np.empty((0, 2, 2))
        order = np.argsort(-np.linalg.norm(ends_m[:, 1] - ends_m[:, 0], axis=1), kind="stable")
        # Lines show at any distance, and for any number of walls.
        tops_m = np.pad(ends_m, ((0, 0), (0, 0), (0, 1)), constant_values=_WALL_HEIGHT_M)
        is_map = bool(stage.scenery and stage.scenery.segments_m)
        self._wall_tops = Lines(tops_m if is_map else tops_m[:0], (70, 70, 74), 2)
        for number, ((x0, y0), (x1, y1)) in enumerate(ends_m[order[:_SOLID_WALLS]].tolist()):
            middle_m = (x0 + x1) / 2, (y0 + y1) / 2, _WALL_HEIGHT_M / 2
            pose = placed(middle_m, (0, 0, math.atan2(y1 - y0, x1 - x0)))
            size_m = math.hypot(x1 - x0, y1 - y0) + _WALL_M, _WALL_M, _WALL_HEIGHT_M
            self._walls[f"wall/{number}"] = Solid("box", size_m, _WALL_COLOUR, pose)

    def shapes(self, frame: Frame, trail_m: np.ndarray) -> Shapes:
        scene, base = frame.scene, np.eye(4)
        if place_m := place_of(frame):
            base = placed((*place_m, 0), (0, 0, frame.readings[ODOMETRY_TOPIC].heading_rad))
        robot = self.model.solids(base, frame.readings.get(JOINTS_TOPIC, {}))
        solids = self._walls | {f"robot/{name}": solid for name, solid in robot.items()}
        solids |= (partner := self._partner(scene.partner))
        marks = () if partner else scene.fixed
        for kind, handles in (("handle", scene.handles), ("fixed", marks)):
            for each in handles:
                if is_near(*each.centre_m, *each.extent_m, each.yaw_rad, *each.colour):
                    solids[f"{kind}/{each.name}"] = _handle_solid(each)
        stride = len(trail_m) // _TRAIL_SEGMENTS + 1
        trail = _path(np.vstack([trail_m[::stride], trail_m[-1:]]))
        lines = {"trail": Lines(trail, (0, 114, 178), 2.5), "walls": self._wall_tops}
        beams = [beam for beam in scene.beams if is_near(*beam.from_m, *beam.to_m)]
        for is_lit, rgb, width_px in ((False, (110, 110, 110), 1.5), (True, (230, 159, 0), 2.5)):
            ends_m = np.array([beam[:2] for beam in beams if beam.is_lit == is_lit])
            lines[f"beams {is_lit}"] = Lines(ends_m.reshape(-1, 2, 3), rgb, width_px)
        if (scenery := self._scenery) and (goal := scene.goal or scenery.goal_m):
            ring = scenery.goal_radius_m * np.exp(1j * np.linspace(0, math.tau, 49))
            centre_m = goal.centre_m[:2] if isinstance(goal, Handle) else goal
            points_m = np.column_stack([ring.real, ring.imag]) + centre_m
            if is_near(*centre_m):
                lines["goal"] = Lines(_path(points_m), (213, 94, 0), 1.5)
        return Shapes(solids, lines, self._lidar_points_m(frame, base), base)

    def _partner(self, partner: Partner | None) -> dict[str, Solid]:
        if partner is None or not is_near(*partner[:3]):
            return {}
        base = placed((partner.x_m, partner.y_m, 0), (0, 0, partner.heading_rad))
        return {
            f"partner/{name}": solid._replace(colour=_PARTNER_COLOUR)
            for name, solid in self.model.solids(base, partner.angles_rad).items()
        }

    def _lidar_points_m(self, frame: Frame, base: np.ndarray) -> np.ndarray:
        """Return the lidar's points, only if the walls are unknown, as on a real robot."""
        scan = frame.readings.get(SCAN_TOPIC)
        if scan is None or self._walls:
            return np.empty((0, 3))
        (rays,) = np.nonzero((scan.ranges_m > scan.min_m) & (scan.ranges_m < scan.max_m))
        echoes = scan.ranges_m[rays] * np.exp(1j * (scan.first_rad + scan.step_rad * rays))
        points_m, pose = np.column_stack([echoes.real, echoes.imag]), base @ self._lidar
        return np.asarray(points_m @ pose[:3, :2].T + pose[:3, 3])


class Framing(NamedTuple):
    """A bounding box of the scene, and the direction from it to the camera."""

    low_m: np.ndarray
    high_m: np.ndarray
    to_camera: np.ndarray

    @property
    def axes(self) -> np.ndarray:
        """Return the camera's right and up vectors, and the direction towards it."""
        right = np.cross((0, 0, 1), self.to_camera)
        right /= np.linalg.norm(right)
        return np.array([right, np.cross(self.to_camera, right), self.to_camera])

    @property
    def middle_m(self) -> np.ndarray:
        return np.asarray((self.low_m + self.high_m) / 2)

    @property
    def corners_m(self) -> np.ndarray:
        """Return the box's corners from its middle, along `axes`."""
        corners_m = np.array(list(itertools.product(*zip(self.low_m, self.high_m, strict=True))))
        return np.asarray((corners_m - self.middle_m) @ self.axes.T)


def fit_framing(shapes: Shapes, is_wheeled: bool, before: Framing | None = None) -> Framing:
    """Return a framing that fits the shapes. Return `before` itself if it still fits."""
    points_m = [np.zeros((int(not shapes.solids), 3))]
    for solid in shapes.solids.values():
        half_m = np.abs(solid.pose[:3, :3]) @ solid.size_m / 2
        points_m += [solid.pose[:3, 3] - half_m, solid.pose[:3, 3] + half_m]
    points_m += [each.ends_m[:, 1] for name, each in shapes.lines.items() if name != "trail"]
    low_m, high_m = np.vstack(points_m).min(axis=0), np.vstack(points_m).max(axis=0)
    if before and (before.low_m <= low_m + 0.05).all() and (high_m - 0.05 <= before.high_m).all():
        return before
    is_tall = high_m[2] > 1 and high_m[2] > (high_m - low_m)[1]
    room_m = 0.0 if "wall/0" in shapes.solids else 1.0 if is_wheeled else 0.12
    margin_m = np.array([room_m, 0.3 if is_tall else room_m, 0])
    high_m[2] += 0.25 * high_m[2] * is_tall
    direction = (0, -1, 0.15) if is_tall else (0, -1, 1.5) if is_wheeled else (1, -0.6, 0.4)
    to_camera = np.divide(direction, np.linalg.norm(direction))
    return Framing(low_m - margin_m, high_m + margin_m, to_camera)
