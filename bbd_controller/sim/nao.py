"""A simulated NAO: servos with lag, delayed walking, a camera and sonars."""

import math
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from bbd_controller.core import nao
from bbd_controller.core.joint_model import bounded
from bbd_controller.core.kinematics import placed
from bbd_controller.core.signals import JOINTS_TOPIC, ODOMETRY_TOPIC, STILL, Mark, Odometry, Twist
from bbd_controller.sim import nao_camera
from bbd_controller.sim.arm import Servos
from bbd_controller.sim.settings import SERVO_LAG_S

_SONAR_YAWS_RAD = 0.349, -0.349
_SONAR_FORWARD_M = 0.05
_SONAR_RAYS = 7
_FASTEST = nao.WALK_MPS, nao.WALK_RADPS, nao.WALK_MPS
_SLOWEST = tuple(-speed for speed in _FASTEST)


@lru_cache(4)  # The robot mostly stands.
def _torso(x_m: float, y_m: float, heading_rad: float) -> np.ndarray:
    return placed((x_m, y_m, nao.TORSO_HEIGHT_M), 2, heading_rad)


@lru_cache(4)  # The head is mostly still.
def _on_head(camera: str, yaw_rad: float, pitch_rad: float) -> np.ndarray:
    return nao.link_frame(f"{camera}_camera", {nao.HEAD_YAW: yaw_rad, nao.HEAD_PITCH: pitch_rad})


@lru_cache(4)
def _in_world(camera: str, *pose_and_head: float) -> np.ndarray:
    return np.asarray(_torso(*pose_and_head[:3]) @ _on_head(camera, *pose_and_head[3:]))


def hand_path_m(hand: str, readings: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """Return where a hand was in the world at each of a SimulatedNao's `readings`."""
    torsos = np.array([_torso(*each[ODOMETRY_TOPIC][:3]) for each in readings])
    frames = nao.MODEL.kinematics.path(hand, [each[JOINTS_TOPIC] for each in readings], "torso")
    return np.asarray(torsos @ frames)[:, :3, 3]


class SimulatedNao:
    def __init__(
        self,
        pose: tuple[float, float, float] = (0.0, 0.0, 0.0),
        angles_rad: Mapping[str, float] = nao.STANDING,
        servo_lag_s: float = SERVO_LAG_S,
    ) -> None:
        """`pose` is x, y and the heading."""
        self.odometry = Odometry(*pose, STILL)
        self.servos = Servos(nao.MODEL, {**nao.STANDING, **angles_rad}, servo_lag_s)
        self.angles_rad = self.servos.positions
        self.aim, self.place = self.servos.aim, self.servos.place
        self._walks: deque[tuple[float, Twist]] = deque()
        self.time_s = 0.0

    def walk(self, twist: Twist, delay_s: float = nao.WALK_DELAY_S) -> None:
        """The gait clips each speed by itself. A command drops any that would act after it."""
        clipped = Twist(*map(bounded, twist, _SLOWEST, _FASTEST)) if any(twist) else twist
        while self._walks and self._walks[-1][0] > self.time_s + delay_s:
            self._walks.pop()
        self._walks.append((self.time_s + delay_s, clipped))

    def advance(self, dt_s: float) -> None:
        self.servos.advance(dt_s)
        twist = self.odometry.twist
        while self._walks and self._walks[0][0] < self.time_s + dt_s / 2:
            _, twist = self._walks.popleft()
        steps = twist.angular_radps * dt_s, twist.linear_mps * dt_s, twist.sideways_mps * dt_s
        x_m, y_m, heading_rad, _ = self.odometry.moved(*steps)
        self.odometry = Odometry(x_m, y_m, heading_rad, twist)
        self.time_s += dt_s

    def readings(self) -> dict[str, Any]:
        """Return the joint states and the odometry, by topic."""
        return {JOINTS_TOPIC: dict(self.angles_rad), ODOMETRY_TOPIC: self.odometry}

    def hand_m(self, hand: str) -> np.ndarray:
        """Return where LHand or RHand is in the world."""
        return np.asarray(hand_path_m(hand, [self.readings()])[0])

    def camera_frame(self, camera: str = "top") -> np.ndarray:
        """Return a camera's 4 x 4 pose in the world. It looks along its x."""
        head_rad = self.angles_rad[nao.HEAD_YAW], self.angles_rad[nao.HEAD_PITCH]
        return _in_world(camera, *self.odometry[:3], *head_rad).copy()

    def see(
        self, balls: Iterable[Mark], size: tuple[int, int] = (320, 240), camera: str = "top"
    ) -> np.ndarray:
        return nao_camera.render(self.camera_frame(camera), balls, size)

    def sonars_m(self, walls_m: Sequence[tuple[float, float]]) -> tuple[float, float]:
        """Return the left and right ranges to a polyline of walls; inf is no echo."""
        if len(walls_m) < 2:
            return math.inf, math.inf
        x_m, y_m, heading_rad, _ = self.odometry
        here = complex(x_m, y_m) + _SONAR_FORWARD_M * np.exp(1j * heading_rad)
        corners = np.array([complex(*corner) for corner in walls_m]) - here
        fan_rad = np.linspace(-0.5, 0.5, _SONAR_RAYS) * nao.SONAR_CONE_RAD
        rays = np.exp(1j * (heading_rad + np.add.outer(_SONAR_YAWS_RAD, fan_rad)))
        seen = corners / rays[..., None]  # Each ray is now the positive real axis.
        start, end = seen[..., :-1], seen[..., 1:]
        with np.errstate(divide="ignore", invalid="ignore"):
            share = start.imag / (start.imag - end.imag)
            range_m = start.real + share * (end.real - start.real)
        hits = (share >= 0) & (share <= 1) & (range_m > 0) & (range_m <= nao.SONAR_RANGE_M[1])
        left_m, right_m = np.where(hits, range_m, np.inf).min(axis=(1, 2)).tolist()
        return left_m, right_m
