"""The ROS graph checks of `bbd doctor`. They publish nothing, so the robot cannot move."""

import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from std_msgs.msg import String

from bbd_controller.core.namespaces import is_in_simulation, namespace_option
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import (
    IMAGE_TOPIC,
    NS_PER_S,
    ODOMETRY_TOPIC,
    RANGE_TOPIC,
    SCAN_TOPIC,
)
from bbd_controller.drivers.findings import Finding, well, wrong
from bbd_controller.messages import conversions
from bbd_controller.messages.sensors import default_type
from bbd_controller.ros import messages, topics
from bbd_controller.ros.cmd_vel_publisher import COMMAND_TYPES, takers
from bbd_controller.ros.discovery import discover, stamps_by_clock
from bbd_controller.ros.gate_client import GateClient
from bbd_controller.ros.lidar import Lidar
from bbd_controller.ros.middleware import discovery_server
from bbd_controller.ros.sensor_checks import LidarCheck, defect
from bbd_controller.ros.sensor_subscriptions import CameraSubscription
from bbd_controller.safety.gate import LATE_BRAIN, NO_BRAIN, RUN_ENDED

_MATCHING_S, _COUNTING_S = 0.5, 2.5
_OURS = ("safety_gate", "gate_guard")
_BRINGUP = "start the robot's bringup, in this ROS_DOMAIN_ID"


class _Wanted(NamedTuple):
    key: str  # In the profile's `topics`.
    slowest_hz: float
    if_absent: str


_WANTED = {
    ODOMETRY_TOPIC: _Wanted("odom", 5, _BRINGUP),
    SCAN_TOPIC: _Wanted("scan", 0, "start the lidar's driver, or set lidar.fitted: false"),
    # Brains are evolved at 20 Hz or more; 15 leaves room for jitter.
    RANGE_TOPIC: _Wanted(
        "range", 15, "publish it, or use --beacon microphone; or name another --experiment"
    ),
    IMAGE_TOPIC: _Wanted("camera", 0, "start the camera's driver, or use --camera 0"),
}


class Inspection:
    """The constructor collects messages for a few seconds; `findings` evaluates them."""

    def __init__(self, remote: GateClient, profile: Profile, sensors: tuple[str, ...]) -> None:
        self._node, self._sensors = remote.node, sensors
        self._profile = profile = discover(remote, profile).profile
        self._on_sim_time = not profile.has_driver and stamps_by_clock(remote, profile)
        self._heard: dict[str, list[tuple[float, Any]]] = {topic: [] for topic in _WANTED}
        for topic in _WANTED:
            kind, name = messages.sensor_class(topic), profile.full_name(topic)
            if topic == IMAGE_TOPIC and (
                topic not in sensors
                or CameraSubscription(self._node, name, self._keeper(topic)).look()
            ):
                continue
            self._node.create_subscription(kind, name, self._keeper(topic), topics.BEST_EFFORT)
        self._lidar = LidarCheck(Lidar(self._node, profile), profile)
        self._hearing = ""  # The problem that the robot's hearing node reports.
        name = profile.full_name(topics.HEARING_STATE)
        self._node.create_subscription(String, name, self._on_hearing, topics.BEST_EFFORT)
        remote.spin(_MATCHING_S)
        for heard in self._heard.values():
            heard.clear()
        self._began_s = time.monotonic()
        remote.spin(_COUNTING_S)
        self._ended_s = time.monotonic()
        self.gate, self._mismatch = remote.gate, remote.mismatch

    def _on_hearing(self, message: String) -> None:
        self._hearing = message.data

    def _keeper(self, topic: str) -> Callable[[Any], None]:
        return lambda message: self._heard[topic].append((time.monotonic(), message))

    def findings(self, robot: str) -> Iterator[Finding]:
        profile, gate = self._profile, self.gate
        base_is_up = gate is not None or not profile.has_driver
        yield from self._surroundings()
        if base_is_up:
            yield self._taker()
        yield from self._rivals()
        if self._on_sim_time and profile.base.use_sim_time:
            yield well(f"the base is simulated, and stamps by {topics.CLOCK}")
        elif self._on_sim_time:
            yield wrong(f"the base stamps by {topics.CLOCK}: give each command --use-sim-time")
        elif profile.base.use_sim_time:
            yield wrong(f"no {topics.CLOCK} matches the odometry: bridge it, or drop use_sim_time")
        if base_is_up and (profile.needs_odometry or self._heard[ODOMETRY_TOPIC]):
            yield self._sensor(ODOMETRY_TOPIC)
        if profile.lidar.fitted or self._heard[SCAN_TOPIC]:
            yield (scans := self._sensor(SCAN_TOPIC))
            yield from self._lidar.findings() if scans.ok else ()
        if RANGE_TOPIC in self._sensors:
            yield from self._range()
        is_our_camera = profile.devices.camera or profile.base.driver == "nao"
        if IMAGE_TOPIC in self._sensors and (gate or not is_our_camera):
            yield self._sensor(IMAGE_TOPIC)
        if self._mismatch:
            yield wrong(self._mismatch)
        elif gate is None and profile.needs_onboard:
            where = namespace_option(profile.absolute_namespace)
            yield wrong(
                "no safety gate answers, and this base has no command time-out: run "
                f"`bbd onboard --robot {robot}{where}` on the robot's computer"
            )
        elif gate and gate.problem not in ("", NO_BRAIN, LATE_BRAIN, RUN_ENDED):
            yield wrong(f"the gate would not arm: {gate.problem}")
        elif gate:
            yield well("a safety gate is running")

    def _surroundings(self) -> Iterator[Finding]:
        nodes = self._node.get_node_names_and_namespaces()
        if (server := discovery_server()) and len(nodes) == 1:
            yield wrong(
                f"no node is found through the discovery server {server}: switch on the computer "
                "that runs it, or correct or unset ROS_DISCOVERY_SERVER"
            )
        ours = self._profile.full_name(topics.COMMAND)
        bases = self._command_topics()
        others = [topic for topic in bases if topic != ours and topic.endswith("/cmd_vel")]
        if ours in bases and others:
            yield well(
                f"this is the robot on {ours}; for one on {' or '.join(others)}, give --namespace"
            )

    def _range(self) -> Iterator[Finding]:
        if self._hearing:
            yield wrong(f"the beacon is not heard: {self._hearing}")
        elif self.gate or not self._profile.listens:
            yield self._sensor(RANGE_TOPIC)
        elif self._node.count_publishers(name := self._profile.full_name(RANGE_TOPIC)):
            yield wrong(f"{name} has a publisher already: end it, or use --beacon topic")

    def _taker(self) -> Finding:
        name = self._profile.full_name(topics.COMMAND)
        types = sorted({info.topic_type for info in takers(self._node, name)})
        usable = [kind for kind in types if kind in COMMAND_TYPES]
        if len(usable) > 1:
            return wrong(
                f"{name} has both Twist and TwistStamped subscribers: end the one that is not "
                "the base"
            )
        if usable:
            return well(f"{name} is subscribed to as {usable[0]}")
        if types:
            return wrong(
                f"{name} is subscribed to as {types[0]}, not as Twist or TwistStamped: set topics.cmd_vel "
                "to one that is"
            )
        elsewhere = self._command_topics()
        return wrong(f"nothing subscribes to {name}: {_cure(elsewhere, 'cmd_vel', _BRINGUP)}")

    def _rivals(self) -> Iterator[Finding]:
        name = self._profile.full_name(topics.COMMAND)
        senders = {info.node_name for info in self._node.get_publishers_info_by_topic(name)}
        for sender in sorted(senders.difference(_OURS)):
            yield wrong(
                f"{sender} also publishes on {name}, bypassing the safety gate: end it, or put a "
                "multiplexer before the base and name its input as topics.cmd_vel"
            )

    def _command_topics(self) -> list[str]:
        return [topic for topic in self._topics_of(*COMMAND_TYPES) if takers(self._node, topic)]

    def _topics_of(self, *type_names: str) -> list[str]:
        return sorted(
            topic
            for topic, types in self._node.get_topic_names_and_types()
            if set(types) & set(type_names) and not is_in_simulation(topic)
        )

    def _sensor(self, topic: str) -> Finding:
        name, wanted = self._profile.full_name(topic), _WANTED[topic]
        type_name, heard = default_type(topic).type_name, self._heard[topic]
        senders = self._node.get_publishers_info_by_topic(name)
        if not senders and not heard:
            elsewhere = [t for t in self._topics_of(type_name) if self._node.count_publishers(t)]
            cure = _cure(elsewhere, wanted.key, wanted.if_absent)
            return wrong(f"nothing publishes {name}: {cure}")
        if not heard and all(info.topic_type != type_name for info in senders):
            return wrong(f"{name} is a {senders[0].topic_type}: it must be a {type_name}")
        if not heard:
            return wrong(
                f"{name} is silent, though {senders[0].node_name} advertises it: see that node's log, "
                "the sensor's cable and power, and the firewall"
            )
        if topic == SCAN_TOPIC:  # Only usable scans count towards the rate.
            usable = [each for each in heard if self._lidar.is_usable(each[1])]
            if usable and ((pace := self._pace(topic, name, usable)).ok or not self._lidar.defect):
                return pace
            return wrong(f"{name} {self._lidar.defect}")
        if found := defect(topic, [message for _, message in heard]):
            return wrong(f"{name}{found}")
        return self._pace(topic, name, heard)

    def _pace(self, topic: str, name: str, heard: list[tuple[float, Any]]) -> Finding:
        slowest_hz = _WANTED[topic].slowest_hz
        times_s = [self._began_s, *(time_s for time_s, _ in heard), self._ended_s]
        stamps_s = [conversions.stamp_ns(message) / NS_PER_S for _, message in heard]
        rate_hz = len(heard) / (self._ended_s - self._began_s)
        if self._on_sim_time and stamps_s[-1] > stamps_s[0]:
            times_s, rate_hz = stamps_s, (len(heard) - 1) / (stamps_s[-1] - stamps_s[0])
        gap_s = max(later - earlier for earlier, later in pairwise(times_s))
        timeout_s = self._profile.limits.sensor_timeout_s
        if gap_s > timeout_s:
            return wrong(
                f"{name} is slow, with a gap of {gap_s:.2f} s where the gate allows {timeout_s:g}: "
                "raise its rate, fix the network, or raise limits.sensor_timeout_s"
            )
        if rate_hz < slowest_hz:
            return wrong(f"{name} is slow, at {rate_hz:.1f} Hz: raise its rate to 20 Hz or more")
        return well(f"{name} arrives at {rate_hz:.0f} Hz")


def _cure(elsewhere: list[str], key: str, otherwise: str) -> str:
    if not elsewhere:
        return otherwise
    meant = " or ".join(elsewhere)
    return f"if {meant} is meant, give --namespace or set topics.{key}; else {otherwise}"
