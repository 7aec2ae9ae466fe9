"""Standard messages to and from their CDR bytes, without ROS."""

import struct
from functools import cache, partial
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

STRING = "std_msgs/msg/String"
OCTETS = "std_msgs/msg/UInt8MultiArray"
COMMAND = "geometry_msgs/msg/TwistStamped"
COMPRESSED = "sensor_msgs/msg/CompressedImage"
JOINTS = "sensor_msgs/msg/JointState"
TRAJECTORY = "trajectory_msgs/msg/JointTrajectory"
TRANSFORMS = "tf2_msgs/msg/TFMessage"
DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
_RANGE = "sensor_msgs/msg/Range"
# What the generated decoders raise, depending on which byte is wrong.
_DAMAGE = (SerdeError, AssertionError, IndexError, ValueError, struct.error)


@cache
def _store(distribution: Stores) -> Typestore:
    return get_typestore(distribution)


_jazzy = partial(_store, Stores.ROS2_JAZZY)


def definition(type_name: str) -> tuple[str, str]:
    """Return a type's full text and its hash, as rosbag2 stores them."""
    return _jazzy().generate_msgdef(type_name, ros_version=2)[0], _jazzy().hash_rihs01(type_name)


def blank(type_name: str) -> Any:
    """Return a message with every field zero or empty."""
    _, fields = _jazzy().fielddefs[type_name]
    return _jazzy().types[type_name](**{name: _blank_field(*field) for name, field in fields})


def _blank_field(kind: Nodetype, detail: Any) -> Any:
    if kind == Nodetype.NAME:
        return blank(detail)
    if kind == Nodetype.BASE:
        return "" if detail[0] == "string" else 0
    (inner_kind, inner), length = detail
    if inner_kind == Nodetype.NAME or inner[0] == "string":
        return []
    return np.zeros(length if kind == Nodetype.ARRAY else 0, inner[0])


def encode(message: Any) -> bytes:
    return bytes(_jazzy().serialize_cdr(message, message.__msgtype__))


def text(value: str) -> bytes:
    message = blank(STRING)
    message.data = value
    return encode(message)


def octets(data: bytes) -> bytes:
    message = blank(OCTETS)
    message.data = np.frombuffer(data, np.uint8)
    return encode(message)


def read_text(data: bytes) -> str:
    """Return a String's text, or nothing if it is damaged."""
    return str(getattr(decode(data, STRING), "data", ""))


def decode(data: bytes, type_name: str) -> Any:
    """Return the message, or None if the bytes are not one of that type."""
    older = [Stores.ROS2_HUMBLE] * (type_name == _RANGE)  # It has gained a field since.
    for distribution in (Stores.ROS2_JAZZY, *older):
        try:
            return _store(distribution).deserialize_cdr(data, type_name)
        except _DAMAGE:
            continue
    return None
