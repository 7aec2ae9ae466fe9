"""An arm with MuJoCo's dynamics: inertia, gravity and servos of limited torque."""

import math
from typing import Any

import mujoco
import numpy as np

from bbd_controller.core.joint_model import Positions
from bbd_controller.core.run_config import TickConfig
from bbd_controller.core.signals import JOINTS_TOPIC, Twist
from bbd_controller.sim.arm import Arm
from bbd_controller.sim.mujoco.arm_model import DAMPING_S, LONGEST_STEP_S, build_arm
from bbd_controller.sim.settings import Conditions


class MujocoArm(Arm):
    """The kinematic arm, with the task's lag, gives the trajectory that the servos track."""

    physics = "mujoco"

    def __init__(self, config: TickConfig, conditions: Conditions, seed: int) -> None:
        super().__init__(config, conditions, seed)
        steps = math.ceil(config.dt_s / LONGEST_STEP_S - 1e-9)
        self._names = [*config.joint_model.joints]
        self._arm = build_arm(config.joint_model, config.dt_s / steps)
        self.data = mujoco.MjData(self._arm.mujoco)
        # A target that leads by DAMPING_S cancels the damping at the trajectory's speed.
        self._shares = np.arange(steps)[:, None] / steps + DAMPING_S / config.dt_s
        self.place(config.joint_model.rest)

    def _trajectory(self) -> np.ndarray:
        return np.array([self.servos.positions[name] for name in self._names])

    def sense(self) -> dict[str, Any]:
        measured = zip(self._names, self.data.qpos[self._arm.leaders].tolist(), strict=True)
        return super().sense() | {JOINTS_TOPIC: dict(measured)}

    def place(self, positions: Positions) -> None:
        super().place(positions)
        arm, data = self._arm, self.data
        is_placed = np.array([name in positions for name in self._names], bool)
        leaders = np.where(is_placed, self._trajectory(), data.qpos[arm.leaders])
        data.qpos[:] = arm.coupling @ leaders + arm.offsets
        data.qvel[:] = arm.coupling @ np.where(is_placed, 0, data.qvel[arm.leaders])

    def drive(self, command: Twist) -> None:
        before = self._trajectory()
        super().drive(command)
        for targets in before + self._shares * (self._trajectory() - before):
            self.data.ctrl = targets
            mujoco.mj_step(self._arm.mujoco, self.data)
