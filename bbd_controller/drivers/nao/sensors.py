"""Reads the NAO's joints, odometry, sonars, switches, IMU and health."""

import math
import time
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any, NamedTuple

from bbd_controller.core import nao
from bbd_controller.core.signals import Odometry, Twist
from bbd_controller.drivers.nao import memory_keys as keys
from bbd_controller.drivers.nao.events import Events, events_to_poll
from bbd_controller.drivers.nao.link import Link, Refused
from bbd_controller.drivers.nao.watchdog import Status

_JOINTS = list(nao.JOINTS)
_GROUPS = keys.SONARS, keys.BUMPERS, keys.HEAD_PADS, keys.TILTS, keys.GYROSCOPE, keys.ACCELEROMETER
_FAST_KEYS = [*(key for group in _GROUPS for key in group), keys.WATCHDOG_STATUS]
_SLOW_KEYS = [*keys.TEMPERATURES, *keys.HEAT_STATUSES, keys.BATTERY_CURRENT]
_CRITICAL_KEYS = {*keys.BUMPERS, *keys.HEAD_PADS, *keys.TILTS, *keys.HEAT_STATUSES}


class Surroundings(NamedTuple):
    odometry: Odometry
    sonars_m: tuple[float, ...]  # Left and right, or none; +inf is no echo, and NaN a fault.
    bumpers: tuple[bool, ...]  # The left foot and the right.
    head_pads: tuple[bool, ...]  # Front, middle and rear.
    tilt_rad: list[float]  # The torso's roll and pitch.
    turning_radps: list[float]
    acceleration_mps2: list[float]
    has_fallen: bool  # The robot has just raised a fall event.
    watchdog: Status
    unreadable: tuple[str, ...]  # Joints and safety-critical keys that gave no number.


class Health(NamedTuple):
    temperatures_c: dict[str, float]
    hot: tuple[str, ...]  # Motors whose stiffness the robot has begun to cut.
    charge: float  # From 0 to 1, or NaN.
    current_a: float
    is_awake: bool
    unreadable: tuple[str, ...]


def _numbers(values: Sequence[Any]) -> list[float]:
    return [float(value) if isinstance(value, int | float) else math.nan for value in values]


def _unreadable(readings: Mapping[str, float], critical: Collection[str]) -> tuple[str, ...]:
    return tuple(n for n, value in readings.items() if n in critical and not math.isfinite(value))


def _sonar_m(value: float) -> float:
    """Return the range: NaN if it is invalid, and +inf beyond the sonar's reliable range."""
    return math.nan if not value > 0 else value if value <= nao.SONAR_RANGE_M[1] else math.inf


def read_tilt_rad(link: Link) -> list[float]:
    return _numbers(link.call("ALMemory.getListData", keys.TILTS))


class SensorReader:
    def __init__(self, link: Link, client: str = "bbd") -> None:
        self._link, self._client = link, client
        self.has_sonar = link.has("ALSonar.subscribe")
        if self.has_sonar:
            link.attempt("ALSonar.unsubscribe", client)  # A killed driver may have left it on.
            link.call("ALSonar.subscribe", client)
        if link.attempt("ALMemory.getData", keys.WATCHDOG_STATUS) is None:  # It has never run.
            link.call("ALMemory.insertData", keys.WATCHDOG_STATUS, list(Status()))
        self._events = Events()
        self._to_poll = events_to_poll() if link.has("ALMemory.getTimestamp") else repeat(())
        self._velocity = [call for call in [("ALMotion.getRobotVelocity",)] if link.has(*call)]

    def angles(self) -> dict[str, float]:
        return dict(zip(_JOINTS, self._link.call("ALMotion.getAngles", _JOINTS, True), strict=True))

    def all(self) -> tuple[dict[str, float], Surroundings]:
        polled = next(self._to_poll)
        measured, values, (x_m, y_m, heading_rad), *others = self._link.call_all(
            ("ALMotion.getAngles", _JOINTS, True),
            ("ALMemory.getListData", _FAST_KEYS),
            ("ALMotion.getRobotPosition", True),
            *self._velocity,
            optional=[("ALMemory.getTimestamp", event) for event in polled],
        )
        forward_mps, _, turn_radps = others.pop(0) if self._velocity else [math.nan] * 3
        angles = dict(zip(_JOINTS, measured, strict=True))
        numbers = dict(zip(_FAST_KEYS, _numbers(values), strict=True))
        sonars, feet, pads, tilt, turning, acceleration = (
            [numbers[key] for key in group] for group in _GROUPS
        )
        pressures = max(feet[:2]), max(feet[2:]), *pads
        switches = zip((*keys.BUMPER_EVENTS, *keys.HEAD_EVENTS), pressures, strict=True)
        active = self._events.active(
            dict(zip(polled, others, strict=True)),
            [event for event, value in switches if value > 0.5],
            time.monotonic(),
        )
        return angles, Surroundings(
            Odometry(x_m, y_m, heading_rad, Twist(forward_mps, turn_radps)),
            tuple(map(_sonar_m, sonars)) if self.has_sonar else (),
            tuple(event in active for event in keys.BUMPER_EVENTS),
            tuple(event in active for event in keys.HEAD_EVENTS),
            tilt,
            turning,
            acceleration,
            not active.isdisjoint(keys.FALL_EVENTS),
            Status(*values[-1]),
            _unreadable(angles, nao.JOINTS) + _unreadable(numbers, _CRITICAL_KEYS),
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
            _unreadable(dict(zip(_SLOW_KEYS, numbers, strict=True)), _CRITICAL_KEYS),
        )

    def close(self) -> None:
        self._link.attempt("ALSonar.unsubscribe", self._client)
