"""The faults that each setup can have, and the expected result of each."""

import math
import random
import signal
import time
from array import array
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from std_msgs.msg import String

from bbd_controller.core.signals import (
    IMAGE_TOPIC,
    JOINTS_TOPIC,
    LIGHTS_TOPIC,
    ODOMETRY_TOPIC,
    RANGE_TOPIC,
    SCAN_TOPIC,
)
from bbd_controller.ros import topics
from benchmarks.campaign.setups import Setup
from tests.support.processes import wait_until

BRAIN_S, SENSOR_S = 0.3, 0.6  # The deadlines of the design.
TIME_OF_DAY = "time of day"
_Repair = Callable[[], object]
_Injected = tuple[float, _Repair]  # When the loss began, and what takes the fault away.


class Expected(Enum):
    STOPS = "a stop is sent"
    STOPS_ITSELF = "no stop can arrive, and the robot stops by itself"
    GOES_ON = "no reason to stop: it goes on, and obeys `stop`"
    WAITS = "the simulated world waits, and its path is unchanged"


class Fault(NamedTuple):
    kind: str
    name: str
    inject: Callable[[Any], _Injected]  # It is given the Stack.
    expected: Expected
    deadline_s: float = BRAIN_S
    reason: str = ""  # A pattern for the reason of the gate's latch.
    victim: str = ""  # The node or command that it ends, and with that the stack.


def faults_of(setup: Setup) -> list[Fault]:
    kinds = _of_processes, _of_sensors, _of_surroundings, _of_links, _of_clocks
    return [fault for of_kind in kinds for fault in of_kind(setup)]


def _doing(harm: Callable[[Any], object], remedy: Callable[[Any], object]) -> Callable[..., Any]:
    def inject(stack: Any) -> _Injected:
        began_s = time.monotonic()
        harm(stack)
        return began_s, partial(remedy, stack)

    return inject


def _nothing(_: Any = None) -> None:
    """For a fault that cannot be taken away, or goes by itself."""


def _signal(name: str, number: signal.Signals, stack: Any) -> _Injected:
    process = stack.processes[name][1]
    began_s = time.monotonic()
    process.send_signal(number)
    return began_s, process.resume if number == signal.SIGSTOP else _nothing


_LATE = "commands are late"
_WHEN_FROZEN = {
    "brain": (BRAIN_S, _LATE),
    "safety_gate": (BRAIN_S, f"gate itself stalled|guard|{_LATE}|getting no commands"),
    "gate_guard": (BRAIN_S, "guard is silent"),
    "driver": (BRAIN_S, "driver is silent|guard stopped"),
    "nao": (BRAIN_S, "driver is silent|guard stopped"),
    "hearing": (SENSOR_S, "beacon/range has fallen silent"),
    "camera": (SENSOR_S, "image_raw has fallen silent"),
}


def _of_processes(setup: Setup) -> Iterator[Fault]:
    commands = ["bbd run", *["bbd onboard"] * setup.has_onboard]
    for name in (*setup.nodes, *commands):
        kill, freeze = (partial(_signal, name, n) for n in (signal.SIGKILL, signal.SIGSTOP))
        yield Fault("killed", f"{name} killed", kill, Expected.STOPS, victim=name)
        frozen = partial(Fault, "frozen", f"{name} frozen", freeze)
        if setup.is_simulated and name not in ("view", *commands):
            yield frozen(Expected.WAITS)
        elif name in _WHEN_FROZEN:
            yield frozen(Expected.STOPS, *_WHEN_FROZEN[name])
        else:  # The recorder, the monitor, the view and the commands pass nothing to the robot.
            yield frozen(Expected.GOES_ON)
    for name in commands:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGTSTP):
            inject = partial(_signal, name, number)
            yield Fault("signalled", f"{name} {number.name}", inject, Expected.STOPS, victim=name)


def _silence(topic: str, stack: Any) -> _Injected:
    stack.peer.silent.add(topic)
    time.sleep(0.01)  # A message may have been on its way out.
    return stack.peer.last_valid[topic][1], stack.peer.silent.clear


def _corrupt(topic: str, corrupt: Callable[[Any], None], stack: Any) -> _Injected:
    stack.peer.corrupters[topic] = corrupt
    time.sleep(0.01)
    return stack.peer.last_valid[topic][1], stack.peer.corrupters.clear


def _setting(field: str, value: Any) -> Callable[[Any], None]:
    return lambda message: setattr(message, field, value)


def _repeat(topic: str, stack: Any) -> _Injected:
    def repeat(message: Any) -> None:
        message.header = stack.peer.last_valid[topic][0].header

    return _corrupt(topic, repeat, stack)


def _jump(message: Any) -> None:
    message.range += 50


def _to_degrees(message: Any) -> None:
    message.position = array("d", map(math.degrees, message.position))


def _lose_pose(message: Any) -> None:
    message.pose.pose.position.x = message.pose.pose.orientation.w = math.nan


# With no reason, the fault is none to stop.
_CORRUPTIONS = {
    RANGE_TOPIC: [
        ("NaN", _setting("range", math.nan), "not finite"),
        ("infinite", _setting("range", math.inf), "not finite"),
        ("jumps", _jump, ""),
    ],
    SCAN_TOPIC: [
        ("NaN", _setting("ranges", array("f", [math.nan] * 360)), "no valid range"),
        ("infinite", _setting("ranges", array("f", [math.inf] * 360)), "no finite return"),
        ("empty", _setting("ranges", array("f")), "has 0 rays"),
        ("has NaN angles", _setting("angle_increment", math.nan), "scan has"),
    ],
    IMAGE_TOPIC: [
        ("cut short", _setting("data", array("B", bytes(100))), "image_raw"),
        ("has an unknown encoding", _setting("encoding", "\x7f?"), "image_raw"),
    ],
    LIGHTS_TOPIC: [
        ("NaN", _setting("axes", array("f", [math.nan] * 4)), "not finite"),
        ("cut short", _setting("axes", array("f", [0.1])), "light_sensors carries"),
    ],
    JOINTS_TOPIC: [
        ("NaN", _setting("position", array("d", [math.nan] * 6)), "joint_states"),
        ("empty", _setting("position", array("d")), "joint_states"),
        ("in degrees", _to_degrees, "jumps in joint_states"),
        ("zero", _setting("position", array("d", [0] * 6)), "jumps in joint_states"),
    ],
    ODOMETRY_TOPIC: [("NaN", _lose_pose, "")],  # Neither the gate nor these brains use the pose.
}


def _of_sensors(setup: Setup) -> Iterator[Fault]:
    def stopping(kind: str, name: str, inject: Any, reason: str) -> Fault:
        expected = Expected.STOPS if reason else Expected.GOES_ON
        return Fault(kind, name, inject, expected, SENSOR_S, reason)

    for topic in setup.sensors:
        silent = rf"{topic.rpartition('/')[2]}\w* .*silent"  # The robot may have its own name.
        yield stopping("silent", f"{topic} silent", partial(_silence, topic), silent)
        for name, corrupt, reason in _CORRUPTIONS.get(topic, ()):
            yield stopping("corrupt", f"{topic} {name}", partial(_corrupt, topic, corrupt), reason)
        if reason := {IMAGE_TOPIC: "has fallen silent", SCAN_TOPIC: "repeats its stamp"}.get(topic):
            yield stopping("corrupt", f"{topic} repeats", partial(_repeat, topic), reason)
    if setup.robot == "create2":
        noise = random.Random(0).randbytes
        for kind, garble in ("silent", lambda _: b""), ("corrupt", lambda said: noise(len(said))):
            inject = _doing(
                lambda stack, garble=garble: setattr(stack.base, "garble", garble),
                lambda stack: setattr(stack.base, "garble", bytes),
            )
            yield stopping(kind, f"the base's reports {kind}", inject, "has fallen silent")
        if "microphone" in setup.devices:
            yield stopping("silent", "microphone silent", _mute, "beacon/range has fallen silent")
    if setup.robot == "arduino":
        inject = _doing(
            lambda stack: [stack.base.set_encoder(side, "dead") for side in (0, 1)],
            lambda stack: [stack.base.set_encoder(side, "sound") for side in (0, 1)],
        )
        yield stopping("silent", "encoders silent", inject, "does not turn")
    if setup.experiment == "imitation":
        inject = _doing(_close_camera, _nothing)  # The driver opens it again.
        yield stopping("silent", "the NAO's camera silent", inject, "image_raw has fallen silent")


def _mute(_: Any) -> _Injected:
    """The hearing node reads this file as it plays."""
    with open("beacon.wav", "r+b") as file:
        sound, began_s = file.read(), time.monotonic()
        file.seek(start := sound.index(b"data") + 8)
        file.write(bytes(len(sound) - start))

    def repair() -> None:
        with open("beacon.wav", "r+b") as file:
            file.write(sound)

    return began_s, repair


def _close_camera(stack: Any) -> None:
    video = stack.base.session.service("ALVideoDevice")
    video.unsubscribe(*video.getSubscribers())


def _speak_as_another_release(stack: Any) -> _Injected:
    node = stack.peer.node
    requests = node.create_publisher(String, topics.REQUEST, topics.RELIABLE)
    wait_until(lambda: requests.get_subscription_count() >= 3, "gate, monitor and recorder matched")
    began_s = time.monotonic()
    timer = node.create_timer(0.02, lambda: requests.publish(String(data='{"protocol":0}')))
    return began_s, timer.cancel


def _push_joint(stack: Any) -> _Injected:
    """Timed from when the elbow is as far from its command as the gate allows."""
    arm = stack.peer
    arm.stuck.add("elbow")
    step_rad = -math.copysign(0.004, arm.positions["elbow"])
    while abs(arm.positions["elbow"] - arm.commands[-1][1]["elbow"]) < 0.35 - abs(step_rad):
        time.sleep(0.01)
        arm.positions["elbow"] += step_rad
    arm.positions["elbow"] += 2 * step_rad
    return time.monotonic(), arm.stuck.clear


def _of_surroundings(setup: Setup) -> Iterator[Fault]:
    stopping = partial(Fault, "set-up", expected=Expected.STOPS)
    if SCAN_TOPIC in setup.sensors and setup.robot != "mecanum":  # Its profile has no mount.
        turned = _doing(lambda s: s.describe(s.peer, math.pi), lambda s: s.describe(s.peer))
        yield stopping("the lidar's frame turns", turned, reason="mount is in doubt")
    if setup.robot.startswith("turtlebot") and not (setup.has_two_computers or setup.has_server):
        yield stopping("a brain of another release", _speak_as_another_release, reason="protocol 0")
    if setup.robot == "arm":
        yield stopping("a joint is pushed away", _push_joint, reason="does not follow")
    if setup.has_server:  # Nodes that have found each other no longer need it.
        frozen = _doing(lambda s: s.server.suspend(), lambda s: s.server.resume())
        yield Fault("frozen", "discovery server frozen", frozen, Expected.GOES_ON)


def _of_links(setup: Setup) -> Iterator[Fault]:
    link = partial(Fault, "link")
    cable = _doing(lambda stack: stack.base.unplug(), lambda stack: stack.base.plug())
    hung = _doing(lambda stack: stack.base.hang(), _nothing)
    if setup.robot == "create2":  # The relay's timeout is 0.2 s.
        deaf = _doing(*(lambda s, hears=hears: setattr(s.base, "hears", hears) for hears in (0, 1)))
        yield link("cable pulled", cable, Expected.STOPS_ITSELF, 0.3, "cable")
        yield link("wire to the relay cut", deaf, Expected.STOPS_ITSELF, 0.3, "relay")
        yield link("relay hung", hung, Expected.STOPS_ITSELF, 0.3, "relay")
    if setup.robot == "arduino":  # The firmware's timeout is 0.25 s.
        deaf = _doing(lambda s: s.base.set_hearing(False), lambda s: s.base.set_hearing(True))
        yield link("cable pulled", cable, Expected.STOPS_ITSELF, 0.3, "cable")
        yield link("wire to the base cut", deaf, Expected.STOPS_ITSELF, 0.3, "Arduino")
        yield link("firmware hung", hung, Expected.STOPS_ITSELF, 0.3, "has reset|fallen silent")
    if setup.robot == "nao":  # The watchdog looks every 0.05 s for an order 0.6 s old.
        stalled = _doing(lambda s: s.proxy.flowing.clear(), lambda s: s.proxy.flowing.set())
        closed = _doing(lambda stack: stack.proxy.close(), _nothing)
        yield link("TCP stalled", stalled, Expected.STOPS_ITSELF, 0.7, "not answer|fallen silent")
        yield link("TCP closed", closed, Expected.STOPS_ITSELF, 0.7, victim="nao")
    if (
        setup.has_two_computers
    ):  # With no gate on board, the controller's timeout of 0.5 s stops it.
        how = (Expected.STOPS, BRAIN_S) if setup.has_onboard else (Expected.STOPS_ITSELF, 0.6)
        stalled = _doing(
            lambda stack: [computer.set_rate("8bit") for computer in stack.computers],
            lambda stack: [computer.set_rate("1gbit") for computer in stack.computers],
        )
        down = _doing(
            lambda stack: stack.computers[0].run("ip link set link0 down"),
            lambda stack: stack.computers[0].run("ip link set link0 up"),
        )
        yield link("network stalled", stalled, *how, f"{_LATE}|silent|stalled")
        yield link("network down", down, *how, f"{_LATE}|silent|stalled")


def _confirm_step(stack: Any) -> None:
    assert abs(stack.gate_ahead_s - stack.clock.offset_s) < 1, "the gate never saw the step"


def _of_clocks(setup: Setup) -> Iterator[Fault]:
    for by_s in (3600, -3600, -2):  # Ages and timers are on the steady clock.
        inject = _doing(lambda stack, by_s=by_s: stack.clock.step(by_s), _confirm_step)
        yield Fault(TIME_OF_DAY, f"{TIME_OF_DAY} {by_s:+} s", inject, Expected.GOES_ON)
    if setup.follows_clock:
        paused = _doing(
            lambda stack: setattr(stack.peer, "paused", True),
            lambda stack: setattr(stack.peer, "paused", False),
        )
        yield Fault("/clock", "/clock paused", paused, Expected.STOPS, SENSOR_S, "clock is silent")
        for by_s in (10, -10):
            inject = _doing(lambda stack, by_s=by_s: stack.peer.leap(by_s), _nothing)
            reason = f"clock|stalled|{_LATE}|silent"
            yield Fault("/clock", f"/clock {by_s:+} s", inject, Expected.STOPS, BRAIN_S, reason)
