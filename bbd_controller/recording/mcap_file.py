"""Reads an MCAP file sequentially, so that it needs no index or footer.

The `mcap` library gives up on a truncated chunk, which may be the whole of a small bag.
"""

import struct
import zlib
from typing import IO

import lz4.frame
import zstandard
from mcap.opcode import Opcode
from rosbags.typesys.msg import normalize_msgtype

from bbd_controller.recording.storage import MAX_RECORD_BYTES, Contents, Messages, Topic

MAGIC_PREFIX, MAGIC = b"\x89MCAP", b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # Opcode and length.
_MESSAGE = struct.Struct("<H4xQ8x")  # Channel and log time.
_CHUNK = struct.Struct("<16xQI")  # Size and CRC of the unpacked records.
_DAMAGE = (struct.error, ValueError, RuntimeError, zstandard.ZstdError)


def _string(data: bytes, at: int) -> tuple[str, int]:
    (length,) = struct.unpack_from("<I", data, at)
    return data[at + 4 : at + 4 + length].decode(errors="replace"), at + 4 + length


def _unpack_chunk(chunk: bytes, is_complete: bool) -> bytes:
    size, crc = _CHUNK.unpack_from(chunk)
    compression, at = _string(chunk, _CHUNK.size)
    (packed_size,) = struct.unpack_from("<Q", chunk, at)
    records = chunk[at + 8 : at + 8 + packed_size]
    if size > MAX_RECORD_BYTES:
        raise ValueError(f"it unpacks to over {MAX_RECORD_BYTES >> 20} MiB")
    if compression == "zstd":
        records = zstandard.ZstdDecompressor().stream_reader(records).read(size)
    elif compression == "lz4":
        records = lz4.frame.LZ4FrameDecompressor().decompress(records, size)
    elif compression:
        raise ValueError(f"its compression, {compression[:20]!r}, is unknown")
    if is_complete and (len(records) != size or crc not in (0, zlib.crc32(records))):
        raise ValueError("its checksum is wrong")
    return records


def _parse(data: bytes, contents: Contents, schemas: dict[int, str]) -> Messages:
    """Yield the messages among the whole records at the start of `data`."""
    at, size, channels, message_opcode = 0, len(data), contents.topics, int(Opcode.MESSAGE)
    while at + _RECORD.size <= size:
        opcode, length = _RECORD.unpack_from(data, at)
        start, at = at + _RECORD.size, at + _RECORD.size + length
        if at > size:
            return
        if opcode == message_opcode:
            channel, time_ns = _MESSAGE.unpack_from(data, start)
            if topic := channels.get(channel):
                yield topic, time_ns, data[start + _MESSAGE.size : at]
            elif channel not in channels:
                contents.orphans += 1
        elif opcode == Opcode.SCHEMA:
            (schema,) = struct.unpack_from("<H", data, start)
            schemas[schema], _ = _string(data, start + 2)
        elif opcode == Opcode.CHANNEL:
            channel, schema = struct.unpack_from("<HH", data, start)
            name, after = _string(data, start + 4)
            type_name, (encoding, _) = schemas.get(schema, ""), _string(data, after)
            if encoding == "ros1" and type_name:
                topic = Topic(name, normalize_msgtype(type_name), is_ros1=True)
            else:
                topic = Topic(name, type_name if encoding == "cdr" else "")
            contents.add_topic(channel, topic)


def read(file: IO[bytes], contents: Contents) -> Messages:
    """Yield the messages of a file that is positioned just after its magic bytes."""
    schemas: dict[int, str] = {}
    at = len(MAGIC)
    while True:
        head = file.read(_RECORD.size)
        opcode, length = _RECORD.unpack(head) if len(head) == _RECORD.size else (0, 0)
        if opcode == 0 or length > MAX_RECORD_BYTES:  # A crash can leave zeros at a file's end.
            contents.on_problem(f"has no proper end; it was read up to byte {at:,}")
            break
        body = file.read(length)
        is_complete = len(body) == length
        try:
            records = _unpack_chunk(body, is_complete) if opcode == Opcode.CHUNK else head + body
            yield from _parse(records, contents, schemas)
        except _DAMAGE as error:
            contents.skip_record(error, at, is_complete)
        at += len(head) + len(body)
        if not is_complete:
            contents.on_problem(f"is cut short after {at:,} bytes, in mid-record")
            break
        if opcode == Opcode.FOOTER:
            break
    contents.report_losses()
