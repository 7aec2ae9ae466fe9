"""The publisher of `cmd_vel`, for the gate and its guard."""

import time
from typing import Any

from geometry_msgs import msg as geometry
from rclpy.duration import Duration

from bbd_controller.core import conversions
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.ros import topics
from bbd_controller.ros.host import Host

_TYPES = {
    "geometry_msgs/msg/TwistStamped": geometry.TwistStamped,
    "geometry_msgs/msg/Twist": geometry.Twist,
}
_LAST_ZEROS = 3  # For a base that subscribes best-effort.


class BaseLink:
    """Sends whichever type the base subscribes to: the wrong one gives no motion and no error."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._publisher: Any = None
        self._kind: Any = None
        self._message = geometry.TwistStamped()
        self._copies = None
        if host.run_time_ns is None:  # In a simulation the recorder takes cmd_vel itself.
            self._copies = host.node.create_publisher(
                type(self._message), topics.APPLIED, topics.RELIABLE
            )
        self.topic: str = host.node.resolve_topic_name(topics.COMMAND)

    def connect(self) -> bool:
        """Look for the base unless it is there already, and return whether it is."""
        if self._publisher and self._publisher.get_subscription_count():
            return True
        node = self._host.node
        taken = {info.topic_type for info in node.get_subscriptions_info_by_topic(self.topic)}
        kind = next((kind for name, kind in _TYPES.items() if name in taken), None)
        if kind and kind is not self._kind:
            if self._publisher:
                node.destroy_publisher(self._publisher)
            self._publisher = node.create_publisher(kind, topics.COMMAND, topics.RELIABLE)
            self._kind = kind
        return False

    def send(self, twist: Twist, stamp_ns: int) -> None:
        if self._publisher is None:
            return
        conversions.set_command(self._message, twist, stamp_ns)
        self._publisher.publish(
            self._message if self._kind is geometry.TwistStamped else self._message.twist
        )
        if self._copies:
            self._copies.publish(self._message)

    def close(self, stamp_ns: int) -> None:
        """Leave the base with zero, and wait until it has it."""
        if self._publisher is None:
            return
        for _ in range(_LAST_ZEROS):
            self.send(STILL, stamp_ns)
            time.sleep(0.01)
        self._publisher.wait_for_all_acked(Duration(seconds=0.5))
