"""The checks of `bbd doctor` for a NAO that the `nao` driver connects to."""

import time
from collections.abc import Iterator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue

from bbd_controller.core import nao
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, RANGE_TOPIC, Audio
from bbd_controller.drivers.findings import Finding, failed, passed
from bbd_controller.drivers.nao.doctor_checks import check_body, check_camera
from bbd_controller.drivers.nao.link import Link, Refused
from bbd_controller.drivers.nao.microphones import Microphones

_LISTEN_S = 8.0


def check_nao(profile: Profile, sensors: tuple[str, ...]) -> Iterator[Finding]:
    """Yield the findings. Raise Failure if the robot is unreachable."""
    with closing(Link(profile.base.address)) as link:
        checks = [check_body(link, profile, RANGE_TOPIC in sensors or JOINTS_TOPIC not in sensors)]
        if IMAGE_TOPIC in sensors:
            checks.append(check_camera(link))
        if RANGE_TOPIC in sensors and profile.listens and profile.has_own_ears:
            checks.append(_check_beacon(link, profile))
        for check in checks:
            try:
                yield from check
            except Refused as refusal:
                yield failed(str(refusal))


def _check_beacon(link: Link, profile: Profile) -> Iterator[Finding]:
    from bbd_controller.adapters.hearing import Listener

    listener, buffers = Listener(profile.hearing, nao.AUDIO_RATE_HZ), SimpleQueue[Audio]()
    status = "no sound comes from the NAO: let it reach this computer through the firewall"
    link.set_timeout(2 * _LISTEN_S)
    deadline_s = time.monotonic() + _LISTEN_S
    with closing(Microphones(link, lambda audio, _: buffers.put(audio))):
        while not listener.tracking and time.monotonic() < deadline_s:
            with suppress(Empty):
                samples = buffers.get(timeout=nao.AUDIO_BUFFER_S).samples
                listener.hear(samples[:, 0] / 2**15, still=True)
                status = listener.status
    if listener.tracking:
        yield passed(f"the beacon is heard, with a clock drift of {listener.drift_ppm:+.0f} ppm")
        return
    if link.call("ALMotion.robotIsWakeUp"):
        status += "; if the robot is looking about, press its chest button twice to rest it"
    yield failed(f"the beacon is not heard: {status}")
