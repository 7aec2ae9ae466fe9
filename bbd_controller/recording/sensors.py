"""Finds the topics of a bag that can stand for a robot's sensors, and reads them."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import IMAGE_TOPIC
from bbd_controller.messages import cdr, images
from bbd_controller.messages.sensors import MessageType, default_type
from bbd_controller.recording.bag import Bag
from bbd_controller.recording.storage import Topic

_MAX_TRIES = 10  # Messages of a topic, to find one that can be read.
_TypeOf = Callable[[str], MessageType]  # The message type of each sensor.


def types_of(sensor: str, kind: MessageType) -> tuple[str, ...]:
    return kind.type_name, *[cdr.COMPRESSED] * (sensor == IMAGE_TOPIC)


def _read(kind: MessageType, topic: Topic, data: bytes) -> Any:
    read = images.read_compressed if topic.type_name == cdr.COMPRESSED else kind.read
    return read(cdr.parse(data, topic.type_name))


def _is_named_for(sensor: str, topic: str) -> bool:
    return f"/{topic}".removesuffix(images.COMPRESSED_SUFFIX).endswith(f"/{sensor}")


class SensorTopics:
    """The topics that have messages of each sensor's type. Making it takes a pass over the bag."""

    def __init__(self, bag: Bag, sensors: Collection[str], type_of: _TypeOf = default_type) -> None:
        self._samples: dict[str, dict[str, Any]] = {sensor: {} for sensor in sensors}
        kinds = {kind for sensor in sensors for kind in types_of(sensor, type_of(sensor))}
        tries: Counter[str] = Counter()
        for topic, _, data in bag.messages(lambda topic: topic.type_name in kinds):
            tries[topic.name] += 1
            if tries[topic.name] > _MAX_TRIES:
                continue
            for sensor, samples in self._samples.items():
                has_type = topic.type_name in types_of(sensor, type_of(sensor))
                if has_type and samples.setdefault(topic.name) is None:
                    with suppress(UserError):
                        samples[topic.name] = _read(type_of(sensor), topic, data)

    def of_type(self, sensor: str) -> list[str]:
        return list(self._samples[sensor])

    def is_grey(self, topic: str) -> bool:
        return getattr(self._samples.get(IMAGE_TOPIC, {}).get(topic), "ndim", 0) == 2

    def best(self, sensor: str, needs_colour: bool) -> list[str]:
        """Return the topics that fit a sensor best. If there are several, the user must choose."""
        samples = self._samples[sensor]
        others = self._samples.keys() - {sensor}
        found = [t for t in samples if not any(_is_named_for(other, t) for other in others)]
        preferences: list[Callable[[str], bool]] = [
            lambda topic: _is_named_for(sensor, topic),
            lambda topic: samples[topic] is not None,  # A depth image cannot be read.
            lambda topic: not (needs_colour and self.is_grey(topic)),
        ]
        for is_preferred in preferences:
            found = [*filter(is_preferred, found)] or found
        copies = {topic + images.COMPRESSED_SUFFIX for topic in found}
        return [topic for topic in found if topic not in copies]


def readings(
    bag: Bag, sensors: Mapping[str, str], type_of: _TypeOf = default_type
) -> Iterator[tuple[int, str, Any]]:
    """Yield the time in ns, the topic and the reading. `sensors` gives each topic's sensor.

    A message that cannot be read is skipped, and counted in the bag's problems.
    """
    for topic, time_ns, data in bag.messages(lambda topic: topic.name in sensors):
        kind = type_of(sensor := sensors[topic.name])
        if topic.type_name in types_of(sensor, kind):
            try:
                reading = _read(kind, topic, data)
            except UserError as error:
                bag.skip(topic.name, str(error))
            else:
                yield time_ns, topic.name, reading
