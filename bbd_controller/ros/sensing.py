"""Subscribing to a real robot's sensors."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from sensor_msgs.msg import CompressedImage, Image

from bbd_controller.core import conversions, images
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host

_LOOK_S = 0.25
_COMPRESSED = "sensor_msgs/msg/CompressedImage"
# Is given a function that returns the reading, so that a picture is decoded only if it is wanted.
# For a damaged picture that returns None.
OnReading = Callable[[Callable[[], Any]], None]


def subscribe(host: Host, topic: str, on_reading: OnReading) -> None:
    if topic == IMAGE_TOPIC:
        _CameraFeed(host, on_reading)
        return
    read = conversions.SENSORS[topic].read

    def on_message(message: Any) -> None:
        on_reading(lambda: read(message))

    host.node.create_subscription(
        messages.sensor_class(topic), topic, on_message, topics.BEST_EFFORT
    )


def find_camera(node: Any, name: str) -> tuple[str, Any] | None:
    """Return the topic and type to take a camera by: compressed if it can be, to spare the link."""
    for topic in (f"{name}/compressed", name):
        if any(info.topic_type == _COMPRESSED for info in node.get_publishers_info_by_topic(topic)):
            return topic, CompressedImage
    return (name, Image) if node.count_publishers(name) else None


def read_picture(message: Any) -> Any:
    is_raw = isinstance(message, Image)
    return images.read_image(message) if is_raw else images.read_compressed(message)


class _CameraFeed:
    def __init__(self, host: Host, on_reading: OnReading) -> None:
        self._node, self._on_reading = host.node, on_reading
        self._stamp_ns, self._has_worked = 0, False
        import_module("cv2")  # Now: it loads for longer than the gate waits for a first tick.
        self._timer = host.every(_LOOK_S, self._look)

    def _look(self) -> None:
        if found := find_camera(self._node, self._node.resolve_topic_name(IMAGE_TOPIC)):
            self._node.create_subscription(found[1], found[0], self._on_message, topics.BEST_EFFORT)
            self._timer.cancel()

    def _on_message(self, message: Any) -> None:
        before_ns, self._stamp_ns = self._stamp_ns, conversions.stamp_ns(message)
        if self._stamp_ns != before_ns or not before_ns:  # A stalled driver may repeat a picture.
            self._on_reading(lambda: self._read(message))

    def _read(self, message: Any) -> Any:
        """A camera that is set wrong must be mended. A damaged picture is only a lost one."""
        try:
            picture = read_picture(message)
        except UserError:
            if not self._has_worked:
                raise
            return None
        self._has_worked = True
        return picture
