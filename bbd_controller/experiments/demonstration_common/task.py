"""The base tasks of the experiments on demonstrations: any robot's joints, and a NAO's ball."""

import colorsys
from collections.abc import Mapping
from typing import Any

import numpy as np

from bbd_controller.adapters.ball import BALL_SIGNALS, find_ball
from bbd_controller.core import nao
from bbd_controller.core.scene import Handle
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, Mark, Readings, Twist
from bbd_controller.experiments.demonstration_common.config import DemonstrationConfig
from bbd_controller.runtime.task import Task
from bbd_controller.sim.bodies import make_body
from bbd_controller.sim.settings import Conditions

ARM = nao.RIGHT_ARM[:4]  # What the simulated tutor moves.
BALL_M = 0.04
_PICTURE = 160, 120
_ENCODER_RAD = 0.003  # The deviation of a measured angle: about two counts.


def signals_of(config: DemonstrationConfig, readings: Readings) -> list[float]:
    """Return a tick's signals, with NaN for any that is missing."""
    known = dict(readings.get(JOINTS_TOPIC, {}))
    if config.vision.used and IMAGE_TOPIC in readings:
        place = find_ball(readings[IMAGE_TOPIC], config.vision.hue_deg)
        known |= zip(BALL_SIGNALS, place, strict=True)
    return [known.get(name, np.nan) for name in config.signals]


class JointsTask(Task):
    needs, moves_joints = frozenset({"arms"}), True

    def __init__(self, config: DemonstrationConfig, seed: int) -> None:
        conditions = Conditions(servo_lag_s=config.servo_lag_s)
        super().__init__(config, make_body(config, conditions, seed))
        self.random, self.tick = np.random.default_rng(seed), 0
        joints = config.joint_model.joints
        self._noises = {name: _ENCODER_RAD * joints[name].per_rad for name in config.taught_joints}

    def sense(self) -> dict[str, Any]:
        readings = super().sense()
        errors = self.random.normal(size=len(self._noises)).tolist()
        for (name, noise), error in zip(self._noises.items(), errors, strict=True):
            readings[JOINTS_TOPIC][name] += noise * error
        return readings

    def advance(self, command: Twist, halted: bool) -> bool:
        self.tick += 1
        return super().advance(command, halted)


class ArmTask(JointsTask):
    """A NAO's. `ball_m` is None if there is no ball."""

    def __init__(
        self, config: DemonstrationConfig, seed: int, angles_rad: Mapping[str, float]
    ) -> None:
        super().__init__(config, seed)
        self.robot = self.body.model
        self.robot.angles_rad |= angles_rad
        self.ball_m: np.ndarray | None = None
        self._colour = colorsys.hsv_to_rgb(config.vision.hue_deg / 360, 0.9, 0.9)

    def _balls(self) -> list[Mark]:
        if self.ball_m is None:
            return []
        x_m, y_m, z_m = self.ball_m.tolist()
        return [Mark(x_m, y_m, BALL_M, self._colour, z_m)]

    def handles(self) -> list[Handle]:
        return [Handle("ball", *ball) for ball in self._balls()]

    def move(self, name: str, x_m: float, y_m: float, z_m: float) -> None:
        self.ball_m = np.clip([x_m, y_m, z_m], (-5, -5, BALL_M / 2), 5)

    def sense(self) -> dict[str, Any]:
        readings = super().sense()
        if self.config.vision.used:
            readings[IMAGE_TOPIC] = self.robot.see(self._balls(), _PICTURE)
        return readings


def arm(angles_rad: np.ndarray) -> dict[str, float]:
    return dict(zip(ARM, angles_rad.tolist(), strict=True))


def demonstrate(
    config: DemonstrationConfig, task: ArmTask, trajectory_rad: np.ndarray
) -> np.ndarray:
    """Return the signals that are sensed while the arm is moved through (ticks, 4) angles."""
    rows = []
    task.robot.place(arm(trajectory_rad[0]))
    for ahead_rad in [*trajectory_rad[1:], trajectory_rad[-1]]:
        rows.append(signals_of(config, task.sense()))
        task.robot.place(arm(ahead_rad))
        task.advance(Twist(0, 0), False)
    return np.array(rows, np.float32)
