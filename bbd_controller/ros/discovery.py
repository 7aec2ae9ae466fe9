"""Discovers a robot's topics, clock and gate before any node of the run starts."""

from typing import Any, NamedTuple

from rosgraph_msgs.msg import Clock

from bbd_controller.core.config import changed
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, NS_PER_S, ODOMETRY_TOPIC
from bbd_controller.messages import conversions
from bbd_controller.ros import messages, topics
from bbd_controller.ros.cmd_vel_publisher import subscribers
from bbd_controller.ros.gate_client import GateClient
from bbd_controller.ros.sensor_subscriptions import find_camera

LISTEN_S = 3.5  # Longer than one of Fast DDS's announcement periods.
_STAMPS_S = 1.0


class Discovered(NamedTuple):
    profile: Profile  # With `changes` applied.
    changes: dict[str, Any]
    has_gate: bool

    @property
    def remarks(self) -> list[str]:
        return [f"Found on the robot: {key}={value}" for key, value in self.changes.items()]


def discover(client: GateClient, profile: Profile) -> Discovered:
    client.watch(profile.absolute_namespace)
    client.spin_until(lambda: client.gate and profile.has_driver, LISTEN_S)
    changes: dict[str, Any] = {}
    if profile.has_base and profile.base.stops_by_itself and not profile.has_driver:
        changes = _controller_topics(client.node, profile)
        profile = changed(profile, changes, "")
    is_remote = not profile.has_base or (profile.base.stops_by_itself and not profile.has_driver)
    if is_remote and not profile.base.use_sim_time and stamps_by_clock(client, profile):
        changes["base.use_sim_time"] = True
    if profile.base.prefers_added_camera and _has_added_camera(client.node, profile):
        changes["topics.camera"] = IMAGE_TOPIC
    return Discovered(changed(profile, changes, ""), changes, client.gate is not None)


def _controller_topics(node: Any, profile: Profile) -> dict[str, Any]:
    """Return the settings for a ros2_control base, whose topics are under its controller's name.

    Only nodes directly in the robot's namespace count: deeper ones belong to other robots.
    """
    namespace = profile.absolute_namespace
    names = {name for name, where in node.get_node_names_and_namespaces() if where == namespace}
    found = {}
    for topic, endings, endpoints_of in (
        (topics.COMMAND, ("cmd_vel", "cmd_vel_unstamped"), lambda name: subscribers(node, name)),
        (ODOMETRY_TOPIC, ("odom",), node.get_publishers_info_by_topic),
    ):
        if topic in profile.remappings or endpoints_of(profile.full_name(topic)):
            continue
        candidates = [
            f"{name}/{ending}"
            for name in names
            for ending in endings
            for endpoint in endpoints_of(profile.full_name(f"{name}/{ending}"))
            if (endpoint.node_namespace, endpoint.node_name) == (namespace, name)
        ]
        if len(candidates) == 1:
            found[f"topics.{topic}"] = candidates[0]
    return found


def _has_added_camera(node: Any, profile: Profile) -> bool:
    usual = f"{profile.absolute_namespace.rstrip('/')}/{IMAGE_TOPIC}"
    return bool(profile.devices.camera or find_camera(node, usual))


def stamps_by_clock(client: GateClient, profile: Profile, topic: str = "") -> bool:
    """Return whether a topic is stamped by /clock, which could be another simulation's.

    By default that is the odometry, or the joint states of an arm with no base.
    """
    topic = topic or (ODOMETRY_TOPIC if profile.has_base else JOINTS_TOPIC)
    if not client.node.count_publishers(topics.CLOCK):
        return False
    times_ns: dict[str, int] = {}

    def on_sensor(message: Any) -> None:
        times_ns["base"] = conversions.stamp_ns(message)

    def on_clock(message: Clock) -> None:
        times_ns["clock"] = conversions.time_ns(message.clock)

    subscribe = client.node.create_subscription
    subscribe(messages.sensor_class(topic), profile.full_name(topic), on_sensor, topics.BEST_EFFORT)
    clock = subscribe(Clock, topics.CLOCK, on_clock, topics.BEST_EFFORT)
    client.spin_until(lambda: len(times_ns) == 2, _STAMPS_S)
    client.node.destroy_subscription(clock)  # /clock may be published at 1 kHz.
    return len(times_ns) == 2 and abs(times_ns["base"] - times_ns["clock"]) < NS_PER_S
