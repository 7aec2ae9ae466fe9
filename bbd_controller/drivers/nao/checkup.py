"""What `bbd doctor` asks of a NAO. Nothing here moves or stiffens it, or disturbs a run."""

import time
from collections.abc import Iterator
from contextlib import closing
from statistics import median

from bbd_controller.core.findings import Finding, well, wrong
from bbd_controller.core.profile import Profile
from bbd_controller.drivers.nao import verdicts
from bbd_controller.drivers.nao.camera import Camera
from bbd_controller.drivers.nao.link import Link
from bbd_controller.drivers.nao.senses import Senses
from bbd_controller.drivers.nao.walk import NO_WATCHDOG, Walk

_CLIENT = "bbd_doctor"
_ROUNDS, _ROUND_S = 20, 0.03
_SLOWEST_S = 0.04
_PATIENCE_S = 3.0
_OPTIONAL = {
    "ALSonar.subscribe": "only its bumpers find obstacles",
    "ALBattery.getBatteryCharge": "a low battery will not be noticed",
}


def check_body(link: Link, profile: Profile, walks: bool) -> Iterator[Finding]:
    link.allow(_PATIENCE_S + _ROUNDS * profile.limits.sensor_timeout_s / 2)
    walk, trips_s = Walk(link), []
    with closing(Senses(link, _CLIENT)) as senses:
        for _ in range(_ROUNDS):  # Long enough for the sonars to start.
            began_s, (_, around) = time.monotonic(), senses.all()
            trips_s.append(time.monotonic() - began_s)
            walk.take_clock(around.watchdog_clock)
            time.sleep(_ROUND_S)
        health = senses.health()
    answers = f"the NAO at {link.address.url} answers in {median(trips_s) * 1000:.0f} ms"
    is_slow = median(trips_s) > _SLOWEST_S
    yield wrong(f"{answers}: use a cable, or better Wi-Fi") if is_slow else well(answers)
    if problem := verdicts.mishap(around) or verdicts.exhaustion(health):
        yield wrong(problem)
    elif health.charge > 0:
        yield well(f"no joint is hot, and the battery is at {health.charge:.0%}")
    for name, loss in _OPTIONAL.items():
        if not link.has(name):
            yield wrong(f"the NAO has no {name}, so {loss}: restart it")
    if walk.is_watched:
        yield well("its watchdog is running")
    elif walks:
        yield wrong(NO_WATCHDOG)
    if walks and (obstacle := verdicts.obstacle(around, profile.sonar_reach_m)):
        yield wrong(f"the way ahead is blocked ({obstacle}): move the robot clear")


def check_camera(link: Link) -> Iterator[Finding]:
    link.allow(2 * _PATIENCE_S)
    give_up_s = time.monotonic() + _PATIENCE_S
    with closing(Camera(link, _CLIENT, rate_hz=15)) as camera:
        while (picture := camera.take()) is None and time.monotonic() < give_up_s:
            time.sleep(_ROUND_S)
    is_blind = picture is None
    yield wrong("its camera gives no picture: restart it") if is_blind else well("its camera works")
