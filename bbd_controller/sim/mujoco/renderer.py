"""Renders a room and its objects with MuJoCo's OpenGL renderer, without a display."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import mujoco
import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.kinematics import placed
from bbd_controller.core.scene import MOST_PATCHES, Handle
from bbd_controller.sim.floors import SIDE_M, TEXELS, photograph
from bbd_controller.sim.mujoco import NEEDS_GL
from bbd_controller.sim.mujoco.model import geometry, numbers, wall_geoms
from bbd_controller.sim.room import HORIZON_M, Lens, Look
from bbd_controller.sim.settings import Arena

_MOST_GEOMS = 200 * (1 + MOST_PATCHES) + 16
_PATCH_M = 0.0004  # Half its thickness.
_TEXTURED_WALL_SHARE = 0.3
_FLOOR_M = 20 * SIDE_M  # Half its side. It follows the camera: an endless plane is slow to draw.
_SHADOW_PX = 512
_LIGHT_M = 1.5  # From the middle of the shadow map.
_TO_CAMERA = np.array([[0, 0, -1], [-1, 0, 0], [0, 1, 0]])  # MuJoCo's looks along its -z.


@cache
def _gl_context() -> Any:
    try:
        return mujoco.GLContext(1, 1)
    except Exception as error:  # Each GL back end has errors of its own.
        raise UserError(f"{NEEDS_GL} ({error})") from None


def _describe(lens: Lens, look: Look, arena: Arena) -> str:
    direct = (1 - look.ambient) / look.to_light[2]
    texture = f'type="2d" builtin="flat" width="{TEXELS}" height="{TEXELS}"'
    material = f'texuniform="true" texrepeat="{2 / SIDE_M} {2 / SIDE_M}" specular="0"'
    return f"""<mujoco>
      <statistic extent="1"/>
      <visual>
        <global offwidth="{lens.columns}" offheight="{lens.rows}"/>
        <quality shadowsize="{_SHADOW_PX}" offsamples="0"
                 numslices="16" numstacks="8" numquads="1"/>
        <headlight ambient="{numbers(*[look.ambient] * 3)}" diffuse="0 0 0" specular="0 0 0"/>
        <map znear="0.01" zfar="{2 * HORIZON_M}" shadowclip="1.5"/>
      </visual>
      <asset>
        <texture name="floor" {texture}/> <material name="floor" texture="floor" {material}/>
        <texture name="wall" {texture}/> <material name="wall" texture="wall" {material}/>
      </asset>
      <worldbody>
        <light type="directional" dir="{numbers(*-look.to_light)}" specular="0 0 0"
               diffuse="{numbers(*[direct] * 3)}"/>
        <camera fovy="{math.degrees(2 * math.atan2(lens.rows / 2, lens.focal_px))}"/>
        <geom type="plane" size="{_FLOOR_M} {_FLOOR_M} {2 * _FLOOR_M}" material="floor"/>
        {wall_geoms(arena, 'material="wall"')}
      </worldbody>
    </mujoco>"""


class MujocoRenderer:
    def __init__(self, lens: Lens, look: Look, arena: Arena, random: np.random.Generator) -> None:
        _gl_context().make_current()
        self._lens, self._look = lens, look
        self._model = model = mujoco.MjModel.from_xml_string(_describe(lens, look, arena))
        wall = np.broadcast_to(look.wall, look.floor.shape)
        if random.random() < _TEXTURED_WALL_SHARE:
            wall = photograph("brick", look.wall).swapaxes(0, 1)
        floor = look.floor[::-1]  # MuJoCo's rows run along -y.
        model.tex_data[:] = np.rint(255 * look.lit(np.array([floor, wall]))).ravel()
        self._data = mujoco.MjData(model)
        mujoco.mj_forward(model, self._data)
        self._context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_50)
        self._scene = mujoco.MjvScene(model, model.ngeom + _MOST_GEOMS)
        self._camera = mujoco.MjvCamera()
        self._camera.type, self._camera.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, 0
        self._scene.flags[mujoco.mjtRndFlag.mjRND_SHADOW] = look.shadow > 0
        self._options, self._area = mujoco.MjvOption(), mujoco.MjrRect(0, 0, *lens[:2])

    def render(self, frame: np.ndarray, objects: Sequence[Handle]) -> np.ndarray:
        data, look, lens, eye_m = self._data, self._look, self._lens, frame[:3, 3]
        data.cam_xpos[0], data.cam_xmat[0] = eye_m, (frame[:3, :3] @ _TO_CAMERA).ravel()
        data.light_xpos[0] = eye_m + frame[:3, 0] * (1, 1, 0) + _LIGHT_M * look.to_light
        data.geom_xpos[0, :2] = (eye_m[:2] / SIDE_M).round() * SIDE_M
        static = mujoco.mjtCatBit.mjCAT_STATIC
        mujoco.mjv_updateScene(
            self._model, data, self._options, None, self._camera, static, self._scene
        )
        heading_rad, (x_m, y_m) = math.atan2(frame[1, 0], frame[0, 0]), eye_m[:2].tolist()
        ahead_x, ahead_y = math.cos(heading_rad), math.sin(heading_rad)
        far = placed((x_m + HORIZON_M * ahead_x, y_m + HORIZON_M * ahead_y, 0), 2, heading_rad)
        self._add("box", (0.1, 50, 50), far[:3, 3].copy(), far[:3, :3], look.lit(look.wall), False)
        for each in objects:
            if (each.x_m - x_m) * ahead_x + (each.y_m - y_m) * ahead_y > -2 * each.size_m:
                self._add_object(each, eye_m)
        image = np.empty((lens.rows, lens.columns, 3), np.uint8)
        _gl_context().make_current()
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._context)
        mujoco.mjr_render(self._area, self._scene, self._context)
        mujoco.mjr_readPixels(image, None, self._area, self._context)
        return image[::-1].copy()

    def _add_object(self, handle: Handle, eye_m: np.ndarray) -> None:
        centre_m, rotation = np.array(handle.centre_m), handle.rotation
        colour = self._look.colour_of(handle)
        if handle.glows and math.dist(centre_m, eye_m) < handle.size_m / 2 + 0.02:
            # OpenGL does not draw a ball from inside.
            away = centre_m - eye_m + 1e-6
            centre_m = eye_m + away * (handle.size_m / 2 + 0.02) / np.linalg.norm(away)
        self._add(*geometry(handle), centre_m, rotation, colour, handle.glows)
        for x_m, y_m, length_m, width_m, is_round, level in handle.patches:
            at_m = centre_m + rotation @ (x_m, y_m, handle.extent_m[2] / 2)
            size_m = (
                (length_m / 2, _PATCH_M, 0) if is_round else (length_m / 2, width_m / 2, _PATCH_M)
            )
            colour = self._look.lit((level,) * 3)
            self._add("cylinder" if is_round else "box", size_m, at_m, rotation, colour, False)

    def _add(
        self,
        primitive: str,
        size_m: Sequence[float],
        centre_m: np.ndarray,
        rotation: np.ndarray,
        colour: np.ndarray,
        glows: bool,
    ) -> None:
        scene, kind = self._scene, getattr(mujoco.mjtGeom, f"mjGEOM_{primitive.upper()}")
        geom, rgba = scene.geoms[scene.ngeom], np.array([*colour, 1], np.float32)
        mujoco.mjv_initGeom(geom, kind, np.array(size_m, float), centre_m, rotation.ravel(), rgba)
        geom.category = mujoco.mjtCatBit.mjCAT_DECOR if glows else mujoco.mjtCatBit.mjCAT_DYNAMIC
        geom.specular, geom.emission = 0, (1 - self._look.ambient) * glows
        scene.ngeom += 1
