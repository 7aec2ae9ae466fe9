"""The ROS graph checks of `bbd doctor`. They publish nothing, so the robot cannot move."""

import shlex
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple

from std_msgs.msg import String

from bbd_controller.core import signals
from bbd_controller.core.errors import UserError
from bbd_controller.core.namespaces import namespace_option
from bbd_controller.core.profile import Profile, shipped_robots
from bbd_controller.core.signals import (
    IMAGE_TOPIC,
    JOINTS_TOPIC,
    ODOMETRY_TOPIC,
    RANGE_TOPIC,
    SCAN_TOPIC,
)
from bbd_controller.drivers.findings import Finding, failed, passed
from bbd_controller.messages import conversions
from bbd_controller.messages.sensors import default_type
from bbd_controller.ros import arm_checks, messages, topics
from bbd_controller.ros.arm_controllers import ControllerSearch
from bbd_controller.ros.cmd_vel_publisher import COMMAND_TYPES, subscribers
from bbd_controller.ros.discovery import discover, stamps_by_clock
from bbd_controller.ros.gate_client import GateClient
from bbd_controller.ros.lidar import Lidar
from bbd_controller.ros.middleware import discovery_server
from bbd_controller.ros.reference_timeout import timeout_problem
from bbd_controller.ros.robot_graph import topics_of
from bbd_controller.ros.sensor_checks import LidarCheck, decode_images, defect
from bbd_controller.ros.sensor_subscriptions import CameraSubscription, sensor_qos
from bbd_controller.safety.gate import LATE_BRAIN, NO_BRAIN, RUN_ENDED
from bbd_controller.safety.measured_joints import FRESH_NS

_MATCHING_S, _COUNTING_S, _POLL_S = 0.5, 2.5, 0.1
_MAX_IMAGES = 30
_GATE_NODES = ("safety_gate", "gate_guard")
_BRINGUP = "start the robot's bringup, in this ROS_DOMAIN_ID"


class _Requirement(NamedTuple):
    key: str  # In the profile's `topics`.
    slowest_hz: float
    if_absent: str


_REQUIREMENTS = {
    ODOMETRY_TOPIC: _Requirement("odom", 5, _BRINGUP),
    SCAN_TOPIC: _Requirement("scan", 0, "start the lidar's driver, or set lidar.fitted: false"),
    # The shipped brains are tested down to 5 Hz; 4 leaves room for jitter.
    RANGE_TOPIC: _Requirement(
        "range", 4, "publish it, or use --beacon microphone; or name another --experiment"
    ),
    IMAGE_TOPIC: _Requirement("camera", 0, "start the camera's driver, or use --camera 0"),
    JOINTS_TOPIC: _Requirement(
        "joint_states",
        signals.NS_PER_S / FRESH_NS,
        "start the arm's joint_state_broadcaster, in this ROS_DOMAIN_ID",
    ),
}


class Inspection:
    """The constructor collects messages for a few seconds; `findings` evaluates them."""

    def __init__(
        self, client: GateClient, profile: Profile, sensors: tuple[str, ...], needs_colour: bool
    ) -> None:
        self._node, self._sensors = client.node, sensors
        self._profile = profile = discover(client, profile).profile
        self._timeout_problem = timeout_problem(client, profile)
        self.on_sim_time = not profile.has_driver and stamps_by_clock(client, profile)
        self._received: dict[str, list[tuple[float, Any]]] = {topic: [] for topic in _REQUIREMENTS}
        self.camera_topic = profile.full_name(IMAGE_TOPIC)
        self.images: list[Any] = []  # The camera's latest, once `findings` has checked its topic.
        on_image = self._collector(IMAGE_TOPIC)
        camera = CameraSubscription(self._node, self.camera_topic, on_image, needs_colour)
        for topic in _REQUIREMENTS:
            kind, name = messages.sensor_class(topic), profile.full_name(topic)
            if topic == JOINTS_TOPIC and not profile.joints.urdf:
                continue
            if topic != IMAGE_TOPIC or (topic in sensors and not camera.try_subscribe()):
                collect = self._collector(topic)
                self._node.create_subscription(kind, name, collect, sensor_qos(topic))
        self._search = ControllerSearch(self._node, profile) if profile.joints.urdf else None
        self._lidar = LidarCheck(Lidar(self._node, profile), profile)
        self._hearing = ""  # The problem that the robot's hearing node reports.
        name = profile.full_name(topics.HEARING_STATE)
        self._node.create_subscription(String, name, self._on_hearing, topics.BEST_EFFORT)
        client.spin(_MATCHING_S)
        for received in self._received.values():
            received.clear()
        self._began_s = time.monotonic()
        while time.monotonic() < self._began_s + _COUNTING_S or self._is_searching():
            client.spin(_POLL_S)
            if self._search:
                self._search.update()
        self._ended_s = time.monotonic()
        self.gate, self._mismatch = client.gate, client.mismatch

    def _is_searching(self) -> bool:
        is_in_time = time.monotonic() < self._began_s + 2 * _COUNTING_S
        return bool(self._search and not self._search.is_settled and is_in_time)

    def _on_hearing(self, message: String) -> None:
        self._hearing = message.data

    def _collector(self, topic: str) -> Callable[[Any], None]:
        return lambda message: self._received[topic].append((time.monotonic(), message))

    def findings(self, robot: str) -> Iterator[Finding]:
        profile, gate = self._profile, self.gate
        yield from self._check_network()
        if profile.has_base:
            yield from self._check_base()
        yield from self._check_clock()
        if self._search:
            yield from self._check_arm(self._search)
        if RANGE_TOPIC in self._sensors:
            yield from self._check_range()
        drives_camera = profile.devices.camera or profile.base.driver == "nao"
        if IMAGE_TOPIC in self._sensors and (gate or not drives_camera):
            yield self._check_sensor(IMAGE_TOPIC)
        if self._mismatch:
            yield failed(self._mismatch)
        elif gate is None and profile.needs_onboard:
            where = namespace_option(profile.absolute_namespace)
            if_it_has = "; if you have seen it stop when commands end, set base.stops_by_itself"
            yield failed(
                "no safety gate answers, and by its profile this base has no command timeout: run "
                f"`bbd onboard --robot {shlex.quote(robot)}{where}` on the robot's computer"
                + if_it_has
                * (robot not in shipped_robots())
            )
        elif gate and gate.problem not in ("", NO_BRAIN, LATE_BRAIN, RUN_ENDED):
            yield failed(f"the gate would not arm: {gate.problem}")
        elif gate:
            yield passed("a safety gate is running")

    def _check_base(self) -> Iterator[Finding]:
        profile = self._profile
        base_is_up = self.gate is not None or not profile.has_driver
        if base_is_up:
            yield self._check_subscriber()
        if self._timeout_problem:
            yield failed(self._timeout_problem)
        remedy = "end it, or put a multiplexer before the base and name its input as topics.cmd_vel"
        yield from self._check_other_publishers(profile.full_name(topics.COMMAND), remedy)
        if base_is_up and (profile.needs_odometry or self._received[ODOMETRY_TOPIC]):
            yield self._check_sensor(ODOMETRY_TOPIC)
        if profile.lidar.fitted or self._received[SCAN_TOPIC]:
            yield (scans := self._check_sensor(SCAN_TOPIC))
            yield from self._lidar.findings() if scans.ok else ()

    def _check_clock(self) -> Iterator[Finding]:
        profile, clock = self._profile, topics.CLOCK
        part, stamped = ("base", "odometry") if profile.has_base else ("arm", "joint states")
        if self.on_sim_time and profile.base.use_sim_time:
            yield passed(f"the {part} is simulated, and stamps by {clock}")
        elif self.on_sim_time:
            yield failed(f"the {part} stamps by {clock}: give each command --use-sim-time")
        elif profile.base.use_sim_time:
            yield failed(f"no {clock} matches the {stamped}: bridge it, or drop use_sim_time")

    def _check_arm(self, search: ControllerSearch) -> Iterator[Finding]:
        profile, found = self._profile, search.found
        if profile.joints.movable:
            yield from arm_checks.check_controllers(profile, found)
            for topic in [each.topic for each in found if not each.defect]:
                yield from self._check_other_publishers(topic, "end it")
        watched, received = arm_checks.watched_joints(profile, found), self._received[JOINTS_TOPIC]
        readings = [default_type(JOINTS_TOPIC).read(message) for _, message in received]
        # Publishers may share the topic, so its rate is that of the slowest joint.
        having = ([m for m, r in zip(received, readings, strict=True) if n in r] for n in watched)
        yield self._check_sensor(JOINTS_TOPIC, min(filter(None, having), key=len, default=None))
        if readings:
            positions = {name: at for reading in readings for name, at in reading.items()}
            yield from arm_checks.check_positions(profile, positions, watched)

    def _check_network(self) -> Iterator[Finding]:
        nodes = self._node.get_node_names_and_namespaces()
        if (server := discovery_server()) and len(nodes) == 1:
            yield failed(
                f"no node is found through the discovery server {server}: switch on the computer "
                "that runs it, or correct or unset ROS_DISCOVERY_SERVER"
            )
        cmd_vel = self._profile.full_name(topics.COMMAND)
        bases = self._command_topics()
        others = [topic for topic in bases if topic != cmd_vel and topic.endswith("/cmd_vel")]
        if self._profile.has_base and cmd_vel in bases and others:
            yield passed(
                f"this is the robot on {cmd_vel}; for one on {' or '.join(others)}, "
                "give --namespace"
            )

    def _check_range(self) -> Iterator[Finding]:
        if self._hearing:
            yield failed(f"the beacon is not heard: {self._hearing}")
        elif self.gate or not self._profile.listens:
            yield self._check_sensor(RANGE_TOPIC)
        elif self._node.count_publishers(name := self._profile.full_name(RANGE_TOPIC)):
            yield failed(f"{name} has a publisher already: end it, or use --beacon topic")

    def _check_subscriber(self) -> Finding:
        name = self._profile.full_name(topics.COMMAND)
        types = sorted({info.topic_type for info in subscribers(self._node, name)})
        usable = [kind for kind in types if kind in COMMAND_TYPES]
        if len(usable) > 1:
            return failed(
                f"{name} has both Twist and TwistStamped subscribers: end the one that is not "
                "the base"
            )
        if usable:
            return passed(f"{name} has a {usable[0]} subscriber")
        if types:
            return failed(
                f"{name} has a {types[0]} subscriber, not Twist or TwistStamped: set "
                "topics.cmd_vel to a topic that has"
            )
        elsewhere = self._command_topics()
        return failed(f"nothing subscribes to {name}: {_remedy(elsewhere, 'cmd_vel', _BRINGUP)}")

    def _check_other_publishers(self, name: str, remedy: str) -> Iterator[Finding]:
        publishers = {info.node_name for info in self._node.get_publishers_info_by_topic(name)}
        for publisher in sorted(publishers.difference(_GATE_NODES)):
            yield failed(
                f"{publisher} also publishes on {name}, bypassing the safety gate: {remedy}"
            )

    def _command_topics(self) -> list[str]:
        node = self._node
        return [name for name in topics_of(node, COMMAND_TYPES) if subscribers(node, name)]

    def _check_sensor(self, topic: str, counted: list[tuple[float, Any]] | None = None) -> Finding:
        """`counted` are the messages that count, by default all."""
        name, required = self._profile.full_name(topic), _REQUIREMENTS[topic]
        type_name, received = default_type(topic).type_name, counted or self._received[topic]
        publishers = self._node.get_publishers_info_by_topic(name)
        if not publishers and not received:
            elsewhere = list(
                filter(self._node.count_publishers, topics_of(self._node, [type_name]))
            )
            remedy = _remedy(elsewhere, required.key, required.if_absent)
            return failed(f"nothing publishes {name}: {remedy}")
        if not received and all(info.topic_type != type_name for info in publishers):
            return failed(f"{name} is a {publishers[0].topic_type}: it must be a {type_name}")
        if not received:
            return failed(
                f"{name} is silent, though {publishers[0].node_name} advertises it: check that "
                "node's log, the sensor's cable and power, and the firewall"
            )
        if topic == SCAN_TOPIC:  # Only usable scans count towards the rate.
            usable = [each for each in received if self._lidar.is_usable(each[1])]
            if usable and (
                (rate := self._check_rate(topic, name, usable)).ok or not self._lidar.defect
            ):
                return rate
            return failed(f"{name} {self._lidar.defect}")
        if found := defect(topic, [message for _, message in received]):
            return failed(f"{name}{found}")
        if topic == IMAGE_TOPIC:
            try:
                self.images = decode_images([message for _, message in received[-_MAX_IMAGES:]])
            except UserError as error:
                return failed(f"{name}: {error}")
        return self._check_rate(topic, name, received)

    def _check_rate(self, topic: str, name: str, received: list[tuple[float, Any]]) -> Finding:
        slowest_hz = _REQUIREMENTS[topic].slowest_hz
        times_s = [self._began_s, *(time_s for time_s, _ in received), self._ended_s]
        stamps_s = [conversions.stamp_ns(message) / signals.NS_PER_S for _, message in received]
        rate_hz = len(received) / (self._ended_s - self._began_s)
        if self.on_sim_time and stamps_s[-1] > stamps_s[0]:
            times_s, rate_hz = stamps_s, (len(received) - 1) / (stamps_s[-1] - stamps_s[0])
        gap_s = max(later - earlier for earlier, later in pairwise(times_s))
        timeout_s = self._profile.limits.sensor_timeout_s
        if gap_s > timeout_s:
            return failed(
                f"{name} is slow, with a gap of {gap_s:.2f} s where the gate allows {timeout_s:g}: "
                "raise its rate, fix the network, or raise limits.sensor_timeout_s"
            )
        if rate_hz < slowest_hz:
            return failed(f"{name} is slow, at {rate_hz:.1f} Hz: raise its rate to 20 Hz or more")
        return passed(f"{name} arrives at {rate_hz:.0f} Hz")


def _remedy(elsewhere: list[str], key: str, otherwise: str) -> str:
    if not elsewhere:
        return otherwise
    meant = " or ".join(elsewhere)
    return f"if {meant} is meant, give --namespace or set topics.{key}; else {otherwise}"
