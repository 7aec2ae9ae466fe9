"""Chooses the simulated body for a robot."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.core.joint_model import Positions
from bbd_controller.core.run_config import RunConfig, TickConfig
from bbd_controller.core.signals import Twist
from bbd_controller.sim.arm import Arm, servo_lag_s
from bbd_controller.sim.body import Body
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.nao import SimulatedNao
from bbd_controller.sim.settings import Conditions


class NaoBody(Body):
    def __init__(self, config: TickConfig, conditions: Conditions, seed: int) -> None:
        super().__init__()
        self.model = SimulatedNao(servo_lag_s=servo_lag_s(conditions, seed))
        self._dt_s, self.odometry, self.servos = config.dt_s, self.model.odometry, self.model.servos

    def sense(self) -> dict[str, Any]:
        return self.model.readings()

    def aim(self, targets: Mapping[str, float]) -> None:
        super().aim(targets)
        self.model.aim(targets)

    def place(self, positions: Positions) -> None:
        """Set joints' positions directly, as a person moving the limbs would."""
        self.model.place(positions)

    def drive(self, command: Twist) -> None:
        self.model.walk(command)
        self.model.advance(self._dt_s)
        self.odometry = self.model.odometry

    def camera_frame(self, forward_m: float, height_m: float, down_rad: float = 0.0) -> np.ndarray:
        """Its camera is in its head."""
        return self.model.camera_frame()


def with_physics(body_type: type[Body], config: RunConfig) -> Any:
    """Return the class that simulates such a body with the config's physics, if there is one."""
    if body_type is DifferentialDrive and config.physics == "mujoco" and "wheels" in config.offers:
        from bbd_controller.sim.mujoco.body import MujocoDrive

        return MujocoDrive
    if body_type is Arm and config.physics == "mujoco":
        from bbd_controller.sim.mujoco.arm import MujocoArm

        return MujocoArm
    return body_type


def make_body(config: RunConfig, conditions: Conditions, seed: int) -> Any:
    """Return the Body of the config's robot. A task's `needs` decide what it may ask of it."""
    body_type = NaoBody if config.walks else DifferentialDrive if config.has_base else Arm
    return with_physics(body_type, config)(config, conditions, seed)
