"""Reads an MCAP file sequentially, so that it needs no index or footer.

The `mcap` library gives up on a truncated chunk, which may be the whole of a small bag.
"""

import struct
import zlib
from array import array
from contextlib import suppress
from typing import IO

import lz4.frame
import numpy as np
import zstandard
from mcap.opcode import Opcode
from rosbags.typesys.msg import normalize_msgtype

from bbd_controller.recording.batch import BATCH_BYTES, BATCH_MESSAGES, Batch, Batches, gather
from bbd_controller.recording.storage import MAX_RECORD_BYTES, Contents, Topic

MAGIC_PREFIX, MAGIC = b"\x89MCAP", b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # Opcode and length.
_MESSAGE = np.dtype(  # A message's record, up to its data.
    {
        "names": ["opcode", "length", "channel", "sequence", "log_ns", "publish_ns"],
        "formats": ["u1", "<i8", "<u2", "<u4", "<u8", "<u8"],
    }
)
_MESSAGE_FIELD_BYTES = _MESSAGE.itemsize - _RECORD.size
_MESSAGE_OPCODE, _CHUNK_OPCODE, _FOOTER_OPCODE = map(
    int, (Opcode.MESSAGE, Opcode.CHUNK, Opcode.FOOTER)
)
_WITH_CONTENTS = {Opcode.MESSAGE, Opcode.SCHEMA, Opcode.CHANNEL}
_CHUNK = struct.Struct("<16xQI")  # Size and CRC of the unpacked records.
_DAMAGE = (struct.error, ValueError, RuntimeError, zstandard.ZstdError)


def _string(data: bytes, at: int) -> tuple[str, int]:
    (length,) = struct.unpack_from("<I", data, at)
    return data[at + 4 : at + 4 + length].decode(errors="replace"), at + 4 + length


def _unpack_chunk(chunk: bytes, is_complete: bool, zstd: zstandard.ZstdDecompressor) -> bytes:
    size, crc = _CHUNK.unpack_from(chunk)
    compression, at = _string(chunk, _CHUNK.size)
    (packed_size,) = struct.unpack_from("<Q", chunk, at)
    records = chunk[at + 8 : at + 8 + packed_size]
    if size > MAX_RECORD_BYTES:
        raise ValueError(f"it unpacks to over {MAX_RECORD_BYTES >> 20} MiB")
    if compression == "zstd":
        records = zstd.stream_reader(records).read(size)
    elif compression == "lz4":
        records = lz4.frame.LZ4FrameDecompressor().decompress(records, size)
    elif compression:
        raise ValueError(f"its compression, {compression[:20]!r}, is unknown")
    if is_complete and (len(records) != size or crc not in (0, zlib.crc32(records))):
        raise ValueError("its checksum is wrong")
    return records


class _Reader:
    """Holds the records that it has read until they fill a batch, or a channel changes."""

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._schemas: dict[int, str] = {}
        self._channels: dict[int, Topic] = {}
        self._zstd = zstandard.ZstdDecompressor()
        self._held: list[bytes] = []
        self._held_bytes = 0
        self._starts = array("q")  # Of the held messages' records, each within its own data.
        self._bases: list[tuple[int, int]] = []  # Where each data begins, and its message count.

    def read(self, file: IO[bytes]) -> Batches:
        at, problem = len(MAGIC), ""
        while not problem:
            head = file.read(_RECORD.size)
            opcode, length = _RECORD.unpack(head) if len(head) == _RECORD.size else (0, 0)
            if opcode == 0 or length > MAX_RECORD_BYTES:  # A crash can leave zeros at the end.
                problem = f"has no proper end; it was read up to byte {at:,}"
                break
            body = file.read(length)
            is_complete = len(body) == length
            try:
                if opcode == _CHUNK_OPCODE:
                    yield from self._parse(_unpack_chunk(body, is_complete, self._zstd))
                elif opcode in _WITH_CONTENTS:
                    yield from self._parse(head + body)
            except _DAMAGE as error:
                self._contents.skip_record(error, at, is_complete)
            at += len(head) + len(body)
            if not is_complete:
                problem = f"is cut short after {at:,} bytes, in mid-record"
            elif opcode == _FOOTER_OPCODE:
                break
        yield from self.release()
        if problem:
            self._contents.on_problem(problem)
        self._contents.report_losses()

    def _parse(self, data: bytes) -> Batches:
        """Read the whole records at the start of `data`."""
        at = 0
        while (at := self._hold_messages(data, at)) + _RECORD.size <= len(data):
            opcode, length = _RECORD.unpack_from(data, at)
            start, at = at + _RECORD.size, at + _RECORD.size + length
            if at > len(data):
                break
            if opcode == Opcode.MESSAGE:
                raise ValueError("a message is shorter than its own fields")
            if opcode == Opcode.SCHEMA:
                (schema,) = struct.unpack_from("<H", data, start)
                self._schemas[schema], _ = _string(data, start + 2)
            elif opcode == Opcode.CHANNEL:
                yield from self._add_channel(data, start)
        if self._held_bytes >= BATCH_BYTES or len(self._starts) >= BATCH_MESSAGES:
            yield from self.release()

    def _hold_messages(self, data: bytes, first: int) -> int:
        """Hold the whole messages from `first` on, and return where they end."""
        at, starts, unpack, head_bytes = first, [], _RECORD.unpack_from, _RECORD.size
        with suppress(struct.error, OverflowError):  # At the end of the data.
            while True:  # The only code that runs for each message.
                opcode, length = unpack(data, at)
                if opcode != _MESSAGE_OPCODE or length < _MESSAGE_FIELD_BYTES:
                    break
                starts.append(at)
                at += head_bytes + length
        if at > len(data):
            at = starts.pop()
        if starts:
            self._starts.fromlist(starts)
            self._bases.append((self._held_bytes - first, len(starts)))
            self._held.append(data[first:at])
            self._held_bytes += at - first
        return at

    def _add_channel(self, data: bytes, start: int) -> Batches:
        channel, schema = struct.unpack_from("<HH", data, start)
        name, after = _string(data, start + 4)
        type_name, (encoding, _) = self._schemas.get(schema, ""), _string(data, after)
        if encoding == "ros1" and type_name:
            topic = Topic(name, normalize_msgtype(type_name), is_ros1=True)
        else:
            topic = Topic(name, type_name if encoding == "cdr" else "")
        if self._channels.get(channel) != topic:  # Some writers repeat it in every chunk.
            yield from self.release()
            self._channels[channel] = topic
            self._contents.add_topic(channel, topic)

    def release(self) -> Batches:
        if not self._held:
            return
        data, starts = b"".join(self._held), np.repeat(*np.transpose(self._bases)) + self._starts
        self._held, self._held_bytes, self._starts, self._bases = [], 0, array("q"), []
        for first in range(0, len(starts), BATCH_MESSAGES):
            if len((batch := self._batch(data, starts[first : first + BATCH_MESSAGES])).starts):
                yield batch

    def _batch(self, data: bytes, starts: np.ndarray) -> Batch:
        """Return those of the messages that are wanted."""
        heads = gather(data, starts, _MESSAGE.itemsize).view(_MESSAGE)[:, 0]
        counts, known = np.bincount(heads["channel"]), self._contents.topics
        topics: list[Topic] = []
        numbers = np.full(len(counts), -1)
        for channel in np.flatnonzero(counts).tolist():
            if topic := known.get(channel):
                numbers[channel] = len(topics)
                topics.append(topic)
            elif channel not in known:
                self._contents.orphans += int(counts[channel])
        numbers, sizes = numbers[heads["channel"]], heads["length"] - _MESSAGE_FIELD_BYTES
        batch = Batch(topics, data, numbers, heads["log_ns"], starts + _MESSAGE.itemsize, sizes)
        return batch.select(np.flatnonzero(numbers >= 0))


def read(file: IO[bytes], contents: Contents) -> Batches:
    """Yield the messages of a file that is positioned just after its magic bytes."""
    reader = _Reader(contents)
    try:
        yield from reader.read(file)
    except zstandard.ZstdError:  # The whole file is compressed, and damaged from here on.
        yield from reader.release()
        raise
