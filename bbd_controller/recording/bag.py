"""Reads any ROS bag from its storage files, since metadata.yaml may be wrong or missing."""

import io
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path
from typing import IO, Any

import numpy as np
import yaml
import zstandard

from bbd_controller.core.errors import UserError
from bbd_controller.core.files import BAG_FOLDER, user_path
from bbd_controller.messages import cdr
from bbd_controller.recording import mcap_file, ros1_file, sqlite_file
from bbd_controller.recording.batch import Batch, Batches, batched
from bbd_controller.recording.storage import MAX_RECORD_BYTES, Contents, Messages, Topic, Wanted

METADATA_FILE, METADATA_ROOT = "metadata.yaml", "rosbag2_bagfile_information"
_NEWEST_VERSION, _MAX_METADATA_BYTES = 9, 2**23
STORAGE_NAME = re.compile(r"[^.].*\.((mcap|db3)(\.zstd?)?|bag(\.active)?)", re.IGNORECASE)
_ZSTD_MAGIC = zstandard.FRAME_HEADER
# A compressed SQLite file may unpack to the larger of this size and this multiple of its own.
_MIN_UNPACK_LIMIT_BYTES, _MAX_COMPRESSION = 2**26, 1000


def _natural_key(path: Path) -> list[Any]:
    """Sort bag_10 after bag_9."""
    return [int(part) if i % 2 else part for i, part in enumerate(re.split(r"(\d+)", path.name))]


def _storage_files(folder: Path) -> list[Path]:
    found = {path for path in folder.iterdir() if STORAGE_NAME.fullmatch(path.name)}
    # Playing a compressed bag leaves unpacked copies beside the files.
    return sorted(found - {path.with_suffix("") for path in found}, key=_natural_key)


class Bag:
    """`path` is a bag folder, one of its files, or the output folder of a run."""

    def __init__(self, path: Path) -> None:
        self.path = path = user_path(path)
        self.topics: dict[str, Topic] = {}  # The topics seen so far.
        self._problems: list[str] = []
        self._skipped: Counter[str] = Counter()
        self._first_reasons: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        self.listed_count: int | None = None  # The message count in metadata.yaml.
        path.stat()  # Raises if it does not exist.
        folder = path.parent if path.name == METADATA_FILE else path
        if not folder.is_dir():
            self._files = [path]
            return
        if (folder / BAG_FOLDER).is_dir() and not _storage_files(folder):
            folder /= BAG_FOLDER
        self._files = _storage_files(folder)
        if not self._files:
            raise UserError(f"{path} is not a bag: it holds no .mcap, .db3 or .bag file")
        if (folder / METADATA_FILE).exists():
            self._read_metadata(folder / METADATA_FILE)

    @property
    def problems(self) -> list[str]:
        """Return what was found wrong so far."""
        return self._problems + [
            f"{topic}: {self._skipped[topic]:,} messages could not be read (the first: {reason})"
            for topic, reason in self._first_reasons.items()
        ]

    def add_problem(self, problem: str) -> None:
        if problem not in self._problems:
            self._problems.append(problem)

    def skip(self, topic: str, reason: str, count: int = 1) -> None:
        """Count messages that could not be read."""
        self._skipped[topic] += count
        self._first_reasons.setdefault(topic, reason)

    def _read_metadata(self, path: Path) -> None:
        try:
            with path.open("rb") as file:
                metadata = yaml.load(file.read(_MAX_METADATA_BYTES), yaml.BaseLoader)[METADATA_ROOT]
            if (version := int(metadata["version"])) > _NEWEST_VERSION:
                raise UserError(
                    f"{path} has rosbag2's format version {version}, and this release reads up to "
                    f"{_NEWEST_VERSION}: upgrade bbd_controller, or name a storage file instead"
                )
            self.listed_count = int(metadata["message_count"])
            listed = {Path(name).name for name in metadata["relative_file_paths"]}
            notes = metadata.get("custom_data")
        except (yaml.YAMLError, KeyError, TypeError, ValueError, OverflowError, RecursionError):
            self.add_problem(f"{METADATA_FILE} is damaged, and was ignored")
            return
        if isinstance(notes, dict):
            self.notes = {key: text for key, text in notes.items() if isinstance(text, str)}
        present = {name for file in self._files for name in (file.name, f"{file.name}.zstd")}
        for name in sorted(listed - present):
            self.add_problem(f"{name} is listed in {METADATA_FILE} but is missing")

    def messages(self, wanted: Wanted = lambda _: True) -> Messages:
        """Yield messages, as CDR, in the order in which they were written."""
        for batch in self.batches(wanted):
            yield from batch.messages()

    def batches(self, wanted: Wanted = lambda _: True) -> Batches:
        """Yield the same, many at a time. No batch is empty."""

        def register(topic: Topic) -> bool:
            self.topics.setdefault(topic.name, topic)
            return wanted(topic)

        for path in self._files:
            for batch in self._read_file(path, register):
                yield from [batch] if _is_cdr(batch) else batched(_as_cdr(batch.messages()))

    def _read_file(self, path: Path, wanted: Wanted) -> Batches:
        def on_problem(problem: str) -> None:
            self.add_problem(f"{path.name} {problem}")

        with path.open("rb") as stored:
            is_compressed = stored.peek().startswith(_ZSTD_MAGIC)
            file = _zstd_reader(stored) if is_compressed else stored
            try:
                magic = file.read(len(mcap_file.MAGIC))
                if magic == mcap_file.MAGIC:
                    yield from mcap_file.read(file, Contents(wanted, on_problem))
                elif magic == sqlite_file.MAGIC_PREFIX and not is_compressed:
                    yield from batched(sqlite_file.read(path, path, wanted, on_problem))
                elif magic == sqlite_file.MAGIC_PREFIX:
                    with tempfile.NamedTemporaryFile() as unpacked:
                        unpacked.write(magic)
                        _copy_within_limits(path, file, unpacked)
                        copy = Path(unpacked.name)
                        yield from batched(sqlite_file.read(copy, path, wanted, on_problem))
                elif magic + file.read(len(ros1_file.MAGIC) - len(magic)) == ros1_file.MAGIC:
                    yield from batched(ros1_file.read(file, Contents(wanted, on_problem)))
                elif len(magic) < len(mcap_file.MAGIC) and len(self._files) > 1:
                    on_problem("is empty")  # The recorder died as it began a new file.
                else:
                    raise UserError(f"{path} {_describe_unreadable(magic)}")
            except zstandard.ZstdError as error:
                on_problem(f"could be unpacked only in part ({error})")


def _is_cdr(batch: Batch) -> bool:
    _, heads = batch.heads(len(_ZSTD_MAGIC))
    is_packed = heads.view("<u4") == np.frombuffer(_ZSTD_MAGIC, "<u4")
    return not (is_packed.any() or any(topic.is_ros1 for topic in batch.topics))


def _as_cdr(messages: Messages) -> Messages:
    for topic, time_ns, data in messages:
        if topic.is_ros1:
            data = cdr.from_ros1(data, topic.type_name)
        elif data.startswith(_ZSTD_MAGIC):  # rosbag2 can compress each message.
            data = _decompress(data)
        yield topic, time_ns, data


def _describe_unreadable(magic: bytes) -> str:
    if len(magic) == len(mcap_file.MAGIC) and magic.startswith(mcap_file.MAGIC_PREFIX):
        return "is in a newer version of MCAP than this release reads: upgrade bbd_controller"
    if magic == ros1_file.MAGIC_PREFIX:
        return "is a ROS 1 bag of another format than 2.0, the only one that is read"
    return "is not a bag: it is not MCAP, SQLite or ROS 1" if magic else "is empty, not a bag"


def _copy_within_limits(path: Path, source: IO[bytes], copy: IO[bytes]) -> None:
    """Decompress into a file, which SQLite needs, without letting a small input fill the disk."""
    folder = tempfile.gettempdir()
    max_bytes = max(_MIN_UNPACK_LIMIT_BYTES, _MAX_COMPRESSION * path.stat().st_size)
    free_bytes = shutil.disk_usage(folder).free // 2
    while block := source.read(2**20):
        if (size := copy.tell() + len(block)) > max_bytes:
            raise UserError(
                f"{path} unpacks to over {max_bytes >> 20:,} MiB, more than {_MAX_COMPRESSION:,} "
                "times its size; if you trust it, unpack it with `zstd -d` and name the result"
            )
        if size > free_bytes:
            raise UserError(
                f"{path} unpacks to over {free_bytes >> 20:,} MiB, half of the free space in "
                f"{folder}; set TMPDIR to a folder with more"
            )
        copy.write(block)
    copy.flush()


def _zstd_reader(file: Any) -> IO[bytes]:
    reader: Any = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True)
    return io.BufferedReader(reader)


def _decompress(data: bytes) -> bytes:
    try:
        size = zstandard.frame_content_size(data)
        return _zstd_reader(data).read(size if 0 <= size < MAX_RECORD_BYTES else MAX_RECORD_BYTES)
    except zstandard.ZstdError:
        return data  # It is counted, but cannot be decoded.
