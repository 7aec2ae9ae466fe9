"""An arm on a fixed base, simulated from its URDF: servos with lag, and no forces."""

import math
from collections.abc import Mapping
from typing import Any

from bbd_controller.core.joint_model import JointModel, Positions, bounded
from bbd_controller.core.run_config import TickConfig
from bbd_controller.core.seeds import uniform
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, STILL, Odometry, Twist
from bbd_controller.kernels.compiler import equation
from bbd_controller.sim.body import Body
from bbd_controller.sim.settings import Conditions


@equation
def servo_step(position: float, target: float, share: float, reach: float) -> float:
    return position + bounded(share * (target - position), -reach, reach)


class Servos:
    """Each joint closes on its target with one time constant, up to its top speed."""

    def __init__(self, model: JointModel, positions: Positions, lag_s: float) -> None:
        self.joints, self._lag_s = model.joints, lag_s
        self.positions = dict(positions)
        self._targets: dict[str, tuple[float, float]] = {}  # A position and a top speed.

    def aim(self, targets: Positions, speed_share: float = 1.0) -> None:
        for name, target in targets.items():
            if joint := self.joints.get(name):
                self._targets[name] = joint.within(target), speed_share * joint.velocity

    def place(self, positions: Positions) -> None:
        """Set positions directly, as a person moving the arm would, and drop their targets."""
        for name, position in positions.items():
            self.positions[name] = self.joints[name].within(position)
            self._targets.pop(name, None)

    def share(self, dt_s: float) -> float:
        """Return how much of the way to its target a joint goes in that time."""
        return -math.expm1(-dt_s / self._lag_s) if self._lag_s else 1.0

    def advance(self, dt_s: float) -> None:
        share, positions = self.share(dt_s), self.positions
        for name, (target, top_speed) in self._targets.items():
            positions[name] = servo_step(positions[name], target, share, top_speed * dt_s)


def servo_lag_s(conditions: Conditions, seed: int) -> float:
    return float(uniform(seed, "servos", conditions.servo_lag_s).item())


class Arm(Body):
    def __init__(self, config: TickConfig, conditions: Conditions, seed: int) -> None:
        super().__init__()
        self.odometry, self._dt_s = Odometry(0.0, 0.0, 0.0, STILL), config.dt_s
        model = config.joint_model
        self.servos = Servos(model, model.rest, servo_lag_s(conditions, seed))

    def sense(self) -> dict[str, Any]:
        return {JOINTS_TOPIC: dict(self.servos.positions), ODOMETRY_TOPIC: self.odometry}

    def aim(self, targets: Mapping[str, float]) -> None:
        super().aim(targets)
        self.servos.aim(targets)

    def place(self, positions: Positions) -> None:
        """Set joints' positions directly, as a person moving the arm would."""
        self.servos.place(positions)

    def drive(self, command: Twist) -> None:
        self.servos.advance(self._dt_s)
