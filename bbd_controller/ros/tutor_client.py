"""The client of `bbd tutor`: records sensors, and sends the gate zero requests as a brain."""

import time
import uuid
from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, STILL, Request
from bbd_controller.messages import conversions
from bbd_controller.messages.sensors import default_type
from bbd_controller.ros import messages, topics
from bbd_controller.ros.gate_client import GateClient

_QUEUE = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
_PERIOD_S = 0.05


class TutorClient:
    def __init__(
        self, client: GateClient, profile: Profile, on_reading: Callable[[str, Any, int], None]
    ) -> None:
        """`on_reading` is called with a topic, its reading and its stamp."""
        self._client, self._on_reading, node = client, on_reading, client.node
        self._session = uuid.uuid4().hex[:8]
        self._received_ns: dict[str, int | None] = dict.fromkeys((JOINTS_TOPIC, IMAGE_TOPIC))
        for topic in self._received_ns:
            kind, callback = messages.sensor_class(topic), partial(self._on_message, topic)
            node.create_subscription(kind, profile.full_name(topic), callback, _QUEUE)
        name = profile.full_name(topics.REQUEST)
        self._requests = node.create_publisher(String, name, topics.RELIABLE)
        node.create_timer(_PERIOD_S, self._publish_request)

    def _on_message(self, topic: str, message: Any) -> None:
        self._received_ns[topic] = time.monotonic_ns()
        reading = default_type(topic).read(message)
        self._on_reading(topic, reading, conversions.stamp_ns(message))

    def _publish_request(self) -> None:
        if gate := self._client.gate:
            now_ns = time.monotonic_ns()
            ages_ns = {topic: ns and now_ns - ns for topic, ns in self._received_ns.items()}
            request = Request(self._session, gate.token_ns, STILL, ages_ns)
            self._requests.publish(String(data=conversions.REQUEST.write(request)))
