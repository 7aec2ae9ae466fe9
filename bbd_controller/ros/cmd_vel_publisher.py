"""Publishes `cmd_vel` for the gate and the gate guard."""

import time
from typing import Any

from geometry_msgs import msg as geometry
from rclpy.duration import Duration

from bbd_controller.core.signals import ODOMETRY_TOPIC, STILL, Twist
from bbd_controller.messages import cdr, conversions, sensors
from bbd_controller.ros import raw_topics, topics
from bbd_controller.ros.host import Host
from bbd_controller.safety.heartbeat import Heartbeat

COMMAND_TYPES = {
    "geometry_msgs/msg/TwistStamped": geometry.TwistStamped,
    "geometry_msgs/msg/Twist": geometry.Twist,
}
_PASSIVE_NODES = ("_ros2cli_", "rosbag2_recorder")
_UNNAMED = "_NODE_NAME_UNKNOWN_"  # A topic may be discovered before its node.
_LAST_ZEROS = 3  # For a base that subscribes best-effort.
_RECHECK_S = 0.5


def subscribers(node: Any, topic: str) -> list[Any]:
    """Return a topic's subscriptions, except those of `ros2 topic echo` and `ros2 bag record`."""
    found = node.get_subscriptions_info_by_topic(topic)
    return [info for info in found if not info.node_name.startswith(_PASSIVE_NODES)]


class CmdVelPublisher:
    """Publishes Twist or TwistStamped to match the base, since a mismatch fails silently."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._publisher: Any = None
        self._type_name = ""
        self._matched, self._checked_s, self._connected = 0, 0.0, False
        self._message = cdr.blank(cdr.COMMAND)
        self._base_clock_ns: int | None = None
        self._copies = None
        if host.run_time_ns is None:  # In simulation the recorder subscribes to cmd_vel.
            kind = geometry.TwistStamped
            self._copies = host.node.create_publisher(kind, topics.APPLIED, topics.RELIABLE)
        self.is_acknowledged = False  # Whether the final zero was, after `close`.
        self.topic: str = host.node.resolve_topic_name(topics.COMMAND)

    def follow_odometry(self, timeout_s: float) -> Heartbeat:
        """Stamp commands with the time of the latest odometry, and return its heartbeat.

        diff_drive_controller computes a command's age from its stamp. Echoing the base's clock
        works under any clock offset, and makes backlogged commands look old.
        """
        node = self._host.node
        self._base_clock_ns = 0  # The controller treats a zero stamp as "now".
        heartbeat = Heartbeat(node.resolve_topic_name(ODOMETRY_TOPIC), timeout_s)

        def on_odometry(message: Any) -> None:
            self._base_clock_ns = conversions.stamp_ns(message)
            heartbeat.beat(self._host.now_s())

        raw_topics.subscribe(
            node, sensors.ODOMETRY.type_name, ODOMETRY_TOPIC, on_odometry, topics.BEST_EFFORT
        )
        return heartbeat

    def connect(self) -> bool:
        """Match the base's message type, and return whether a base is subscribed."""
        matched = self._publisher.get_subscription_count() if self._publisher else 0
        now_s = time.monotonic()
        if self._connected and matched == self._matched and now_s - self._checked_s < _RECHECK_S:
            return True
        node = self._host.node
        found = subscribers(node, self.topic)
        types = {info.topic_type for info in found}
        # A subscriber without a name yet may turn out to be `ros2 topic echo` or the like.
        named = {info.topic_type for info in found if info.node_name != _UNNAMED}
        self._matched, self._checked_s = matched, now_s if self._type_name in named else 0.0
        self._connected = bool(matched) and self._type_name in types
        # Never drop a type that has a subscriber: it may be the base, which would keep driving.
        if self._type_name not in types and (usable := [t for t in COMMAND_TYPES if t in types]):
            if self._publisher:
                node.destroy_publisher(self._publisher)
            self._type_name = max(usable, key=named.__contains__)
            kind = COMMAND_TYPES[self._type_name]
            self._publisher = node.create_publisher(kind, topics.COMMAND, topics.RELIABLE)
        return self._connected

    def send(self, twist: Twist, stamp_ns: int) -> None:
        if self._publisher is None:
            return
        base_clock_ns = stamp_ns if self._base_clock_ns is None else self._base_clock_ns
        conversions.set_command(message := self._message, twist, base_clock_ns)
        self._publisher.publish(
            cdr.encode(message if self._type_name == cdr.COMMAND else message.twist)
        )
        if self._copies:
            conversions.set_stamp(message.header.stamp, stamp_ns)
            self._copies.publish(cdr.encode(message))

    def close(self, stamp_ns: int) -> None:
        """Publish a final zero, and wait for it to be acknowledged."""
        if self._publisher is None:
            return
        for _ in range(_LAST_ZEROS):
            self.send(STILL, stamp_ns)
            time.sleep(0.01)
        self.is_acknowledged = self._publisher.wait_for_all_acked(Duration(seconds=0.5))
