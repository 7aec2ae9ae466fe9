"""Publishes the brain's tick records for the recorder."""

from array import array

from rclpy.duration import Duration
from std_msgs.msg import Int64, UInt8MultiArray

from bbd_controller.ros import topics
from bbd_controller.ros.host import Host


class TickPublisher:
    """Holds a tick's record until its request is published, and never waits for the recorder."""

    def __init__(self, host: Host, counting: bool) -> None:
        """If `counting`, the recorder's count of received records limits how many are sent."""
        node = host.node
        self._publisher = node.create_publisher(UInt8MultiArray, topics.TICKS, topics.LOSSLESS)
        self._record: bytes | None = None
        self._message, self._sent = UInt8MultiArray(), 0
        self.taken: int | None = None  # None until the recorder is heard.
        if counting:
            node.create_subscription(Int64, topics.RECORDED, self._on_taken, topics.BEST_EFFORT)

    def _on_taken(self, message: Int64) -> None:
        self.taken = message.data

    def has_room(self) -> bool:
        """Return whether DDS could still resend every record that the recorder lacks."""
        return self.taken is None or self._sent - self.taken < topics.LOSSLESS.depth

    def hold(self, record: bytes) -> None:
        self._record = record

    def send(self) -> None:
        if self._record is not None:
            self._message.data = array("B", self._record)
            self._publisher.publish(self._message)
            self._record, self._sent = None, self._sent + 1

    def close(self) -> None:
        # Fast DDS resends a lost record only at its next heartbeat, which may be 3 s away.
        self._publisher.wait_for_all_acked(Duration(seconds=0.5 if self.taken is None else 3.3))
