"""The checks of `bbd doctor`, on a robot's connection and sensors. None of them moves it."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from functools import partial
from queue import Empty, SimpleQueue

import numpy as np

from bbd_controller.adapters.hearing import CALIBRATION_S, Listener
from bbd_controller.cli.camera_check import CameraCheck
from bbd_controller.core import nao
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.files import user_path
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, RANGE_TOPIC, STILL, Audio, Twist
from bbd_controller.drivers.bases import open_link
from bbd_controller.drivers.dialect import Command, Report
from bbd_controller.drivers.findings import Finding, failed, passed
from bbd_controller.drivers.nao.camera import Camera as NaoCamera
from bbd_controller.drivers.nao.doctor_checks import CLIENT, check_body
from bbd_controller.drivers.nao.link import Link, Refused
from bbd_controller.drivers.nao.microphones import Microphones
from bbd_controller.ros.middleware import refuse_plain_client
from bbd_controller.ros.releases import require_ros
from bbd_controller.runtime.setup import Setup

_POLL_S = 0.02
_SETTLING_S = 1.0  # How long after its first report a base must accept commands.
_LISTEN_S = 8.0
_WAIT_S, _TURN_RADPS = 3.0, 1.0  # Of a simulated robot.
_NAO_CAMERA_HZ = 15
_HEARD = "the beacon is heard, with a clock drift of {:+.0f} ppm"


def check_simulation(setup: Setup, seed: int, pictures: CameraCheck) -> Finding:
    """Look through a simulated robot's camera while it waits, and then turns once on the spot."""
    config, task, images = setup.config, setup.make_task(seed), []
    turning = Twist(0.0, _TURN_RADPS) if "wheels" in config.offers else STILL
    for tick in range(round((_WAIT_S + math.tau / _TURN_RADPS) * config.rate_hz)):
        images.append(task.sense()[IMAGE_TOPIC].copy())
        if task.advance(STILL if tick * config.dt_s < _WAIT_S else turning, False):
            break
    return pictures.judge("the simulated camera", pictures.until_strongest_input(images))


def examine(
    robot: str, profile: Profile, sensors: tuple[str, ...], pictures: CameraCheck
) -> Iterator[Finding]:
    if profile.base.driver == "nao":  # First, so that a wrong address is reported at once.
        try:
            yield from check_nao(profile, sensors, pictures)
        except Failure as failure:
            yield failed(str(failure))
            return
    try:
        require_ros()
        refuse_plain_client()
    except UserError as error:
        yield failed(str(error))
    else:
        from bbd_controller.ros.gate_client import open_gate_client
        from bbd_controller.ros.inspection import Inspection

        with open_gate_client() as client:
            # A gate's nodes have opened the camera that was asked for, and publish its pictures.
            wanted = (*sensors, IMAGE_TOPIC) if profile.devices.camera else sensors
            inspection = Inspection(client, profile, wanted, pictures.needs_colour)
            yield from inspection.findings(robot)
        if inspection.images:
            pictures.is_rendered = inspection.on_sim_time  # As a run would discover.
            yield pictures.judge(inspection.camera_topic, inspection.images)
        if inspection.gate:  # The onboard nodes have the devices open, maybe on another computer.
            return
    checks: list[tuple[object, Callable[[Profile], Iterator[Finding]]]] = [
        (profile.is_serial, _check_base),
        (
            profile.listens and not profile.uses_nao_microphones,
            _check_beacon if RANGE_TOPIC in sensors else _check_microphone,
        ),
        (profile.devices.camera, partial(_check_camera, pictures)),
    ]
    for applies, check in checks:
        try:
            yield from check(profile) if applies else ()
        except UserError as error:
            yield failed(str(error))


def _check_base(profile: Profile) -> Iterator[Finding]:
    reports: list[Report] = []
    with open_link(profile, time.monotonic()) as link:
        while link.is_open and sum(report.elapsed_s for report in reports) < _SETTLING_S:
            reports += link.exchange(Command(), time.monotonic())
            time.sleep(_POLL_S)
    if link.problem:
        yield failed(link.problem)
        return
    last = reports[-1]
    battery = f", with its battery at {last.battery.voltage_v:.1f} V" if last.battery else ""
    yield passed(f"the base on {profile.base.address} answers{battery}")
    if any(last.bumpers):
        yield failed("a bumper reads as pressed: move the robot clear, or repair the switch's wire")
    if any(last.cliffs):
        yield failed("a cliff sensor sees no floor: move the robot off the edge or dark carpet")


def _check_microphone(profile: Profile) -> Iterator[Finding]:
    from bbd_controller.drivers.microphone import open_microphone

    with open_microphone(profile.devices.microphone) as microphone:
        yield passed(f"the microphone opens, at {microphone.rate_hz} Hz")


def _check_beacon(profile: Profile) -> Iterator[Finding]:
    from bbd_controller.drivers.microphone import open_microphone

    with open_microphone(profile.devices.microphone) as microphone:
        listener = Listener(profile.hearing, microphone.rate_hz)
        deadline_s = time.monotonic() + 2 * CALIBRATION_S
        while not listener.tracking and time.monotonic() < deadline_s:
            samples, lost = microphone.read()
            if lost:
                listener.mark_gap()
            listener.hear(samples, still=True)
            time.sleep(_POLL_S)
        if listener.tracking:
            yield passed(_HEARD.format(listener.drift_ppm))
        else:
            yield failed(f"the beacon is not heard: {microphone.problem or listener.status}")


def _check_camera(pictures: CameraCheck, profile: Profile) -> Iterator[Finding]:
    from bbd_controller.drivers.camera import Camera

    def take() -> np.ndarray | None:
        return taken[0] if (taken := camera.take()) else None

    with Camera(profile.devices) as camera:
        images = pictures.watch(take, lambda: bool(camera.problem))
        # A video may end. A run would get as far as its last frame.
        problem = "" if user_path(profile.devices.camera).is_file() else camera.problem
    if problem:
        yield failed(f"{problem}: check its cable and power")
    yield pictures.judge(f"the camera {profile.devices.camera}", images)


def _check_nao_camera(link: Link, pictures: CameraCheck) -> Iterator[Finding]:
    link.set_timeout(2 * _LISTEN_S)
    with closing(NaoCamera(link, CLIENT, _NAO_CAMERA_HZ)) as camera:
        images = pictures.watch(camera.take)
    if len(images) < 2:  # A stalled camera gives only one.
        yield failed("its camera gives no new images: restart it")
    else:
        yield pictures.judge("its camera", images)


def check_nao(
    profile: Profile, sensors: tuple[str, ...], pictures: CameraCheck
) -> Iterator[Finding]:
    """Yield the findings. Raise Failure if the robot is unreachable."""
    with closing(Link(profile.base.address)) as link:
        checks = [check_body(link, profile, RANGE_TOPIC in sensors or JOINTS_TOPIC not in sensors)]
        if IMAGE_TOPIC in sensors:
            checks.append(_check_nao_camera(link, pictures))
        if RANGE_TOPIC in sensors and profile.listens and profile.uses_nao_microphones:
            checks.append(_check_nao_beacon(link, profile))
        for check in checks:
            try:
                yield from check
            except Refused as refusal:
                yield failed(str(refusal))


def _check_nao_beacon(link: Link, profile: Profile) -> Iterator[Finding]:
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
        yield passed(_HEARD.format(listener.drift_ppm))
        return
    if link.call("ALMotion.robotIsWakeUp"):
        status += "; if the robot is looking about, press its chest button twice to rest it"
    yield failed(f"the beacon is not heard: {status}")
