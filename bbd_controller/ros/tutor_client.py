"""The client of `bbd tutor`: it records sensors, and for a NAO sends the gate zero requests."""

import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import String

from bbd_controller.core.errors import Failure, UserError
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, STILL, Request
from bbd_controller.messages import conversions
from bbd_controller.messages.sensors import JOINTS
from bbd_controller.ros import messages, topics
from bbd_controller.ros.gate_client import GateClient
from bbd_controller.ros.sensor_subscriptions import CameraSubscription, decode_image

_QUEUE = QoSProfile(depth=50, reliability=ReliabilityPolicy.BEST_EFFORT)
_PERIOD_S, _PATIENCE_S = 0.05, 10.0


class TutorClient:
    """It publishes nothing until `request_stillness`. The camera is recorded if there is one."""

    def __init__(
        self, client: GateClient, profile: Profile, on_reading: Callable[[str, Any, int], None]
    ) -> None:
        """`on_reading` is called with a topic, its reading and its stamp."""
        self._client, self._profile, self._on_reading = client, profile, on_reading
        self._session, node = uuid.uuid4().hex[:8], client.node
        self._received_ns: dict[str, int | None] = dict.fromkeys((JOINTS_TOPIC, IMAGE_TOPIC))
        self.joints: dict[str, float] = {}  # The first that were heard.
        kind = messages.sensor_class(JOINTS_TOPIC)
        node.create_subscription(kind, profile.full_name(JOINTS_TOPIC), self._on_joints, _QUEUE)
        self._camera = CameraSubscription(node, profile.full_name(IMAGE_TOPIC), self._on_image)
        self._search = node.create_timer(_PERIOD_S, self._find_camera)

    def _find_camera(self) -> None:
        if self._camera.try_subscribe():
            self._search.cancel()

    def _on_joints(self, message: Any) -> None:
        self._take(JOINTS_TOPIC, reading := JOINTS.read(message), message)
        self.joints = self.joints or reading

    def _on_image(self, message: Any) -> None:
        with suppress(UserError):  # It shows as a gap.
            self._take(IMAGE_TOPIC, decode_image(message), message)

    def _take(self, topic: str, reading: Any, message: Any) -> None:
        self._received_ns[topic] = time.monotonic_ns()
        self._on_reading(topic, reading, conversions.stamp_ns(message) or time.time_ns())

    def wait_for_joints(self) -> None:
        self._client.spin_until(lambda: self.joints, _PATIENCE_S)
        if not self.joints:
            name, types = (
                self._profile.full_name(JOINTS_TOPIC),
                self._client.node.get_topic_names_and_types(),
            )
            others = [topic for topic, own in types if JOINTS.type_name in own and topic != name]
            advice = f"for {' or '.join(others)}, give --namespace or --set topics.joint_states=..."
            raise Failure(
                f"no joint's position came on {name} in {_PATIENCE_S:g} s; "
                + (advice if others else "start the robot's driver, and check ROS_DOMAIN_ID")
            )

    def request_stillness(self) -> None:
        """Act as a brain that asks for nothing, so that the gate can be armed."""
        node, name = self._client.node, self._profile.full_name(topics.REQUEST)
        self._requests = node.create_publisher(String, name, topics.RELIABLE)
        node.create_timer(_PERIOD_S, self._publish_request)

    def _publish_request(self) -> None:
        if gate := self._client.gate:
            now_ns = time.monotonic_ns()
            ages_ns = {topic: ns and now_ns - ns for topic, ns in self._received_ns.items()}
            request = Request(self._session, gate.token_ns, STILL, ages_ns)
            self._requests.publish(String(data=conversions.REQUEST.write(request)))
