"""The base of rclpy fakes: sensors that can be silenced or corrupted, and received diagnostics."""

import time

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import qos_profile_sensor_data

from tests.support.processes import wait_until


class FakeNode:
    def __init__(self, node, names=()):
        """Its sensors are best-effort. `names` has its own names for some topics."""
        self.node, self._names = node, dict(names)
        self.diagnostics = set()
        self.silent = set()
        self.corrupters = {}  # By topic, a function that alters each message before it is sent.
        self.last_valid = {}  # By topic, the last message that was not corrupted, and its time.
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)

    def name(self, topic):
        return self._names.get(topic, topic)

    def add_sensor(self, topic, period_s, read):
        """`read` returns a new message, or None."""

        def send():
            if topic not in self.silent and (message := read()) is not None:
                if corrupt := self.corrupters.get(topic):
                    corrupt(message)
                else:
                    self.last_valid[topic] = message, time.monotonic()
                publisher.publish(message)

        kind = type(read())
        publisher = self.node.create_publisher(kind, self.name(topic), qos_profile_sensor_data)
        self.node.create_timer(period_s, send)

    def _on_diagnostics(self, message):
        self.diagnostics.update(status.message for status in message.status)

    def wait_for_reason(self, text):
        wait_until(
            lambda: any(text in message for message in list(self.diagnostics)),
            f"{text!r} was reported",
        )
