"""Subscribes to a real robot's sensors."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CompressedImage, Image

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC
from bbd_controller.messages import conversions, images
from bbd_controller.messages.sensors import MessageType, default_type
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host

_DISCOVERY_PERIOD_S = 0.25
COMPRESSED_TYPE = "sensor_msgs/msg/CompressedImage"
# In a queue of one, the last publisher of joint states to send would hide all the others.
_SHARED = QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT)
# Receives a function that returns the reading, so that an image is decoded only if it is needed.
# That function returns None for a corrupt image.
OnReading = Callable[[Callable[[], Any]], None]


def sensor_qos(topic: str) -> QoSProfile:
    return _SHARED if topic == JOINTS_TOPIC else topics.BEST_EFFORT


def subscribe(
    host: Host,
    topic: str,
    on_reading: OnReading,
    needs_colour: bool = False,
    declared: MessageType | None = None,
) -> None:
    if topic == IMAGE_TOPIC:
        _CameraFeed(host, on_reading, needs_colour)
        return
    kind, read = messages.sensor_class(topic, declared), (declared or default_type(topic)).read

    def on_message(message: Any) -> None:
        on_reading(lambda: read(message))

    host.node.create_subscription(kind, topic, on_message, sensor_qos(topic))


def find_camera(node: Any, name: str) -> tuple[str, Any] | None:
    """Return a camera's topic and type: the compressed one if it exists, to save bandwidth."""
    for topic in (name + images.COMPRESSED_SUFFIX, name):
        if any(
            info.topic_type == COMPRESSED_TYPE for info in node.get_publishers_info_by_topic(topic)
        ):
            return topic, CompressedImage
    return (name, Image) if node.count_publishers(name) else None


def decode_image(message: Any) -> Any:
    is_raw = isinstance(message, Image)
    return images.read_image(message) if is_raw else images.read_compressed(message)


class CameraSubscription:
    """Subscribes to a camera's compressed topic, and falls back to the raw one if unusable.

    image_transport offers a compressed topic for any encoding, but sends Bayer and some YUV
    images on it in grey, and those that cv_bridge cannot convert as empty messages.
    """

    def __init__(
        self, node: Any, name: str, on_message: Callable[[Any], None], needs_colour: bool = False
    ) -> None:
        self._node, self._name, self.topic = node, name, name
        self._on_message, self._needs_colour = on_message, needs_colour
        self._subscription: Any = None
        self._may_fall_back = False

    def try_subscribe(self) -> bool:
        """Subscribe if the camera is there, and return whether it is."""
        if found := find_camera(self._node, self._name):
            self._subscribe(*found)
        return found is not None

    def _subscribe(self, topic: str, kind: Any) -> None:
        self.topic, self._may_fall_back = topic, topic != self._name
        qos = topics.BEST_EFFORT
        self._subscription = self._node.create_subscription(kind, topic, self._take, qos)

    def _take(self, message: Any) -> None:
        self._may_fall_back = self._may_fall_back and not self._is_usable(message)
        if self._may_fall_back and self._node.count_publishers(self._name):
            self._node.destroy_subscription(self._subscription)
            self._subscribe(self._name, Image)
        else:
            self._on_message(message)

    def _is_usable(self, message: Any) -> bool:
        try:
            return decode_image(message).ndim == 3 or not self._needs_colour
        except UserError:
            return False


class _CameraFeed:
    def __init__(self, host: Host, on_reading: OnReading, needs_colour: bool) -> None:
        self._on_reading, self._needs_colour = on_reading, needs_colour
        self._stamp_ns, self._has_worked = 0, False
        import_module("cv2")  # Now: it loads for longer than the gate waits for a first tick.
        name = host.node.resolve_topic_name(IMAGE_TOPIC)
        self._camera = CameraSubscription(host.node, name, self._on_message, needs_colour)
        self._timer = host.every(_DISCOVERY_PERIOD_S, self._try_subscribe)

    def _try_subscribe(self) -> None:
        if self._camera.try_subscribe():
            self._timer.cancel()

    def _on_message(self, message: Any) -> None:
        before_ns, self._stamp_ns = self._stamp_ns, conversions.stamp_ns(message)
        if self._stamp_ns != before_ns or not before_ns:  # A stalled driver may repeat an image.
            self._on_reading(lambda: self._read(message))

    def _read(self, message: Any) -> Any:
        """Raise if the camera is misconfigured. After one good image, a corrupt one is skipped."""
        try:
            image = decode_image(message)
        except UserError as error:
            if not self._has_worked:
                raise UserError(f"{self._camera.topic}: {error}") from None
            return None
        if self._needs_colour and image.ndim == 2:
            raise UserError(f"{self._camera.topic} is grey, and this experiment needs colour")
        self._has_worked = True
        return image
