"""The `camera` node. It never repeats an image, so a stalled camera publishes nothing."""

from sensor_msgs.msg import CompressedImage, Image

from bbd_controller.core.signals import IMAGE_TOPIC, NS_PER_S
from bbd_controller.drivers.camera import Camera
from bbd_controller.messages.conversions import set_stamp
from bbd_controller.messages.images import COMPRESSED_SUFFIX, write_compressed
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.onboard_node import StatusPublisher, declare_profile


class CameraNode:
    def __init__(self, host: Host) -> None:
        devices, node = declare_profile(host).devices, host.node
        self._host, self._status = host, StatusPublisher(host, "capturing images")
        self._raw = node.create_publisher(Image, IMAGE_TOPIC, topics.RELIABLE)
        compressed = IMAGE_TOPIC + COMPRESSED_SUFFIX
        self._compressed = node.create_publisher(CompressedImage, compressed, topics.RELIABLE)
        self._camera = Camera(devices)
        host.every(1 / devices.camera_rate_hz, self._on_timer)

    def _on_timer(self) -> None:
        self._status.update(self._camera.problem)
        if (taken := self._camera.take()) is None:
            return
        image, age_s = taken
        stamp_ns = self._host.stamp_ns() - round(age_s * NS_PER_S)
        if self._raw.get_subscription_count():
            self._raw.publish(messages.sensor(IMAGE_TOPIC, image, stamp_ns))
        if self._compressed.get_subscription_count():
            write_compressed(compressed := CompressedImage(), image)
            set_stamp(compressed.header.stamp, stamp_ns)
            self._compressed.publish(compressed)

    def close(self) -> None:
        self._camera.close()
