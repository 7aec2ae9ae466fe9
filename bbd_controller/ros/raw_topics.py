"""Publishers and subscriptions that pass CDR to and from rclpy, for the topics of every tick.

rclpy converts a message through a Python property for each field, which takes several times as
long as messages/cdr.py.
"""

from collections.abc import Callable
from typing import Any, cast

from rclpy.node import Node
from rclpy.qos import QoSProfile

from bbd_controller.messages import cdr, conversions
from bbd_controller.messages.sensors import MessageType, default_type
from bbd_controller.ros import topics
from bbd_controller.ros.messages import message_class


class SensorPublisher:
    def __init__(
        self,
        node: Node,
        topic: str,
        declared: MessageType | None = None,
        qos: QoSProfile = topics.RELIABLE,
    ) -> None:
        type_name, _, self._write = declared or default_type(topic)
        self._message = cdr.blank(type_name)
        self.publisher = node.create_publisher(message_class(type_name), topic, qos)

    def publish(self, reading: Any, stamp_ns: int) -> bytes:
        """Return what was published, which `publisher` can publish again."""
        self._write(self._message, reading)
        conversions.set_stamp(self._message.header.stamp, stamp_ns)
        self.publisher.publish(data := cdr.encode(self._message))
        return data


def subscribe(
    node: Node,
    type_name: str,
    topic: str,
    callback: Callable[[Any], None],
    qos: QoSProfile,
    **options: Any,
) -> None:
    """Like rclpy's own subscriptions, it drops a message that cannot be decoded."""

    def decode(data: bytes) -> None:
        # Its arrays are views of the data, and must be writable, as rclpy's are.
        if (message := cdr.decode(cast(bytes, bytearray(data)), type_name)) is not None:
            callback(message)

    node.create_subscription(message_class(type_name), topic, decode, qos, raw=True, **options)
