"""Publishes the simulator's clock and sensors, and keeps each tick until the recorder has it."""

import time
from collections import deque
from typing import Any, NamedTuple

from rosgraph_msgs.msg import Clock

from bbd_controller.core.signals import ODOMETRY_TOPIC, Readings
from bbd_controller.messages import conversions
from bbd_controller.ros import topics
from bbd_controller.ros.answers import MAX_UNRECORDED
from bbd_controller.ros.host import Host
from bbd_controller.ros.raw_topics import SensorPublisher
from bbd_controller.runtime.setup import Setup

_MAX_UNRECORDED_S = 0.1  # After this, a message to the recorder may have been lost.


class _Tick(NamedTuple):
    time_ns: int
    ended_s: float  # On the steady clock.
    messages: list[tuple[Any, bytes]]  # Each with its publisher.


class ReadingPublisher:
    def __init__(self, host: Host, setup: Setup, sensor_topics: list[str]) -> None:
        self._clock = host.node.create_publisher(Clock, topics.CLOCK, topics.RELIABLE)
        self._time = Clock()
        self._sensors = {
            topic: SensorPublisher(host.node, topic, setup.message_type(topic))
            # Few brains wait for odometry, so it goes last.
            for topic in sorted(sensor_topics, key=ODOMETRY_TOPIC.__eq__)
        }
        self._latest: list[tuple[Any, bytes]] = []
        self.unrecorded: deque[_Tick] = deque()

    def publish(self, readings: Readings, now_ns: int) -> None:
        if self._clock.get_subscription_count():
            conversions.set_stamp(self._time.clock, now_ns)
            self._clock.publish(self._time)
        self._latest = [
            (sensor.publisher, sensor.publish(readings[topic], now_ns))
            for topic, sensor in self._sensors.items()
            if topic in readings
        ]

    def keep(self, time_ns: int) -> None:
        """Keep the tick that was published last, which has just ended."""
        self.unrecorded.append(_Tick(time_ns, time.monotonic(), self._latest))

    def forget(self, recorded_ns: int) -> None:
        while self.unrecorded and self.unrecorded[0].time_ns <= recorded_ns:
            self.unrecorded.popleft()

    def repeat_oldest(self) -> int:
        """Publish the oldest tick that is kept again, without the clock, and return its time."""
        for publisher, data in self.unrecorded[0].messages:
            publisher.publish(data)
        return self.unrecorded[0].time_ns

    @property
    def is_recorder_behind(self) -> bool:
        kept = self.unrecorded
        return bool(kept) and (
            len(kept) >= MAX_UNRECORDED or time.monotonic() - kept[0].ended_s > _MAX_UNRECORDED_S
        )
