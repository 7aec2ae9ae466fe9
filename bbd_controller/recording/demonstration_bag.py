"""Writes and reads one demonstration: a bag of joint states and camera images."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, NS_PER_S
from bbd_controller.messages import cdr, conversions, images
from bbd_controller.recording import manifest
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.sensors import SensorTopics, readings
from bbd_controller.recording.writer import BagWriter

_JOINTS, _IMAGES = (f"/{manifest.RECORDED}/{name}" for name in (JOINTS_TOPIC, manifest.PICTURES))


class DemonstrationWriter:
    def __init__(self, folder: Path) -> None:
        self._writer = BagWriter(folder)
        self._joints, self._image = cdr.blank(cdr.JOINTS), cdr.blank(cdr.COMPRESSED)
        self._writer.add_topic(_JOINTS, cdr.JOINTS, latched=False)
        self._writer.add_topic(_IMAGES, cdr.COMPRESSED, latched=False)
        self.close = self._writer.close

    def add_joints(self, angles_rad: Mapping[str, float], time_ns: int) -> None:
        conversions.set_effectors(self._joints, angles_rad, time_ns)
        self._writer.write(_JOINTS, time_ns, cdr.encode(self._joints))
        self._writer.flush_if_due()

    def add_image(self, image: np.ndarray, time_ns: int) -> None:
        images.write_compressed(self._image, image)
        conversions.set_stamp(self._image.header.stamp, time_ns)
        self._writer.write(_IMAGES, time_ns, cdr.encode(self._image))


def read_demonstration(bag: Bag, with_images: bool = True) -> Iterator[tuple[float, str, Any]]:
    """Yield the time in seconds, `joint_states` or `camera/image_raw`, and the reading."""
    wanted, sensors = [JOINTS_TOPIC, *[IMAGE_TOPIC] * with_images], {}
    offered = SensorTopics(bag, wanted)
    for sensor in wanted:
        if len(topics := offered.best(sensor, needs_colour=True)) > 1:
            raise UserError(f"several topics of {bag.path} could be {sensor}: {', '.join(topics)}")
        for topic in topics:
            if offered.is_grey(topic):
                raise UserError(f"{topic} in {bag.path} is grey, and objects are found by colour")
            sensors[topic] = sensor
    for time_ns, topic, reading in readings(bag, sensors):
        yield time_ns / NS_PER_S, sensors[topic], reading
