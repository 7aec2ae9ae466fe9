"""Draws shapes in viser's 3-D scene, and lets the user drag objects."""

import itertools
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from viser.transforms import SO3

from bbd_controller.core.scene import Handle
from bbd_controller.view.canvas import FLOOR_RGB, GRID_RGB
from bbd_controller.view.commands import ViewerCommand
from bbd_controller.view.frames import Frame, Stage
from bbd_controller.view.server import Server
from bbd_controller.view.shapes import (
    LIDAR_RGB,
    Framing,
    ShapeBuilder,
    Shapes,
    fit_framing,
    patch_outlines_m,
)
from bbd_controller.view.urdf_model import Solid

_FIELD_OF_VIEW_RAD = 0.6
_ROBOT = "robot/"
_CAMERA_HOLD_S = 2.0  # The camera stays still for this long after a drag.


def _camera_position_m(framing: Framing, aspect: float) -> np.ndarray:
    right_m, up_m, near_m = framing.corners_m.T
    half_m = np.maximum(np.abs(right_m) / aspect, np.abs(up_m))
    away_m = (near_m + 1.05 * half_m / np.tan(_FIELD_OF_VIEW_RAD / 2)).max()
    return np.asarray(framing.middle_m + away_m * framing.to_camera)


def _set_pose(node: Any, pose: np.ndarray) -> None:
    node.position = pose[:3, 3]
    node.wxyz = SO3.from_matrix(pose[:3, :3]).wxyz


class ViserScene:
    def __init__(
        self, server: Server, stage: Stage, send: Callable[[ViewerCommand], None] | None
    ) -> None:
        """Drags are sent to `send`. If it is None, dragging is disabled."""
        self._server, self._scene, self._send = server, server.scene, send
        self._builder, self._base = ShapeBuilder(stage), stage.base
        self._nodes: dict[str, tuple[Any, Solid]] = {}
        self._lines: dict[str, tuple[Any, np.ndarray]] = {}
        self._handles: dict[str, Handle] = {}
        # By client: the drag's number, and the offset from the object's centre to the grab point.
        self._drags: dict[int, tuple[int, np.ndarray]] = {}
        self._drag_numbers = itertools.count(1)
        self._dragged_s = -np.inf
        self._framing: Framing | None = None
        self._aimed: dict[int, tuple[Framing, float]] = {}  # By client, with its aspect.
        self._follows = True
        # viser's own lights are so bright that an object's colour is far from that in the camera.
        self._scene.configure_default_lights(enabled=False, cast_shadow=False)
        self._scene.configure_environment_map(None)
        self._scene.add_light_ambient("/ambient", intensity=1.3)
        self._scene.add_light_directional("/sun", intensity=1.4, position=(1, -2, 4))
        is_fixed = stage.base == "fixed"
        self._scene.add_grid(
            "/floor",
            infinite_grid=True,
            cell_color=GRID_RGB,
            section_color=(190, 190, 186),
            plane_color=FLOOR_RGB,
            plane_opacity=0.4 if is_fixed else 1.0,  # An arm may reach below its base.
            cell_size=0.1 if is_fixed else 0.5,
            fade_distance=60,
            position=(0, 0, -0.002),
        )
        self._robot = self._scene.add_frame("/robot", show_axes=False)
        self._lidar_points = self._scene.add_point_cloud(
            "/lidar", np.empty((0, 3)), LIDAR_RGB, point_size=0.03, precision="float32"
        )
        server.initial_camera.fov = _FIELD_OF_VIEW_RAD

    def show(self, frame: Frame, trail_m: np.ndarray) -> Shapes:
        shapes = self._builder.shapes(frame, trail_m)
        self._handles = {f"handle/{each.name}": each for each in frame.scene.handles}
        for name, (node, _) in self._nodes.items():
            node.visible = name in shapes.solids
        _set_pose(self._robot, shapes.base)
        to_base = np.linalg.inv(shapes.base)
        for name, solid in shapes.solids.items():
            if name.startswith(_ROBOT):  # Relative to the base, so only moving parts are resent.
                solid = solid._replace(pose=(to_base @ solid.pose).round(7))
            self._place(name, solid)
        for name, (node, _) in self._lines.items():
            node.visible = name in shapes.lines and bool(len(shapes.lines[name].ends_m))
        for name, (ends_m, rgb, width_px, _) in shapes.lines.items():
            if name not in self._lines:
                style: Any = {"thickness": width_px, "thickness_units": "screen"}
                node = self._scene.add_line_segments(
                    f"/{name}", ends_m, np.array(rgb, np.uint8), **style
                )
                self._lines[name] = node, ends_m
            elif not np.array_equal(self._lines[name][1], ends_m):
                (node := self._lines[name][0]).points = ends_m.astype(np.float32)
                self._lines[name] = node, ends_m
        if len(shapes.lidar_points_m) or len(self._lidar_points.points):
            self._lidar_points.points = shapes.lidar_points_m.astype(np.float32)
        is_free = self._follows and time.monotonic() - self._dragged_s > _CAMERA_HOLD_S
        if self._framing is None or is_free:
            self._framing = fit_framing(shapes, self._base, self._framing)
        self._aim(self._framing)
        return shapes

    def follow(self, follows: bool) -> None:
        self._follows = follows
        if follows:
            self._framing = None

    def _aim(self, framing: Framing) -> None:
        before, self._aimed = self._aimed, {}
        for number, client in self._server.get_clients().items():
            aspect = round(max(client.camera.aspect, 0.3), 1)
            last_framing, was_aspect = before.get(number, (None, aspect))
            self._aimed[number] = framing, aspect
            if last_framing is not framing or (self._follows and aspect != was_aspect):
                with client.atomic():
                    client.camera.position = _camera_position_m(framing, aspect)
                    client.camera.look_at = framing.middle_m

    def _place(self, name: str, solid: Solid) -> None:
        node, before = self._nodes.get(name, (None, None))
        if before is None or before[:3] != solid[:3] or before.patches != solid.patches:
            if node:
                node.remove()  # With its patches.
            node, before = self._add(name, solid), None
        if before is None or not np.array_equal(before.pose, solid.pose):
            _set_pose(node, solid.pose)
        self._nodes[name] = node, solid

    def _add(self, name: str, solid: Solid) -> Any:
        path = f"/{_ROBOT * name.startswith(_ROBOT)}{name.replace('/', ' ')}"
        width_m, _, height_m = solid.size_m
        style: dict[str, Any] = {"color": solid.rgb(), "position": solid.pose[:3, 3]}
        node: Any
        if solid.mesh:
            style |= {"flat_shading": True, "side": "double"}
            node = self._scene.add_mesh_simple(path, *solid.mesh, **style)
        elif solid.shape == "box":
            node = self._scene.add_box(path, dimensions=solid.size_m, **style)
        elif solid.shape == "cylinder":
            node = self._scene.add_cylinder(path, width_m / 2, height_m, **style)
        else:
            node = self._scene.add_icosphere(path, width_m / 2, **style)
        for rgb, outlines_m in patch_outlines_m(solid.patches, height_m).items():
            count, corners, _ = outlines_m.shape
            fan = np.array([(0, corner, corner + 1) for corner in range(1, corners - 1)])
            faces = np.vstack([fan + corners * patch for patch in range(count)])
            self._scene.add_mesh_simple(
                f"{path}/{rgb}", outlines_m.reshape(-1, 3), faces, color=np.array(rgb, np.uint8)
            )
        if self._send and name in self._handles:
            node.on_drag(partial(self._on_drag, name))
        return node

    async def _on_drag(self, name: str, event: Any) -> None:
        """Send a move command. This is a coroutine so that viser calls it in event order."""
        if not (self._send and (handle := self._handles.get(name))):
            return
        self._dragged_s = time.monotonic()
        if event.phase == "start":
            offset_m = np.subtract(event.start_position, handle.centre_m)
            self._drags[event.client_id] = next(self._drag_numbers), offset_m
        drag, grip_m = self._drags.get(event.client_id, (0, np.zeros(3)))
        pointer_m = np.array(event.end_position)
        if handle.z_m is None:  # Project along the line of sight to the grab point's height.
            from_m = event.client.camera.position
            down_m, fall_m = from_m[2] - pointer_m[2], from_m[2] - handle.centre_m[2] - grip_m[2]
            if down_m * fall_m <= 0:  # Above the horizon.
                return
            pointer_m = from_m + (pointer_m - from_m) * fall_m / down_m
        x_m, y_m, z_m = (pointer_m - grip_m).tolist()
        self._send(ViewerCommand("move", handle.name, place_m=(x_m, y_m, z_m), drag=drag))
