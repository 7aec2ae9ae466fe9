"""`bbd doctor`: checks a robot's connection and sensors without moving it."""

import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Annotated

from typer import Exit, Option

from bbd_controller.cli import options, terminal
from bbd_controller.cli.gate_commands import require_ros
from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.signals import RANGE_TOPIC
from bbd_controller.drivers.findings import Finding, failed, passed
from bbd_controller.ros.middleware import refuse_plain_client

if TYPE_CHECKING:
    from bbd_controller.core.profile import Profile

_POLL_S = 0.02
_SETTLING_S = 1.0  # How long after its first report a base must accept commands.


def doctor(
    robot: options.RealRobot,
    experiment: Annotated[
        str, Option(metavar="NAME", help="The experiment whose sensors the robot must have.")
    ] = "phonotaxis",
    namespace: options.Namespace = None,
    address: options.Address = None,
    beacon: options.Beacon = None,
    microphone: options.Microphone = None,
    camera: options.Camera = None,
    use_sim_time: options.SimTime = False,
    config: options.Config = None,
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Check a robot's link, sensors and rates without moving it, and suggest fixes."""
    from bbd_controller.core.profile import load_profile
    from bbd_controller.runtime.configure import configure

    changes = options.equipment(
        assignments, address, beacon, microphone, camera, use_sim_time, namespace
    )
    profile = load_profile(robot, changes)
    setup = configure(experiment, robot=f"sim:{robot}")
    if config:
        setup = configure(experiment, config, changes, robot)
        profile = setup.profile or profile
    with terminal.progress(f"Examining {robot}"):
        findings = [*_examine(robot, profile, setup.sensors), *_limits(profile, config)]
    problems = [finding.text for finding in findings if not finding.ok]
    passes = [finding.text for finding in findings if finding.ok]
    lines = [*(f"ok       {text}" for text in passes), *(f"PROBLEM  {text}" for text in problems)]
    result = {"ok": not problems, "problems": problems, "passed": passes}
    terminal.result(result, as_json, "\n".join(lines))
    if problems:
        raise Exit(1)


def _limits(profile: "Profile", config: str | None) -> Iterator[Finding]:
    limits = profile.limits
    if config:
        yield passed(
            f"with {config}, the gate passes up to {limits.linear_mps:g} m/s and "
            f"{limits.angular_radps:g} rad/s"
        )
    if limits.limits_reversing:
        yield passed(
            f"it reverses {limits.reverse_m:g} m at most, over its own track; if the base allows "
            "more, raise limits.reverse_m"
        )


def _examine(robot: str, profile: "Profile", sensors: tuple[str, ...]) -> Iterator[Finding]:
    if profile.base.driver == "nao":  # First, so that a wrong address is reported at once.
        from bbd_controller.cli.doctor_nao import check_nao

        try:
            yield from check_nao(profile, sensors)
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
            inspection = Inspection(client, profile, sensors)
            yield from inspection.findings(robot)
        if inspection.gate:  # The onboard nodes have the devices open, maybe on another computer.
            return
    checks: list[tuple[object, Callable[[Profile], Iterator[Finding]]]] = [
        (profile.is_serial, _check_base),
        (
            profile.listens and not profile.has_own_ears,
            _check_beacon if RANGE_TOPIC in sensors else _check_microphone,
        ),
        (profile.devices.camera, _check_camera),
    ]
    for applies, check in checks:
        try:
            yield from check(profile) if applies else ()
        except UserError as error:
            yield failed(str(error))


def _check_base(profile: "Profile") -> Iterator[Finding]:
    from bbd_controller.drivers.bases import open_link
    from bbd_controller.drivers.dialect import Command, Report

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


def _check_microphone(profile: "Profile") -> Iterator[Finding]:
    from bbd_controller.drivers.microphone import open_microphone

    with open_microphone(profile.devices.microphone) as microphone:
        yield passed(f"the microphone opens, at {microphone.rate_hz} Hz")


def _check_beacon(profile: "Profile") -> Iterator[Finding]:
    from bbd_controller.adapters.hearing import CALIBRATION_S, Listener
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
            yield passed(
                f"the beacon is heard, with a clock drift of {listener.drift_ppm:+.0f} ppm"
            )
        else:
            yield failed(f"the beacon is not heard: {microphone.problem or listener.status}")


def _check_camera(profile: "Profile") -> Iterator[Finding]:
    from bbd_controller.drivers.camera import Pictures

    with Pictures(profile.devices):
        yield passed(f"the camera {profile.devices.camera} delivers images")
