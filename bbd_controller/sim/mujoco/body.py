"""A wheeled body with MuJoCo's contact physics and ray casting."""

import cmath
import math
from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from bbd_controller.core.run_config import TickConfig
from bbd_controller.core.scene import Handle
from bbd_controller.core.signals import SCAN_TOPIC, Twist
from bbd_controller.kernels.population import Layout
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.lidar import HEIGHT_M
from bbd_controller.sim.mujoco.arm import MujocoArm
from bbd_controller.sim.mujoco.model import ROBOT_GROUP, build_model, wheel_matrix
from bbd_controller.sim.settings import Conditions

_LONGEST_STEP_S = 0.01
_AT_REST_MPS, _PUSHED_M = 1e-3, 2e-4
_SEEN_GROUPS = (np.arange(mujoco.mjNGROUP) != ROBOT_GROUP).astype(np.uint8)


def _yaw_rad(quaternion: np.ndarray) -> float:
    w, x, y, z = quaternion.tolist()
    return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))


class MujocoDrive(DifferentialDrive):
    """The kinematic equations give the motors' targets, with the task's wheel lag and gain.

    The physics then overwrites the pose and the speeds in `state`, where tasks read them.
    """

    physics = "mujoco"
    arm_type = MujocoArm

    def __init__(
        self, config: TickConfig, conditions: Conditions, seed: int, shared: Layout | None = None
    ) -> None:
        super().__init__(config, conditions, seed, shared)
        view, self._arena, self._seed = self.state.view, conditions.arena, seed
        self._place = [view(f"body.{name}") for name in ("x_m", "y_m", "heading_turn")]
        self._speeds = [view(f"body.{name}_mps") for name in ("left", "right", "sideways")]
        self._to_wheels = wheel_matrix(config.body)
        self._from_wheels = np.linalg.pinv(self._to_wheels)
        self._wall_contact = view("room.touching"), view("room.touched")
        self._steps = math.ceil(config.dt_s / _LONGEST_STEP_S - 1e-9)
        self._targets_mps = [0.0] * 3
        self._written = [math.nan] * 3
        self._objects: list[Handle] = []  # Where the task believes that they are.
        self._scan = lambda: None  # MuJoCo casts the rays.
        angles_rad = self._empty_scan.step_rad * np.arange(config.lidar.rays)
        self._rays = np.exp(1j * config.lidar.mount.bearing_rad(angles_rad))
        self._data: Any = None
        self._build([])

    def _build(self, objects: Sequence[Handle]) -> None:
        config, before = self._config, self._data
        step_s = config.dt_s / self._steps
        self._model = model = build_model(config.body, self._arena, objects, self._seed, step_s)
        self._data = data = mujoco.MjData(model)
        self._wheel_speeds = model.jnt_dofadr[model.actuator_trnid[:, 0]]  # Of qvel.
        if before:  # The robot comes first. Its free joint has one more position than speeds.
            speeds = model.tree_dofnum[0]
            data.qpos[: speeds + 1] = before.qpos[: speeds + 1]
            data.qvel[:speeds] = before.qvel[:speeds]
        self._bodies = [model.body(f"object {number}") for number in range(len(objects))]
        self._chassis, self._floor = model.geom("chassis").id, model.geom("floor").id
        self._is_wall = model.geom_bodyid == 0
        self._is_fixed = model.body_mocapid[model.geom_bodyid] >= 0
        self._objects = [each._replace(x_m=math.nan) for each in objects]

    def arrange(self, objects: Sequence[Handle]) -> None:
        """Follow whatever the task or the user has moved, the robot included."""
        solids = [each for each in objects if each.contact != "none"]
        if list(map(_form, solids)) != list(map(_form, self._objects)):
            self._build(solids)
        data = self._data
        for body, now, before in zip(self._bodies, solids, self._objects, strict=True):
            if now.centre_m != before.centre_m:
                quaternion = np.empty(4)
                mujoco.mju_mat2Quat(quaternion, now.rotation.ravel())
                if now.contact == "fixed":
                    data.mocap_pos[body.mocapid] = now.centre_m
                    data.mocap_quat[body.mocapid] = quaternion
                else:
                    joint = data.joint(body.jntadr.item())
                    joint.qpos[:], joint.qvel[:] = (*now.centre_m, *quaternion), 0
        self._objects = solids
        x_m, y_m, heading_turn = place = [each.item() for each in self._place]
        if place != self._written:
            half_rad, self._written = math.pi * heading_turn, place
            data.qpos[:7] = x_m, y_m, 0, math.cos(half_rad), 0, 0, math.sin(half_rad)

    def drive(self, command: Twist) -> None:
        data, wheel_m = self._data, self._config.body.wheel_radius_m
        touching, touched = self._wall_contact
        had_touched = touched.item()
        for field, target_mps in zip(self._speeds, self._targets_mps, strict=True):
            field[0] = target_mps
        super().drive(command)
        self._targets_mps = [field.item() for field in self._speeds]
        data.ctrl[:] = self._to_wheels @ self._targets_mps / wheel_m
        mujoco.mj_step(self._model, data, self._steps)
        pose = *data.qpos[:2].tolist(), _yaw_rad(data.qpos[3:7]) / math.tau
        for field, value in zip(self._place, pose, strict=True):
            field[0] = value
        self._written = [each.item() for each in self._place]
        speeds_mps = self._from_wheels @ (data.qvel[self._wheel_speeds] * wheel_m)
        for field, speed_mps in zip(self._speeds, speeds_mps.tolist(), strict=True):
            field[0] = speed_mps if abs(speed_mps) > _AT_REST_MPS else 0
        pairs = [pair for pair in data.contact.geom.tolist() if self._chassis in pair]
        others = [sum(pair) - self._chassis for pair in pairs if self._floor not in pair]
        self._touching_segment[0] = any(self._is_fixed[other] for other in others)
        touching[0] = any(self._is_wall[other] for other in others)
        touched[0] = had_touched or touching.item()
        self.locate()

    def pushed(self, objects: Sequence[Handle]) -> list[Handle]:
        moved, qpos = [], self._data.qpos
        for number, (body, before) in enumerate(zip(self._bodies, self._objects, strict=True)):
            if before.contact == "loose":
                at = self._model.jnt_qposadr[body.jntadr[0]]
                x_m, y_m = qpos[at : at + 2].tolist()
                if math.hypot(x_m - before.x_m, y_m - before.y_m) > _PUSHED_M:
                    yaw_rad = _yaw_rad(qpos[at + 3 : at + 7])
                    self._objects[number] = before._replace(x_m=x_m, y_m=y_m, yaw_rad=yaw_rad)
                    moved.append(self._objects[number])
        return moved

    def sense(self) -> dict[str, Any]:
        readings, scan = super().sense(), self._empty_scan
        if SCAN_TOPIC in readings:
            ranges_m = self.cast_rays()
            ranges_m[ranges_m > scan.max_m] = math.inf
            ranges_m[ranges_m < scan.min_m] = -math.inf
            readings[SCAN_TOPIC] = scan._replace(ranges_m=ranges_m.astype(np.float32))
        return readings

    def cast_rays(self) -> np.ndarray:
        """Return how far each ray of a level lidar goes, whatever its limits."""
        lidar, facing = self._config.lidar, cmath.rect(1, self.odometry.heading_rad)
        from_m, rays = self.place_m + complex(lidar.forward_m, lidar.left_m) * facing, self._rays
        ways = np.zeros((len(rays), 3))
        ways[:, :2] = (rays * facing).view(float).reshape(-1, 2)
        ranges_m, geoms = np.empty(len(rays)), np.empty(len(rays), np.int32)
        mujoco.mj_kinematics(self._model, self._data)
        start_m = np.array([from_m.real, from_m.imag, HEIGHT_M])
        seen = _SEEN_GROUPS, True, -1  # With static geoms, and no body left out.
        found = geoms, ranges_m, None, len(rays), mujoco.mjMAXVAL
        mujoco.mj_multiRay(self._model, self._data, start_m, ways.ravel(), *seen, *found)
        return np.where(ranges_m < 0, math.inf, ranges_m)


def _form(handle: Handle) -> tuple[Any, ...]:
    return handle.name, handle.shape, handle.extent_m, handle.contact
