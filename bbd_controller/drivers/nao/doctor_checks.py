"""The NAO checks of `bbd doctor`. None moves or stiffens the robot, or disturbs a run."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

import numpy as np

from bbd_controller.core.profile import Profile
from bbd_controller.drivers.findings import Finding, well, wrong
from bbd_controller.drivers.nao import memory_keys, safety_checks
from bbd_controller.drivers.nao.camera import Camera
from bbd_controller.drivers.nao.link import Link
from bbd_controller.drivers.nao.sensors import SensorReader
from bbd_controller.drivers.nao.watchdog import NO_WATCHDOG, Watchdog

_CLIENT = "bbd_doctor"
_ROUNDS, _ROUND_S = 20, 0.03
_SLOWEST_S = 0.04
_PATIENCE_S = 3.0
_BLACK = 8  # Of 255.
_OPTIONAL = {
    "ALMemory.getTimestamp": "a brief touch may be missed, and a fall is noticed late",
    "ALSonar.subscribe": "only its bumpers find obstacles",
    "ALBattery.getBatteryCharge": "a low battery will not be noticed",
}


def check_body(link: Link, profile: Profile, walks: bool) -> Iterator[Finding]:
    link.allow(_PATIENCE_S + _ROUNDS * profile.limits.sensor_timeout_s / 2)
    trips_s = []
    link.call("ALMemory.insertData", memory_keys.CHECKUP, [0, ["a list, as an order is"], 0.5])
    with closing(SensorReader(link, _CLIENT)) as senses:
        watchdog = Watchdog(link, senses.all()[1].watchdog, lifetime_s=0)
        for _ in range(_ROUNDS):  # Long enough for the sonars to start.
            began_s, (_, around) = time.monotonic(), senses.all()
            trips_s.append(time.monotonic() - began_s)
            watchdog.take_status(around.watchdog)
            time.sleep(_ROUND_S)
        health = senses.health()
    answers = f"the NAO at {link.address.url} answers in {median(trips_s) * 1000:.0f} ms"
    is_slow = median(trips_s) > _SLOWEST_S
    yield wrong(f"{answers}: use a cable, or better Wi-Fi") if is_slow else well(answers)
    problems = (
        safety_checks.mishap(around),
        safety_checks.exhaustion(health),
        safety_checks.sensor_failure(around, health),
    )
    if any(problems):
        yield from map(wrong, filter(None, problems))
    elif health.charge > 0:
        yield well(f"no joint is hot, and the battery is at {health.charge:.0%}")
    elif link.has("ALBattery.getBatteryCharge"):
        yield wrong("the NAO does not give its charge, so a low battery will not be noticed")
    for name, loss in _OPTIONAL.items():
        if not link.has(name):
            yield wrong(f"the NAO has no {name}, so {loss}: restart it")
    if watchdog.is_running:
        yield well("its watchdog is running")
    elif walks:
        yield wrong(NO_WATCHDOG)
    else:
        yield well("its joints work without the watchdog, though one step may follow a stall")
    if walks and not all(map(math.isfinite, around.odometry[:3])):
        yield wrong("the NAO's odometry is not finite: restart it")
    if walks and (obstacle := safety_checks.obstacle(around, profile.sonar_reach_m)):
        yield wrong(f"the way ahead is blocked ({obstacle}): move the robot clear")


def check_camera(link: Link) -> Iterator[Finding]:
    link.allow(2 * _PATIENCE_S)
    give_up_s = time.monotonic() + _PATIENCE_S
    pictures: list[np.ndarray] = []  # A stalled camera gives only one.
    with closing(Camera(link, _CLIENT, rate_hz=15)) as camera:
        while len(pictures) < 2 and time.monotonic() < give_up_s:
            if (picture := camera.take()) is not None:
                pictures.append(picture)
            time.sleep(_ROUND_S)
    if len(pictures) < 2:
        yield wrong("its camera gives no new images: restart it")
    elif pictures[-1].max() < _BLACK:
        yield wrong("its camera's image is black: uncover it, or light the room")
    else:
        yield well("its camera works")
