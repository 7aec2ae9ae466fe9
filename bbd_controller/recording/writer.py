"""Writes a rosbag2 bag in MCAP storage."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import yaml
from mcap.data_stream import RecordBuilder
from mcap.records import ChunkIndex
from mcap.writer import Writer

from bbd_controller.core.errors import Failure
from bbd_controller.core.files import atomic
from bbd_controller.core.signals import NS_PER_S
from bbd_controller.messages import cdr, conversions, images
from bbd_controller.messages.sensors import MessageType
from bbd_controller.recording.bag import METADATA_FILE, METADATA_ROOT

JPEG = MessageType(cdr.COMPRESSED, images.read_compressed, images.write_compressed)
FLUSH_NS = NS_PER_S // 2  # In run time and in wall time. A kill loses at most this much.
# Humble's rosbag2 cannot read the QoS of version 9, and later ones read both.
_METADATA_VERSION = 8
_INFINITE = {"sec": 9223372036, "nsec": 854775807}  # RMW_DURATION_INFINITE
_KEEP_LAST, _RELIABLE, _AUTOMATIC, _TRANSIENT_LOCAL, _VOLATILE = 1, 1, 1, 1, 2  # rmw's enum values.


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


class _SpooledIndex:
    """Replaces the mcap writer's list of chunk indexes, which grows 7 MB an hour, with a file."""

    def __init__(self, folder: Path) -> None:
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115

    def append(self, index: ChunkIndex) -> None:
        index.write(record := RecordBuilder())
        self._file.write(record.end())  # type: ignore[no-untyped-call]

    def __iter__(self) -> Iterator["_SpooledIndex"]:
        yield self  # A single item, whose `write` writes all the indexes.

    def write(self, summary: RecordBuilder) -> None:
        with self._file:
            self._file.seek(0)
            summary.write(self._file.read())


class BagWriter:
    """Topics are named without `prefix`, which each has in the bag."""

    def __init__(self, folder: Path, prefix: str = "") -> None:
        self._prefix = prefix
        self._folder, self._path = folder, folder / f"{folder.name}_0.mcap"
        self._topics: dict[str, tuple[int, dict[str, Any]]] = {}
        self._schemas: dict[str, int] = {}
        self._blanks: dict[str, Any] = {}  # A message for each topic, to fill again and again.
        self._first_ns: int | None = None
        self._last_ns = self._flushed_ns = 0
        self._flushed_wall_ns = time.monotonic_ns()
        self.failed = False
        folder.mkdir()
        self._file = self._path.open("xb")
        self._mcap: Any = Writer(self._file, chunk_size=2**22)
        with self._as_failure():
            vars(self._mcap)["_Writer__chunk_indices"] = _SpooledIndex(folder)
            self._mcap.start(profile="ros2")

    def add_topic(self, name: str, type_name: str, latched: bool = False) -> None:
        """Add a topic, unless the bag has it."""
        if name in self._topics:
            return
        topic, self._blanks[name] = self._prefix + name, cdr.blank(type_name)
        definition, type_hash = cdr.definition(type_name)
        if type_name not in self._schemas:
            schema = self._mcap.register_schema(type_name, "ros2msg", definition.encode())
            self._schemas[type_name] = schema
        qos = _offered_qos(latched)
        extras = {"offered_qos_profiles": qos, "topic_type_hash": type_hash}
        channel = self._mcap.register_channel(topic, "cdr", self._schemas[type_name], extras)
        metadata = {
            "name": topic,
            "type": type_name,
            "serialization_format": "cdr",
            "offered_qos_profiles": qos,
            "type_description_hash": type_hash,
        }
        self._topics[name] = channel, {"topic_metadata": metadata, "message_count": 0}

    def write(self, name: str, time_ns: int, data: bytes) -> None:
        channel, entry = self._topics[name]
        entry["message_count"] += 1
        self._first_ns = time_ns if self._first_ns is None else min(self._first_ns, time_ns)
        self._last_ns = max(self._last_ns, time_ns)
        try:
            self._mcap.add_message(channel, time_ns, data, time_ns)
        except OSError as error:
            raise self._failure(error) from None

    def write_reading(self, name: str, kind: MessageType, time_ns: int, reading: Any) -> None:
        self.add_topic(name, kind.type_name)
        kind.write(message := self._blanks[name], reading)
        conversions.set_stamp(message.header.stamp, time_ns)
        self.write(name, time_ns, cdr.encode(message))

    def flush_if_due(self) -> None:
        wall_ns = time.monotonic_ns()
        if max(self._last_ns - self._flushed_ns, wall_ns - self._flushed_wall_ns) >= FLUSH_NS:
            self.flush()

    def flush(self) -> None:
        self._flushed_ns, self._flushed_wall_ns = self._last_ns, time.monotonic_ns()
        with self._as_failure():
            self._mcap.flush()

    def close(self) -> None:
        if self.failed:
            return
        metadata = self._metadata()
        with self._as_failure():
            self._mcap.flush()
            self._mcap.add_metadata("rosbag2", {"serialized_metadata": yaml.safe_dump(metadata)})
            self._mcap.finish()
            self._file.close()
            with atomic(self._folder / METADATA_FILE) as partial:
                partial.write_text(yaml.safe_dump({METADATA_ROOT: metadata}), encoding="utf-8")

    def _metadata(self) -> dict[str, Any]:
        topics = [entry for _, entry in self._topics.values()]

        def extent() -> dict[str, Any]:  # New objects each time, or PyYAML would write anchors.
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first_ns or 0},
                "duration": {"nanoseconds": self._last_ns - (self._first_ns or 0)},
                "message_count": sum(entry["message_count"] for entry in topics),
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

    @contextmanager
    def _as_failure(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise self._failure(error) from None

    def _failure(self, error: OSError) -> Failure:
        self.failed = True
        with suppress(OSError):
            self._file.close()
        return Failure(
            f"RECORDING FAILED, so the run was ended: {error.strerror}. "
            f"What was written to {self._folder} can still be read"
        )
