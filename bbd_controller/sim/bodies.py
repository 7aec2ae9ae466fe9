"""Chooses the simulated body for a robot."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.core.run_config import TickConfig
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import Twist
from bbd_controller.sim.body import Body
from bbd_controller.sim.differential_drive import DifferentialDrive
from bbd_controller.sim.nao import SimulatedNao
from bbd_controller.sim.settings import Conditions


class NaoBody(Body):
    def __init__(self, config: TickConfig, conditions: Conditions, seed: int) -> None:
        super().__init__()
        lag_s = uniform(seed, "servos", conditions.servo_lag_s).item()
        self.model = SimulatedNao(servo_lag_s=lag_s)
        self._dt_s, self.odometry = config.dt_s, self.model.odometry

    def sense(self) -> dict[str, Any]:
        return self.model.readings()

    def aim(self, targets: Mapping[str, float]) -> None:
        super().aim(targets)
        self.model.aim(targets)

    def drive(self, command: Twist) -> None:
        self.model.walk(command)
        self.model.advance(self._dt_s)
        self.odometry = self.model.odometry

    def camera_frame(self, forward_m: float, height_m: float) -> np.ndarray:
        """Its camera is in its head."""
        return self.model.camera_frame()


_BODIES = {"none": DifferentialDrive, "nao": NaoBody}  # By `joints.model`.


def make_body(config: TickConfig, conditions: Conditions, seed: int) -> Any:
    """Return the Body of the config's robot. A task's `needs` decide what it may ask of it."""
    return _BODIES[config.joints.model](config, conditions, seed)
