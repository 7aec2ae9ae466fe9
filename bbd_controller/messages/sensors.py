"""The message types that carry sensor readings."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core import signals
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import Odometry, Scan
from bbd_controller.messages import conversions, images
from bbd_controller.messages.conversions import BASE_FRAME, SCAN_FRAME, read_effectors
from bbd_controller.messages.forms import Form

_MAX_JOINTS = 1000  # Bounds the memory used if a publisher keeps inventing joint names.


class MessageType(NamedTuple):
    """How a reading is carried in a ROS message, of any standard type that has a `header`.

    Attributes:
        type_name: Such as "sensor_msgs/msg/Range".
        read: Takes a message, and returns its reading.
        write: Takes a message and a reading, and fills the message.
    """

    type_name: str
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], None]


_write_range = Form(
    {"header.frame_id": BASE_FRAME, "field_of_view": math.tau, "min_range": 0.0, "max_range": 1e3},
    ["range"],
    lambda range_m: (range_m,),
)


def _write_scan(message: Any, scan: Scan) -> None:
    message.header.frame_id = SCAN_FRAME
    message.angle_min, message.angle_increment = float(scan.first_rad), float(scan.step_rad)
    message.angle_max = float(scan.first_rad + scan.step_rad * (len(scan.ranges_m) - 1))
    message.range_min, message.range_max = float(scan.min_m), float(scan.max_m)
    conversions.set_floats(message, "ranges", scan.ranges_m)


def _read_scan(message: Any) -> Scan:
    geometry = message.angle_min, message.angle_increment, message.range_min, message.range_max
    return Scan(np.asarray(message.ranges, np.float32), *geometry)


def _read_odometry(message: Any) -> Odometry:
    twist = conversions.read_twist(message.twist.twist)
    return Odometry(*conversions.read_pose(message.pose.pose), twist)


def _write_numbers(message: Any, values: Any) -> None:
    message.header.frame_id = BASE_FRAME
    conversions.set_floats(message, "axes", values)


RANGE = MessageType("sensor_msgs/msg/Range", lambda m: m.range, _write_range)
SCAN = MessageType("sensor_msgs/msg/LaserScan", _read_scan, _write_scan)
ODOMETRY = MessageType("nav_msgs/msg/Odometry", _read_odometry, conversions.write_odometry)
JOINTS = MessageType("sensor_msgs/msg/JointState", read_effectors, conversions.write_joints)
IMAGE = MessageType("sensor_msgs/msg/Image", images.read_image, images.write_image)
AUDIO = MessageType("sensor_msgs/msg/Image", images.read_audio, images.write_audio)
# Joy is the standard array of numbers that has a stamp.
NUMBERS = MessageType("sensor_msgs/msg/Joy", lambda m: np.array(m.axes, np.float32), _write_numbers)
NUMBER = NUMBERS._replace(read=lambda m: float(m.axes[0]) if len(m.axes) else math.nan)
FLAG = NUMBERS._replace(read=lambda m: any(m.axes))
# What robots and our drivers publish. An adapter may declare any other topic.
ROBOT_TOPICS = {
    signals.RANGE_TOPIC: RANGE,
    signals.SCAN_TOPIC: SCAN,
    signals.ODOMETRY_TOPIC: ODOMETRY,
    signals.JOINTS_TOPIC: JOINTS,
    signals.IMAGE_TOPIC: IMAGE,
    signals.AUDIO_TOPIC: AUDIO,
    signals.LIGHTS_TOPIC: NUMBERS,
    **dict.fromkeys((signals.TASTE_TOPIC, signals.CONDUCTIVITY_TOPIC), NUMBER),
    **dict.fromkeys((signals.BUMPER_TOPIC, signals.CONTACT_TOPIC), FLAG),
}


def default_type(topic: str) -> MessageType:
    """Return the type of a topic for which no adapter declares one."""
    return ROBOT_TOPICS.get(topic, NUMBERS)


def declared_type(adapter: Any) -> MessageType:
    """Return the type of an input adapter's topic, and refuse one that could not be recorded."""
    kind: MessageType = getattr(adapter, "message", None) or default_type(adapter.topic)
    if kind.type_name not in {each.type_name for each in ROBOT_TOPICS.values()}:
        from bbd_controller.messages import cdr  # Its type store loads slowly.

        try:
            _ = cdr.blank(kind.type_name).header
        except (KeyError, AttributeError):
            raise UserError(
                f"the adapter of {adapter.topic} declares {kind.type_name}, which should be a "
                "standard message with a header, such as sensor_msgs/msg/Temperature"
            ) from None
    return kind


def keep_latest(readings: dict[str, Any], topic: str, reading: Any) -> None:
    """Store a reading. Publishers may share `joint_states`, so other joints keep their values."""
    if topic == signals.JOINTS_TOPIC and len(before := readings.get(topic, {})) < _MAX_JOINTS:
        reading = before | reading
    readings[topic] = reading
