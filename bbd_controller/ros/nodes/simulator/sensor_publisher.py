"""Publishes the simulator's clock and sensors, and keeps each tick until the recorder has it."""

import time
from collections import deque
from typing import Any, NamedTuple

from rosgraph_msgs.msg import Clock

from bbd_controller.core.signals import ODOMETRY_TOPIC, Readings
from bbd_controller.messages import cdr, conversions
from bbd_controller.ros import messages, topics
from bbd_controller.ros.answers import MAX_UNRECORDED
from bbd_controller.ros.host import Host
from bbd_controller.runtime.setup import Setup

_MAX_UNRECORDED_S = 0.1  # After this, a message to the recorder may have been lost.


class _Tick(NamedTuple):
    time_ns: int
    ended_s: float  # On the steady clock.
    messages: list[tuple[Any, bytes]]  # Each with its publisher.


class SensorPublisher:
    def __init__(self, host: Host, setup: Setup, sensor_topics: list[str]) -> None:
        create = host.node.create_publisher
        self._clock, self._time = create(Clock, topics.CLOCK, topics.RELIABLE), Clock()
        self._sensors = [
            (topic, create(kind, topic, topics.RELIABLE), cdr.blank(each.type_name), each.write)
            # Few brains wait for odometry, so it goes last.
            for topic in sorted(sensor_topics, key=ODOMETRY_TOPIC.__eq__)
            for each in [setup.message_type(topic)]
            for kind in [messages.sensor_class(topic, each)]
        ]
        self._latest: list[tuple[Any, bytes]] = []
        self.unrecorded: deque[_Tick] = deque()

    def publish(self, readings: Readings, now_ns: int) -> None:
        if self._clock.get_subscription_count():
            conversions.set_stamp(self._time.clock, now_ns)
            self._clock.publish(self._time)
        self._latest = []
        for topic, publisher, message, write in self._sensors:
            if topic in readings:
                write(message, readings[topic])
                conversions.set_stamp(message.header.stamp, now_ns)
                publisher.publish(data := cdr.encode(message))
                self._latest.append((publisher, data))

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
