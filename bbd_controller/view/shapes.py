"""Converts a frame to 3-D solids and lines, and frames the camera around them."""

import itertools
import math
from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bbd_controller.core.joint_model import Box
from bbd_controller.core.kinematics import placed
from bbd_controller.core.scene import Handle, Partner, Patch, Point, Scene, is_near
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, SCAN_TOPIC
from bbd_controller.messages.conversions import SCAN_FRAME
from bbd_controller.view.frames import Frame, Stage
from bbd_controller.view.urdf_model import Solid, UrdfModel, to_bytes

_WALL_M, _WALL_HEIGHT_M, _WALL_COLOUR = 0.04, 0.12, (0.62, 0.62, 0.64)
PARTNER_COLOUR, BLACK = (0.62, 0.64, 0.7), (0.06, 0.06, 0.06)
LIDAR_RGB = 213, 94, 0
_BEAM_STYLES = ((110, 110, 110), 1.5, "sensor ray"), ((230, 159, 0), 2.5, "ray that senses")
_TRAIL_SEGMENTS = 1000
_TO_ARM_CAMERA, _TO_SIDE_CAMERA, _TO_CAMERA_BEHIND = (0.55, -1, 0.5), (0, -1, 0.15), (-1, -0.5, 0.7)
_SOLID_WALLS = 200  # The longest.
_CIRCLE = np.exp(1j * np.linspace(0, math.tau, 49))[:, None].view(float)  # Closed, of radius 1.
_SQUARE = np.repeat([(-1, -1), (1, -1), (1, 1), (-1, 1)], 3, axis=0)  # Of as many points as:
_DISC = _CIRCLE[:-1:4]


class Lines(NamedTuple):
    ends_m: np.ndarray  # (segments, 2, 3)
    rgb: tuple[int, ...]
    width_px: float
    label: str = ""  # For the key.


class Shapes(NamedTuple):
    solids: dict[str, Solid]  # Named robot/, partner/, wall/, fixed/ or handle/, and so on.
    lines: dict[str, Lines]
    lidar_points_m: np.ndarray  # (points, 3)
    base: np.ndarray  # The robot's pose.
    to_camera: Point | None = None  # For a wheeled robot's scene that is unclear from above.


def place_of(frame: Frame) -> tuple[float, float] | None:
    pose = frame.readings.get(ODOMETRY_TOPIC)
    return (pose[0], pose[1]) if pose and is_near(*pose[:3]) else None


def _handle_solid(handle: Handle) -> Solid:
    pose = placed(handle.centre_m, 2, 0)
    pose[:3, :3] = handle.rotation
    colour = BLACK if handle.patches else handle.colour
    return Solid(handle.primitive, handle.extent_m, colour, pose, patches=handle.patches)


def _is_drawable(handle: Handle) -> bool:
    numbers = *handle.centre_m, *handle.extent_m, handle.yaw_rad, *handle.colour
    return is_near(*numbers, *itertools.chain(*handle.patches)) and handle.size_m > 0


def patch_outline_m(patch: Patch) -> np.ndarray:
    unit = _DISC if patch.is_round else _SQUARE
    return np.asarray(unit * (patch.length_m / 2, patch.width_m / 2) + (patch.x_m, patch.y_m))


@lru_cache(maxsize=256)
def patch_outlines_m(
    patches: tuple[Patch, ...], height_m: float
) -> dict[tuple[int, ...], np.ndarray]:
    """Return (patches, points, 3) outlines on the top of a box, from its centre, by their RGB."""
    by_rgb = defaultdict(list)
    for patch in patches:
        on_top_m = np.insert(patch_outline_m(patch), 2, 0.51 * height_m, axis=1)
        by_rgb[to_bytes((patch.level,) * 3)].append(on_top_m)
    return {rgb: np.array(outlines_m) for rgb, outlines_m in by_rgb.items()}


def _path(points_m: np.ndarray) -> np.ndarray:
    """Return the segments of (..., points, 2) paths on the floor."""
    lifted_m = np.insert(points_m, 2, 0.003, axis=-1)
    return np.stack([lifted_m[..., :-1, :], lifted_m[..., 1:, :]], axis=-2).reshape(-1, 2, 3)


def _rings(handles: list[Handle]) -> dict[str, Lines]:
    """A patterned object is drawn as a camera sees it, so its own colour is in a ring round it."""
    by_colour = defaultdict(list)
    for each in handles:
        if each.patches:
            by_colour[each.colour].append(each.size_m * _CIRCLE[::3] + (each.x_m, each.y_m))
    return {
        f"rings {colour}": Lines(_path(np.array(rings_m)), to_bytes(colour), 2.5)
        for colour, rings_m in by_colour.items()
    }


def _box_edges_m(box_m: Box, model: UrdfModel) -> np.ndarray:
    """Return the outline of each side of the hand's box that is near the robot, on its base."""
    if not box_m:
        return np.empty((0, 2, 3))
    tree, sides_m = model.tree, np.array(box_m)
    is_given = abs(sides_m) <= 2 * tree.reach_m
    # An open side ends a little beyond the robot, and beyond the side that faces it.
    points_m = [pose[:3, 3] for pose in tree.frames({}).values()]
    points_m += [*np.where(is_given, sides_m, 0).T]
    ends_m = np.column_stack([np.min(points_m, axis=0), np.max(points_m, axis=0)])
    sides_m = np.where(is_given, sides_m, ends_m + 0.2 * tree.reach_m * np.array([-1, 1]))
    corners, axes = np.array(list(itertools.product((0, 1), repeat=3))), np.arange(3)
    edges = [
        sides_m[axes, [one, other]]
        for one, other in itertools.combinations(corners, 2)
        if (one != other).sum() == 1 and is_given[axes, one][one == other].any()
    ]
    return _moved(model.mount(tree.root), np.reshape(edges, (-1, 2, 3)))


def _moved(pose: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    return np.asarray(points_m @ pose[:3, :3].T + pose[:3, 3])


def _side_view(scene: Scene, base: np.ndarray) -> Point | None:
    """Return the direction from which to see rays that go upwards, or cards that face the robot."""
    if any(beam.to_m[2] - beam.from_m[2] > 0.1 for beam in scene.beams):
        return _TO_SIDE_CAMERA
    if any(each.shape.endswith("card") for each in scene.handles):
        x, y, z = (base[:3, :3] @ _TO_CAMERA_BEHIND).tolist()
        return x, y, z
    return None


class ShapeBuilder:
    def __init__(self, stage: Stage) -> None:
        self._scenery, self.model = stage.scenery, UrdfModel(stage.urdf, stage.urdf_folder)
        self._is_fixed = stage.base == "fixed"
        self._hand_box_m = _box_edges_m(stage.hand_box_m, self.model)
        self._lidar = self.model.mount(SCAN_FRAME)
        self._to_camera: Point | None = None
        self._walls = {}
        ends_m = stage.scenery.ends_m if stage.scenery else np.empty((0, 2, 2))
        order = np.argsort(-np.linalg.norm(ends_m[:, 1] - ends_m[:, 0], axis=1), kind="stable")
        # Lines show at any distance, and for any number of walls.
        tops_m = np.pad(ends_m, ((0, 0), (0, 0), (0, 1)), constant_values=_WALL_HEIGHT_M)
        is_map = bool(stage.scenery and stage.scenery.segments_m)
        self._wall_tops = Lines(tops_m if is_map else tops_m[:0], (70, 70, 74), 2)
        for number, ((x0, y0), (x1, y1)) in enumerate(ends_m[order[:_SOLID_WALLS]].tolist()):
            middle_m = (x0 + x1) / 2, (y0 + y1) / 2, _WALL_HEIGHT_M / 2
            pose = placed(middle_m, 2, math.atan2(y1 - y0, x1 - x0))
            size_m = math.hypot(x1 - x0, y1 - y0) + _WALL_M, _WALL_M, _WALL_HEIGHT_M
            self._walls[f"wall/{number}"] = Solid("box", size_m, _WALL_COLOUR, pose)

    def shapes(self, frame: Frame, trail_m: np.ndarray) -> Shapes:
        scene, base = frame.scene, np.eye(4)
        if not self._is_fixed and (place_m := place_of(frame)):
            base = placed((*place_m, 0), 2, frame.readings[ODOMETRY_TOPIC].heading_rad)
        positions = frame.readings.get(JOINTS_TOPIC, {})
        # An arm whose pose is not yet known would widen the framing for good.
        robot = self.model.solids(base, positions) if positions or not self._is_fixed else {}
        solids = self._walls | {f"robot/{name}": solid for name, solid in robot.items()}
        solids |= (partner := self._partner(scene.partner))
        marks = () if partner else scene.fixed
        drawn = {
            f"{kind}/{each.name}": each
            for kind, handles in (("handle", scene.handles), ("fixed", marks))
            for each in filter(_is_drawable, handles)
        }
        solids |= {name: _handle_solid(each) for name, each in drawn.items()}
        stride = len(trail_m) // _TRAIL_SEGMENTS + 1
        trail = _path(np.vstack([trail_m[::stride], trail_m[-1:]]))
        lines = _rings([*drawn.values()])
        if not self._is_fixed:
            has_moved = len(trail_m) and np.ptp(trail_m, axis=0).max() > 0.05
            lines["trail"] = Lines(trail, (0, 114, 178), 2.5, "trail" if has_moved else "")
        lines["walls"] = self._wall_tops
        lines["hand box"] = Lines(
            _moved(base, self._hand_box_m), (0, 158, 115), 1.5, "limits of the hand"
        )
        beams = [beam for beam in scene.beams if is_near(*beam.from_m, *beam.to_m)]
        for is_lit, style in enumerate(_BEAM_STYLES):
            ends_m = np.array([beam[:2] for beam in beams if beam.is_lit == is_lit])
            lines[f"beams {is_lit}"] = Lines(ends_m.reshape(-1, 2, 3), *style)
        if (scenery := self._scenery) and (goal := scene.goal or scenery.goal_m):
            centre_m = goal.centre_m[:2] if isinstance(goal, Handle) else goal
            if is_near(*centre_m):
                ring_m = _path(scenery.goal_radius_m * _CIRCLE + centre_m)
                lines["goal"] = Lines(ring_m, (213, 94, 0), 1.5, "goal area")
        self._to_camera = self._to_camera or _side_view(scene, base)
        return Shapes(solids, lines, self._lidar_points_m(frame, base), base, self._to_camera)

    def _partner(self, partner: Partner | None) -> dict[str, Solid]:
        if partner is None or not is_near(*partner[:3]):
            return {}
        base = placed((partner.x_m, partner.y_m, 0), 2, partner.heading_rad)
        return {
            f"partner/{name}": solid._replace(colour=PARTNER_COLOUR)
            for name, solid in self.model.solids(base, partner.angles_rad).items()
        }

    def _lidar_points_m(self, frame: Frame, base: np.ndarray) -> np.ndarray:
        """Return the lidar's points, only if the walls are unknown, as on a real robot."""
        scan = frame.readings.get(SCAN_TOPIC)
        if scan is None or self._walls:
            return np.empty((0, 3))
        (rays,) = np.nonzero((scan.ranges_m > scan.min_m) & (scan.ranges_m < scan.max_m))
        hits = scan.ranges_m[rays] * np.exp(1j * (scan.first_rad + scan.step_rad * rays))
        points_m = np.column_stack([hits.real, hits.imag, np.zeros(len(hits))])
        return _moved(base @ self._lidar, points_m)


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


def fit_framing(shapes: Shapes, base: str, before: Framing | None = None) -> Framing:
    """Return a framing that fits the shapes. Return `before` itself if it still fits.

    `base` is the stage's.
    """
    points_m = [np.zeros((int(not shapes.solids), 3))]
    for solid in shapes.solids.values():
        half_m = np.abs(solid.pose[:3, :3]) @ solid.size_m / 2
        points_m += [solid.pose[:3, 3] - half_m, solid.pose[:3, 3] + half_m]
    points_m += [
        each.ends_m[:, 1]
        for name, each in shapes.lines.items()
        if not name.startswith(("trail", "rings"))
    ]
    low_m, high_m = np.vstack(points_m).min(axis=0), np.vstack(points_m).max(axis=0)
    if base == "fixed":
        return _fit_arm(low_m, high_m, before)
    is_tall = high_m[2] > 1 and high_m[2] > (high_m - low_m)[1]
    direction: Point = (1, -0.6, 0.4)
    room_m = 0.12
    if is_tall or base == "wheels":
        side = shapes.to_camera or (_TO_SIDE_CAMERA if is_tall else None)
        direction, room_m = side or (0, -1, 1.5), 0.4 if side else 1.0
    to_camera = np.divide(direction, np.linalg.norm(direction))
    if before and (not shapes.to_camera or np.array_equal(before.to_camera, to_camera)):
        fits = (before.low_m <= low_m + 0.05) & (high_m - 0.05 <= before.high_m)
        if fits.all():
            return before
    margin_m = np.array([room_m, room_m, 0]) * ("wall/0" not in shapes.solids)
    high_m[2] *= 1.25 if direction == _TO_SIDE_CAMERA else 1
    return Framing(low_m - margin_m, high_m + margin_m, to_camera)


def _fit_arm(low_m: np.ndarray, high_m: np.ndarray, before: Framing | None) -> Framing:
    """The framing only grows, so the camera comes to rest once the arm repeats itself."""
    if before and (before.low_m <= low_m).all() and (high_m <= before.high_m).all():
        return before
    margin_m = max(0.12 * (high_m - low_m).max(), 0.02)
    low_m, high_m = low_m - margin_m, high_m + margin_m
    if before:
        low_m, high_m = np.minimum(low_m, before.low_m), np.maximum(high_m, before.high_m)
    return Framing(low_m, high_m, np.divide(_TO_ARM_CAMERA, np.linalg.norm(_TO_ARM_CAMERA)))
