"""The state shared by the fake NAO's services. Hold `lock` to access it."""

import math
import threading
import time
from collections import deque
from typing import Any

from bbd_controller.core import nao
from bbd_controller.core.signals import STILL, Mark
from bbd_controller.drivers.nao import memory_keys as keys
from bbd_controller.sim.nao import SimulatedNao

CROUCHING = nao.STANDING | {"LShoulderRoll": 0.15, "RShoulderRoll": -0.15, "HeadPitch": 0.1}
BALL = Mark(0.6, 0.0, 0.08, (1.0, 0.1, 0.1), 0.45)
HALT_S = 0.6  # The double-support time at the end of a walk.
_WALKING_STIFFNESS = 0.6
_NO_ECHO_M = 5.0
_SONAR_S = 0.1
_CALLS_KEPT = 20_000


class NaoState:
    def __init__(self, room_m: tuple[float, float], gesture_s: float) -> None:
        """`gesture_s` is how long it takes to wake, to take a posture, and to rest."""
        self.lock = threading.RLock()
        self.nao, self.gesture_s = SimulatedNao(angles_rad=CROUCHING), gesture_s
        self.stiffness = dict.fromkeys(keys.MOTORS, 0.0)
        self.life, self.posture, self.charge = "solitary", "Crouch", 0.9
        self.balls = [BALL]
        self.sonar_clients: set[str] = set()
        x_m, y_m = room_m[0] / 2, room_m[1] / 2
        self.walls_m = [(x_m, y_m), (-x_m, y_m), (-x_m, -y_m), (x_m, -y_m), (x_m, y_m)]
        self.calls: deque[tuple[float, str, list[Any]]] = deque(maxlen=_CALLS_KEPT)
        self.events: dict[str, Any] = {}
        self.raised_us: dict[str, int] = {}
        switches = *keys.SONARS, *keys.BUMPERS, *keys.HEAD_PADS, *keys.TILTS, *keys.GYROSCOPE
        self.memory: dict[str, Any] = {
            **dict.fromkeys(switches, 0.0),
            **dict(zip(keys.ACCELEROMETER, (0.0, 0.0, -9.81), strict=True)),
            **dict.fromkeys(keys.TEMPERATURES, 35.0),
            **dict.fromkeys(keys.HEAT_STATUSES, 0),
            keys.BATTERY_CURRENT: -1.0,
        }
        self._sonar_s = 0.0

    @property
    def is_awake(self) -> bool:
        return min(self.stiffness[motor] for motor in keys.LEGS) > _WALKING_STIFFNESS

    def stiffen(self, values: dict[str, float]) -> None:
        self.stiffness.update(values)
        slack = [name for name in nao.JOINTS if not self.stiffness[name]]
        self.nao.place({name: self.nao.angles_rad[name] for name in slack})
        if not self.is_awake:
            self.nao.walk(STILL, delay_s=0)

    def aim(self, angles_rad: dict[str, float], speed_share: float) -> None:
        stiff = {n: a for n, a in angles_rad.items() if n in nao.JOINTS and self.stiffness[n]}
        self.nao.aim(stiff, speed_share)

    def raise_event(self, name: str, value: float = True) -> None:
        self.memory[name], self.raised_us[name] = value, time.time_ns() // 1000
        if name in self.events:
            self.events[name].signal(value)

    def advance(self, dt_s: float) -> None:
        if self.life != "disabled":  # Autonomous Life moves the head regardless of commands.
            self.aim({nao.HEAD_YAW: math.sin(self.nao.time_s)}, 0.2)
        self.nao.advance(dt_s)
        self.memory[keys.GYROSCOPE[2]] = self.nao.odometry.twist.angular_radps
        if self.sonar_clients and self.nao.time_s >= self._sonar_s:
            self._sonar_s = self.nao.time_s + _SONAR_S
            for key, range_m in zip(keys.SONARS, self.nao.sonars_m(self.walls_m), strict=True):
                self.memory[key] = min(max(range_m, nao.SONAR_RANGE_M[0]), _NO_ECHO_M)
