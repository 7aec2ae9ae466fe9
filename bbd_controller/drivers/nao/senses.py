"""What the robot measures, but for pictures and sound."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from bbd_controller.core import nao
from bbd_controller.core.signals import Odometry, Twist
from bbd_controller.drivers.nao import keys
from bbd_controller.drivers.nao.link import Link, Refused

_JOINTS = list(nao.JOINTS)
_GROUPS = keys.SONARS, keys.BUMPERS, keys.HEAD_PADS, keys.TILTS, keys.GYROSCOPE, keys.ACCELEROMETER
_QUICK_KEYS = [*(key for group in _GROUPS for key in group), keys.WATCHDOG_CLOCK]
_SLOW_KEYS = [*keys.TEMPERATURES, *keys.HEAT_STATUSES, keys.BATTERY_CURRENT]
_SONAR_CLIENT = "bbd"


class Surroundings(NamedTuple):
    odometry: Odometry
    sonars_m: tuple[float, ...]  # Left and right, or none; +inf is no echo, and NaN a fault.
    bumpers: tuple[bool, bool]  # The left foot and the right.
    head_pads: tuple[bool, ...]  # Front, middle and rear.
    tilt_rad: list[float]  # The torso's roll and pitch.
    turning_radps: list[float]
    acceleration_mps2: list[float]
    watchdog_clock: int


class Health(NamedTuple):
    temperatures_c: dict[str, float]
    hot: tuple[str, ...]  # Motors whose stiffness the robot has begun to cut.
    charge: float  # From 0 to 1, or NaN.
    current_a: float
    is_awake: bool


def _numbers(values: Sequence[Any]) -> list[float]:
    return [float(value) if isinstance(value, int | float) else math.nan for value in values]


def _sonar_m(value: float) -> float:
    """An echo from beyond the trusted range counts as none."""
    return math.nan if not value > 0 else value if value <= nao.SONAR_RANGE_M[1] else math.inf


def read_tilt_rad(link: Link) -> list[float]:
    return _numbers(link.call("ALMemory.getListData", keys.TILTS))


class Senses:
    def __init__(self, link: Link, client: str = _SONAR_CLIENT) -> None:
        self._link, self._client = link, client
        self.has_sonar = link.has("ALSonar.subscribe")
        if self.has_sonar:
            link.attempt("ALSonar.unsubscribe", client)  # A killed driver's.
            link.call("ALSonar.subscribe", client)
        if link.attempt("ALMemory.getData", keys.WATCHDOG_CLOCK) is None:  # It has never run.
            link.call("ALMemory.insertData", keys.WATCHDOG_CLOCK, 0)
        self._velocity = [call for call in [("ALMotion.getRobotVelocity",)] if link.has(*call)]

    def angles(self) -> dict[str, float]:
        return dict(zip(_JOINTS, self._link.call("ALMotion.getAngles", _JOINTS, True), strict=True))

    def all(self) -> tuple[dict[str, float], Surroundings]:
        angles, values, (x_m, y_m, heading_rad), *velocity = self._link.call_all(
            ("ALMotion.getAngles", _JOINTS, True),
            ("ALMemory.getListData", _QUICK_KEYS),
            ("ALMotion.getRobotPosition", True),
            *self._velocity,
        )
        forward_mps, _, turn_radps = velocity[0] if velocity else [math.nan] * 3
        numbers = iter(_numbers(values))
        sonars, feet, pads, tilt, turning, acceleration = (
            [next(numbers) for _ in group] for group in _GROUPS
        )
        return dict(zip(_JOINTS, angles, strict=True)), Surroundings(
            Odometry(x_m, y_m, heading_rad, Twist(forward_mps, turn_radps)),
            tuple(map(_sonar_m, sonars)) if self.has_sonar else (),
            (feet[0] > 0.5 or feet[1] > 0.5, feet[2] > 0.5 or feet[3] > 0.5),
            tuple(pad > 0.5 for pad in pads),
            tilt,
            turning,
            acceleration,
            values[-1],
        )

    def health(self) -> Health:
        link, count = self._link, len(keys.MOTORS)
        values, is_awake = link.call_all(
            ("ALMemory.getListData", _SLOW_KEYS), ("ALMotion.robotIsWakeUp",)
        )
        numbers = _numbers(values)
        percent = math.nan
        with suppress(Refused):
            percent = link.call("ALBattery.getBatteryCharge")
        statuses = zip(keys.MOTORS, numbers[count:], strict=False)
        return Health(
            dict(zip(keys.MOTORS, numbers, strict=False)),
            tuple(motor for motor, status in statuses if status >= 1),
            percent / 100,
            numbers[-1],
            is_awake,
        )

    def close(self) -> None:
        self._link.attempt("ALSonar.unsubscribe", self._client)
