"""Reads a ROS 1 bag (format 2.0) sequentially, so that it needs no index.

The reader of `rosbags` refuses the bag of a killed recorder, and unpacks a chunk of any size.
"""

import bz2
from io import BytesIO
from typing import IO, Any

import lz4.frame
from rosbags.rosbag1.reader import Header, ReaderError, RecordType
from rosbags.typesys.msg import normalize_msgtype

from bbd_controller.recording.storage import MAX_RECORD_BYTES, Contents, Messages, Topic

MAGIC_PREFIX, MAGIC = b"#ROSBAG ", b"#ROSBAG V2.0\n"
_DECOMPRESSORS: dict[str, Any] = {"bz2": bz2.BZ2Decompressor, "lz4": lz4.frame.LZ4FrameDecompressor}
_DAMAGE = (ReaderError, ValueError, RuntimeError, OSError)


def _block(file: IO[bytes]) -> tuple[bytes, bool]:
    """Return a length-prefixed block, and whether it is complete."""
    length = int.from_bytes(head := file.read(4), "little")
    data = file.read(length) if length <= MAX_RECORD_BYTES else b""
    return data, len(head) == 4 and len(data) == length


def _fields(block: bytes) -> Header:
    return Header.read(BytesIO(len(block).to_bytes(4, "little") + block))


def _unpack_chunk(header: Header, data: bytes) -> bytes:
    compression, size = header.get_string("compression"), header.get_uint32("size")
    if size > MAX_RECORD_BYTES:
        raise ValueError(f"it unpacks to over {MAX_RECORD_BYTES >> 20} MiB")
    if compression == "none":
        return data
    if compression not in _DECOMPRESSORS:
        raise ValueError(f"its compression, {compression[:20]!r}, is unknown")
    return bytes(_DECOMPRESSORS[compression]().decompress(data, size))


def _parse(header: Header, data: bytes, contents: Contents) -> Messages:
    """Yield the message in a record, if it is one."""
    if (kind := header.get_uint8("op")) == RecordType.MSGDATA:
        if topic := contents.topics.get(connection := header.get_uint32("conn")):
            yield topic, header.get_time("time"), data
        elif connection not in contents.topics:
            contents.orphans += 1
    elif kind == RecordType.CONNECTION:
        type_name = normalize_msgtype(_fields(data).get_string("type"))
        topic = Topic(header.get_string("topic"), type_name, is_ros1=True)
        contents.add_topic(header.get_uint32("conn"), topic)


def _parse_chunk(records: bytes, is_complete: bool, contents: Contents) -> Messages:
    file = BytesIO(records)
    while file.tell() < len(records):
        (head, _), (data, is_record_complete) = _block(file), _block(file)
        if is_record_complete:
            yield from _parse(_fields(head), data, contents)
        elif is_complete:
            raise ValueError("a record is longer than its chunk")


def read(file: IO[bytes], contents: Contents) -> Messages:
    """Yield the messages of a file that is positioned just after its magic bytes.

    An unfinished chunk has a length of zero, so its records are read as top-level records.
    """
    at, index_at = len(MAGIC), 0
    while True:
        head, _ = _block(file)
        if not head:
            if not 0 < index_at <= at:
                contents.on_problem(f"has no proper end; it was read up to byte {at:,}")
            break
        data, is_complete = _block(file)
        try:
            header = _fields(head)
            if (kind := header.get_uint8("op")) == RecordType.CHUNK:
                yield from _parse_chunk(_unpack_chunk(header, data), is_complete, contents)
            elif is_complete:
                yield from _parse(header, data, contents)
            if kind == RecordType.BAGHEADER:
                index_at = header.get_uint64("index_pos")  # Zero until the bag is closed.
        except _DAMAGE as error:
            contents.skip_record(error, at, is_complete)
        if not is_complete:
            contents.on_problem(f"is cut short in the record at byte {at:,}")
            break
        at += 8 + len(head) + len(data)
    contents.report_losses()
