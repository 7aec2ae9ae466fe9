"""Reads a real robot's scans, and finds the lidar's mount from tf_static or the URDF."""

import time
from functools import partial
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import String

from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import SCAN_TOPIC, Scan
from bbd_controller.messages import conversions, sensors
from bbd_controller.ros import messages, topics
from bbd_controller.safety import mounts

REPEATED = "repeats its stamp, so its driver has stalled"
_DELIVERY_S = 4.0  # Timeout for a latched message; a volatile publisher never sends one.
_GLOBAL_TF = "/tf_static"


class Lidar:
    def __init__(self, node: Node, profile: Profile) -> None:
        self._node, self._profile = node, profile
        self._frame: str | None = None
        self._stamp_ns = 0
        self._received: set[str] = set()
        self._advertised_s: dict[str, float] = {}
        self._published: dict[str, mounts.Frames] = {}  # By topic, the most trusted first.
        if messages.TRANSFORMS:
            for topic in dict.fromkeys((profile.full_name("tf_static"), _GLOBAL_TF)):
                self._subscribe(messages.TRANSFORMS, topic, self._on_transforms)
        self._subscribe(String, profile.full_name("robot_description"), self._on_description)
        self.located = mounts.Located()

    def _subscribe(self, kind: Any, topic: str, callback: Any) -> None:
        self._published[topic] = {}
        self._node.create_subscription(kind, topic, partial(callback, topic), topics.ALL_LATCHED)

    def _on_transforms(self, topic: str, message: Any) -> None:
        self._store(topic, self._published[topic] | mounts.frames_of_transforms(message.transforms))

    def _on_description(self, topic: str, message: String) -> None:
        self._store(topic, mounts.frames_of_urdf(message.data))

    def _store(self, topic: str, frames: mounts.Frames) -> None:
        self._received.add(topic)
        self._published[topic] = frames
        self._locate()

    def _locate(self) -> None:
        if self._frame is None:
            return
        published = dict(self._published)
        # On the global topic, a frame that lacks the robot's name may be another robot's.
        if not mounts.is_named_for(self._frame, self._profile.absolute_namespace):
            published.pop(_GLOBAL_TF, None)
        self.located = mounts.locate(self._frame, published, self._profile.lidar_mount)

    def read(self, message: LaserScan) -> Scan | None:
        """Return None for a scan that repeats the stamp of the one before."""
        if message.header.frame_id != self._frame:
            self._frame = message.header.frame_id
            self._locate()
        before_ns, self._stamp_ns = self._stamp_ns, conversions.stamp_ns(message)
        if before_ns and before_ns == self._stamp_ns:
            return None
        scan: Scan = sensors.SCAN.read(message)
        return scan._replace(mount=self.located.mount)

    def awaited(self) -> str:
        """Return which advertised topic has yet to deliver, and so delays arming, if any."""
        what, topics_due = "the lidar's mount", self._published.keys() - self._received
        if self._frame is None:  # The gate itself waits for a lidar that the profile has.
            scan = self._node.resolve_topic_name(SCAN_TOPIC)
            what, topics_due = "the first scan", set() if self._profile.lidar.fitted else {scan}
        now_s = time.monotonic()
        for topic in filter(self._node.count_publishers, topics_due):
            if now_s - self._advertised_s.setdefault(topic, now_s) < _DELIVERY_S:
                return f"waiting for {what} on {topic}"
        return ""
