"""The NAO checks of `bbd doctor`. None moves or stiffens the robot, or disturbs a run."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from bbd_controller.core.profile import Profile
from bbd_controller.drivers.findings import Finding, failed, passed
from bbd_controller.drivers.nao import memory_keys, safety_checks
from bbd_controller.drivers.nao.link import Link
from bbd_controller.drivers.nao.sensors import SensorReader
from bbd_controller.drivers.nao.watchdog import NO_WATCHDOG, Watchdog

CLIENT = "bbd_doctor"
_ROUNDS, _ROUND_S = 20, 0.03
_SLOWEST_S = 0.04
_TIMEOUT_S = 3.0
_OPTIONAL = {
    "ALMemory.getTimestamp": "a brief touch may be missed, and a fall is noticed late",
    "ALSonar.subscribe": "only its bumpers find obstacles",
    "ALBattery.getBatteryCharge": "a low battery will not be noticed",
}


def check_body(link: Link, profile: Profile, walks: bool) -> Iterator[Finding]:
    link.set_timeout(_TIMEOUT_S + _ROUNDS * profile.limits.sensor_timeout_s / 2)
    trips_s = []
    link.call("ALMemory.insertData", memory_keys.CHECKUP, [0, ["a list, as an order is"], 0.5])
    with closing(SensorReader(link, CLIENT)) as reader:
        watchdog = Watchdog(link, reader.all()[1].watchdog, lifetime_s=0)
        for _ in range(_ROUNDS):  # Long enough for the sonars to start.
            began_s, (_, surroundings) = time.monotonic(), reader.all()
            trips_s.append(time.monotonic() - began_s)
            watchdog.update(surroundings.watchdog)
            time.sleep(_ROUND_S)
        health = reader.health()
    answers = f"the NAO at {link.address.url} answers in {median(trips_s) * 1000:.0f} ms"
    is_slow = median(trips_s) > _SLOWEST_S
    yield failed(f"{answers}: use a cable, or better Wi-Fi") if is_slow else passed(answers)
    problems = (
        safety_checks.fall_or_touch(surroundings),
        safety_checks.reason_to_rest(health),
        safety_checks.sensor_failure(surroundings, health),
    )
    if any(problems):
        yield from map(failed, filter(None, problems))
    elif health.charge > 0:
        yield passed(f"no joint is hot, and the battery is at {health.charge:.0%}")
    elif link.has("ALBattery.getBatteryCharge"):
        yield failed("the NAO does not give its charge, so a low battery will not be noticed")
    for name, loss in _OPTIONAL.items():
        if not link.has(name):
            yield failed(f"the NAO has no {name}, so {loss}: restart it")
    if watchdog.is_running:
        yield passed("its watchdog is running")
    elif walks:
        yield failed(NO_WATCHDOG)
    else:
        yield passed("its joints work without the watchdog, though one step may follow a stall")
    if walks and not all(map(math.isfinite, surroundings.odometry[:3])):
        yield failed("the NAO's odometry is not finite: restart it")
    if walks and (obstacle := safety_checks.obstacle(surroundings, profile.sonar_reach_m)):
        yield failed(f"the way ahead is blocked ({obstacle}): move the robot clear")
