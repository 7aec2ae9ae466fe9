"""Reads one demonstration: a bag of joint states and camera images."""

from collections.abc import Iterator
from typing import Any

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, NS_PER_S
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.sensors import SensorTopics, readings


def read_demonstration(bag: Bag, with_images: bool = True) -> Iterator[tuple[float, str, Any]]:
    """Yield the time in seconds, `joint_states` or `camera/image_raw`, and the reading.

    If several topics have joints, as of a leader and a follower, each name begins with its topic.
    """
    wanted, sensors = [JOINTS_TOPIC, *[IMAGE_TOPIC] * with_images], {}
    offered = SensorTopics(bag, wanted)
    for sensor in wanted:
        topics = offered.best(sensor, needs_colour=True)
        if len(topics) > 1 and sensor != JOINTS_TOPIC:
            raise UserError(f"several topics of {bag.path} could be {sensor}: {', '.join(topics)}")
        for topic in topics:
            if offered.is_grey(topic):
                raise UserError(f"{topic} in {bag.path} is grey, and objects are found by colour")
            sensors[topic] = sensor
    has_several = [*sensors.values()].count(JOINTS_TOPIC) > 1
    for time_ns, topic, reading in readings(bag, sensors):
        if has_several and sensors[topic] == JOINTS_TOPIC:
            reading = {f"{topic}/{name}": position for name, position in reading.items()}
        yield time_ns / NS_PER_S, sensors[topic], reading
