"""Writes a rosbag2 bag in MCAP storage."""

import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from bbd_controller.core.errors import Failure
from bbd_controller.core.files import atomic
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.messages import cdr, images
from bbd_controller.messages.cdr_layout import Encode, stamped_encoder
from bbd_controller.messages.sensors import MessageType
from bbd_controller.recording.bag import METADATA_FILE, METADATA_ROOT
from bbd_controller.recording.mcap_writer import McapWriter

JPEG = MessageType(cdr.COMPRESSED, images.read_compressed, images.write_compressed)
FLUSH_NS = NS_PER_S // 2  # In run time and in wall time. A kill loses at most this much.
# Humble's rosbag2 cannot read the QoS of version 9, and later ones read both.
_METADATA_VERSION = 8
_INFINITE = {"sec": 9223372036, "nsec": 854775807}  # RMW_DURATION_INFINITE
_KEEP_LAST, _RELIABLE, _AUTOMATIC, _TRANSIENT_LOCAL, _VOLATILE = 1, 1, 1, 1, 2  # rmw's enum values.


@cache
def _offered_qos(latched: bool) -> str:
    """Return the QoS that `ros2 bag play` will offer, as YAML. Reliable suits any subscriber."""
    profile = {
        "history": _KEEP_LAST,
        "depth": 10,
        "reliability": _RELIABLE,
        "durability": _TRANSIENT_LOCAL if latched else _VOLATILE,
        "deadline": dict(_INFINITE),
        "lifespan": dict(_INFINITE),
        "liveliness": _AUTOMATIC,
        "liveliness_lease_duration": dict(_INFINITE),
        "avoid_ros_namespace_conventions": False,
    }
    return yaml.safe_dump([profile])


class _Topic(NamedTuple):
    channel: int
    metadata: dict[str, str]


class BagWriter:
    """Topics are named without `prefix`, which each has in the bag."""

    def __init__(self, folder: Path, prefix: str = "") -> None:
        self._prefix = prefix
        self._folder, self._path = folder, folder / f"{folder.name}_0.mcap"
        self._topics: dict[str, _Topic] = {}
        self._encoders: dict[str, Encode] = {}  # By topic.
        self._schemas: dict[str, int] = {}
        self._last_ns = self._flushed_ns = 0
        self._flushed_wall_ns = time.monotonic_ns()
        self.failed = False
        folder.mkdir()
        self._mcap = McapWriter(self._path, "ros2")

    def add_topic(self, name: str, type_name: str, latched: bool = False) -> None:
        """Add a topic, unless the bag has it."""
        if name in self._topics:
            return
        topic = self._prefix + name
        definition, type_hash = cdr.definition(type_name)
        if type_name not in self._schemas:
            schema = self._mcap.add_schema(type_name, "ros2msg", definition.encode())
            self._schemas[type_name] = schema
        qos = _offered_qos(latched)
        extras = {"offered_qos_profiles": qos, "topic_type_hash": type_hash}
        channel = self._mcap.add_channel(topic, "cdr", self._schemas[type_name], extras)
        metadata = {
            "name": topic,
            "type": type_name,
            "serialization_format": "cdr",
            "offered_qos_profiles": qos,
            "type_description_hash": type_hash,
        }
        self._topics[name] = _Topic(channel, metadata)

    def write(self, name: str, time_ns: int, data: bytes | bytearray) -> None:
        if time_ns > self._last_ns:
            self._last_ns = time_ns
        try:
            self._mcap.add_message(self._topics[name].channel, time_ns, data)
        except OSError as error:
            raise self._failure(error) from None

    def write_reading(self, name: str, kind: MessageType, time_ns: int, reading: Any) -> None:
        if name not in self._encoders:
            self.add_topic(name, kind.type_name)
            self._encoders[name] = stamped_encoder(cdr.blank(kind.type_name), kind.write)
        self.write(name, time_ns, self._encoders[name](time_ns, reading))

    def flush_if_due(self) -> None:
        if (
            self._last_ns - self._flushed_ns >= FLUSH_NS
            or time.monotonic_ns() - self._flushed_wall_ns >= FLUSH_NS
        ):
            self.flush()

    def flush(self) -> None:
        self._flushed_ns, self._flushed_wall_ns = self._last_ns, time.monotonic_ns()
        try:
            self._mcap.flush()
        except OSError as error:
            raise self._failure(error) from None

    def close(self) -> None:
        if self.failed:
            return
        self.flush()
        metadata = self._metadata()
        try:
            self._mcap.finish("rosbag2", {"serialized_metadata": yaml.safe_dump(metadata)})
            with atomic(self._folder / METADATA_FILE) as partial:
                partial.write_text(yaml.safe_dump({METADATA_ROOT: metadata}), encoding="utf-8")
        except OSError as error:
            raise self._failure(error) from None

    def _metadata(self) -> dict[str, Any]:
        mcap = self._mcap
        topics = [
            {"topic_metadata": topic.metadata, "message_count": mcap.counts[topic.channel]}
            for topic in self._topics.values()
        ]

        def extent() -> dict[str, Any]:  # New objects each time, or PyYAML would write anchors.
            return {
                "starting_time": {"nanoseconds_since_epoch": mcap.first_ns},
                "duration": {"nanoseconds": mcap.last_ns - mcap.first_ns},
                "message_count": mcap.counts.total(),
            }

        return {
            "version": _METADATA_VERSION,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": topics,
            "compression_format": "",  # MCAP compresses its own chunks.
            "compression_mode": "",
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **extent()}],
            "custom_data": {},
            "ros_distro": "jazzy",
        }

    def _failure(self, error: OSError) -> Failure:
        self.failed = True
        with suppress(OSError):
            self._mcap.close()
        return Failure(
            f"RECORDING FAILED, so the run was ended: {error.strerror}. "
            f"What was written to {self._folder} can still be read"
        )
