"""Writes an MCAP file, with zstd chunks and every index.

The bytes are those of the `mcap` library's writer. That one makes objects for each message, which
takes most of a small brain's tick, and holds its chunk indexes in memory, 7 MB an hour.
"""

import struct
import tempfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import zstandard
from mcap import records
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode

from bbd_controller import __version__
from bbd_controller.recording.mcap_file import MAGIC

LIBRARY = f"bbd_controller/{__version__}"
MAX_CHUNK_BYTES = 2**22
_ZSTD = b"\4\0\0\0zstd"  # As a string.
# Each record begins with its opcode and the length of the rest.
_START = struct.Struct("<BQ")
_MESSAGE = struct.Struct("<BQH4xQQ")  # Channel, log time and publish time.
_CHUNK = struct.Struct("<BQQQQI8sQ")  # Span of time, size, CRC, compression and packed size.
_MESSAGE_INDEX = struct.Struct("<BQHI")  # Channel, and the bytes of its entries.
_MESSAGE_OPCODE, _MESSAGE_FIELD_BYTES = int(Opcode.MESSAGE), _MESSAGE.size - _START.size


def _serialized(*items: records.McapRecord) -> bytes:
    builder = RecordBuilder()
    for item in items:
        item.write(builder)
    return bytes(builder.end())  # type: ignore[no-untyped-call]


class McapWriter:
    """Every method may raise OSError. A chunk reaches the file only by `flush`, or when full."""

    def __init__(self, path: Path, profile: str) -> None:
        self.counts: Counter[int] = Counter()  # By channel. These three are of flushed messages.
        self.first_ns = self.last_ns = 0
        self._schemas: list[records.Schema] = []
        self._channels: list[records.Channel] = []
        self._chunk, self._chunk_count = bytearray(), 0
        # By channel: the time and the offset of each of its messages in the chunk, in turn.
        self._entries: defaultdict[int, list[int]] = defaultdict(list)
        self._compress = zstandard.ZstdCompressor().compress
        self._file = path.open("xb")
        self._chunk_indexes = tempfile.TemporaryFile(dir=path.parent)  # noqa: SIM115
        self._size = self._file.write(MAGIC + _serialized(records.Header(profile, LIBRARY)))

    def add_schema(self, name: str, encoding: str, data: bytes) -> int:
        number = len(self._schemas) + 1
        self._schemas.append(records.Schema(id=number, data=data, encoding=encoding, name=name))
        self._chunk += _serialized(self._schemas[-1])
        return number

    def add_channel(self, topic: str, encoding: str, schema: int, metadata: dict[str, str]) -> int:
        number = len(self._channels) + 1
        self._channels.append(records.Channel(number, topic, encoding, metadata, schema))
        self._chunk += _serialized(self._channels[-1])
        return number

    def add_message(self, channel: int, time_ns: int, data: bytes | bytearray) -> None:
        chunk, length = self._chunk, _MESSAGE_FIELD_BYTES + len(data)
        head = _MESSAGE.pack(_MESSAGE_OPCODE, length, channel, time_ns, time_ns)
        self._entries[channel] += time_ns, len(chunk)
        chunk += head
        chunk += data
        if len(chunk) > MAX_CHUNK_BYTES:
            self.flush()

    def flush(self) -> None:
        if self._entries:
            self._write_chunk()
        self._file.flush()

    def _write_chunk(self) -> None:
        chunk, packed, times_ns = self._chunk, self._compress(self._chunk), []
        chunk_bytes = _CHUNK.size + len(packed)
        indexes, offsets = bytearray(), bytearray()
        for channel, entries in self._entries.items():
            times_ns += entries[::2]
            self.counts[channel] += len(entries) // 2
            offsets += struct.pack("<HQ", channel, self._size + chunk_bytes + len(indexes))
            size = 8 * len(entries)
            indexes += _MESSAGE_INDEX.pack(Opcode.MESSAGE_INDEX, 6 + size, channel, size)
            indexes += struct.pack(f"<{len(entries)}Q", *entries)
        span_ns = min(times_ns), max(times_ns)
        self.first_ns = min(self.first_ns, span_ns[0]) if self._chunk_count else span_ns[0]
        self.last_ns = max(self.last_ns, span_ns[1])
        index = struct.pack("<4QI", *span_ns, self._size, chunk_bytes, len(offsets)) + offsets
        index += struct.pack("<Q8sQQ", len(indexes), _ZSTD, len(packed), len(chunk))
        self._chunk_indexes.write(_START.pack(Opcode.CHUNK_INDEX, len(index)) + index)
        contents = *span_ns, len(chunk), zlib.crc32(chunk), _ZSTD, len(packed)
        head = _CHUNK.pack(Opcode.CHUNK, chunk_bytes - _START.size, *contents)
        self._size += self._file.write(b"".join([head, packed, indexes]))
        self._chunk, self._chunk_count = bytearray(), self._chunk_count + 1
        self._entries.clear()

    def finish(self, name: str, metadata: dict[str, str]) -> None:
        """Write a metadata record and the summary, and close the file."""
        self.flush()
        noted = _serialized(records.Metadata(name, metadata))
        metadata_index = records.MetadataIndex(self._size, len(noted), name)
        self._size += self._file.write(noted + _serialized(records.DataEnd(0)))
        self._chunk_indexes.seek(0)
        self._write_summary(
            {
                Opcode.SCHEMA: [_serialized(*self._schemas)],
                Opcode.CHANNEL: [_serialized(*self._channels)],
                Opcode.STATISTICS: [_serialized(self._statistics())],
                Opcode.CHUNK_INDEX: iter(partial(self._chunk_indexes.read, 2**20), b""),
                Opcode.ATTACHMENT_INDEX: [],
                Opcode.METADATA_INDEX: [_serialized(metadata_index)],
            }
        )
        self.close()

    def _statistics(self) -> records.Statistics:
        return records.Statistics(
            attachment_count=0,
            channel_count=len(self._channels),
            channel_message_counts=self.counts,
            chunk_count=self._chunk_count,
            message_count=self.counts.total(),
            message_end_time=self.last_ns,
            message_start_time=self.first_ns,
            metadata_count=1,
            schema_count=len(self._schemas),
        )

    def _write_summary(self, groups: dict[Opcode, Iterable[bytes]]) -> None:
        summary_at, crc, offsets = self._size, 0, []
        for opcode, blocks in groups.items():
            group_at = self._size
            for block in blocks:
                self._size += self._file.write(block)
                crc = zlib.crc32(block, crc)
            offsets.append(records.SummaryOffset(opcode, group_at, self._size - group_at))
        ending = _serialized(*offsets, records.Footer(summary_at, self._size, 0))[:-4]
        self._file.write(ending + struct.pack("<I", zlib.crc32(ending, crc)) + MAGIC)

    def close(self) -> None:
        with self._file, self._chunk_indexes:
            pass
