"""Serializes standard ROS messages to and from CDR, without ROS."""

import struct
from functools import cache
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores

from bbd_controller.core.errors import UserError
from bbd_controller.messages.cdr_encoder import HEADER, encoder
from bbd_controller.messages.type_store import CODES, jazzy, store_of

STRING = "std_msgs/msg/String"
OCTETS = "std_msgs/msg/UInt8MultiArray"
COMMAND = "geometry_msgs/msg/TwistStamped"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
JOINTS = "sensor_msgs/msg/JointState"
TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
_RANGE = "sensor_msgs/msg/Range"
_LITTLE_ENDIAN, _BIG_ENDIAN = b"\0\1", b"\0\0"  # The start of the 4-byte CDR header.
_OCTETS_HEAD = struct.Struct("<4s8xI")  # Its layout is empty.
# What the generated decoders raise, depending on which byte is wrong.
_DECODE_ERRORS = (SerdeError, AssertionError, IndexError, ValueError, struct.error)


def definition(type_name: str) -> tuple[str, str]:
    """Return a type's full text and its hash, as rosbag2 stores them."""
    return jazzy().generate_msgdef(type_name, ros_version=2)[0], jazzy().hash_rihs01(type_name)


def blank(type_name: str) -> Any:
    """Return a message with every field zero or empty."""
    _, fields = jazzy().fielddefs[type_name]
    return jazzy().types[type_name](**{name: _blank_field(*field) for name, field in fields})


def _blank_field(kind: Nodetype, detail: Any) -> Any:
    if kind == Nodetype.NAME:
        return blank(detail)
    if kind == Nodetype.BASE:
        return "" if detail[0] == "string" else 0
    (inner_kind, inner), length = detail
    if inner_kind == Nodetype.NAME or inner[0] == "string":
        return []
    return np.zeros(length if kind == Nodetype.ARRAY else 0, CODES[inner[0]])


def encode(message: Any) -> bytes:
    return bytes(encoder(message.__msgtype__)(message))


def text(value: str) -> bytes:
    return encode(jazzy().types[STRING](value))


def octets(data: bytes) -> bytes:
    return _OCTETS_HEAD.pack(HEADER, len(data)) + data


def read_text(data: bytes) -> str:
    """Return a String's text, or an empty string if the message is corrupt."""
    return str(getattr(decode(data, STRING), "data", ""))


def parse(data: bytes, type_name: str) -> Any:
    """Return the decoded message, or raise UserError with the reason why it cannot be decoded.

    Like ROS, and unlike `Typestore.deserialize_cdr`, it ignores bytes after the last field: rclpy
    leaves some for each empty array of doubles.
    """
    if (order := data[:2]) not in (_LITTLE_ENDIAN, _BIG_ENDIAN):
        raise UserError(f"it is not a {type_name} in CDR")
    older = [Stores.ROS2_HUMBLE] * (type_name == _RANGE)  # Range gained a field after Humble.
    for store in map(store_of, (Stores.ROS2_JAZZY, *older)):
        known = store.get_msgdef(type_name)
        read = known.deserialize_cdr_le if order == _LITTLE_ENDIAN else known.deserialize_cdr_be
        try:
            message, size = read(data[4:], 0, known.cls, store)
        except _DECODE_ERRORS:
            continue
        if 4 + size <= len(data):
            return message
    raise UserError(f"its {len(data):,} bytes are not a whole {type_name}")


def decode(data: bytes, type_name: str) -> Any:
    """Return the message, or None if the bytes are not one of that type."""
    try:
        return parse(data, type_name)
    except UserError:
        return None


def from_ros1(data: bytes, type_name: str) -> bytes:
    """Return a ROS 1 message as CDR, or no bytes if its fields differ from the ROS 2 type's."""
    store = store_of(Stores.ROS2_HUMBLE)  # Its Range is still as in ROS 1.
    try:
        return bytes(store.ros1_to_cdr(data, type_name)) if type_name in store.types else b""
    except _DECODE_ERRORS:
        return b""


@cache
def has_header(type_name: str) -> bool:
    _, fields = jazzy().fielddefs.get(type_name, ([], []))
    return bool(fields) and fields[0][1] == (Nodetype.NAME, "std_msgs/msg/Header")
