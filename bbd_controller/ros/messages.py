"""rclpy's message classes. messages/conversions.py fills and reads their fields."""

import math
from array import array
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import TransformStamped
from std_msgs.msg import Float32MultiArray, MultiArrayDimension, UInt8MultiArray
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from bbd_controller.core.signals import Mount
from bbd_controller.messages.conversions import (
    set_floats,
    set_stamp,
    set_trajectory,
    set_transform,
)
from bbd_controller.messages.sensors import MessageType, default_type

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # The ROS wheels have no tf2_msgs.
    TFMessage = None

TRANSFORMS: Any = TFMessage


def sensor_class(topic: str, declared: MessageType | None = None) -> Any:
    module, _, name = (declared or default_type(topic)).type_name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), name)


def transforms(mounted: Iterable[Mount], time_ns: int) -> Any:
    return TRANSFORMS(transforms=[set_transform(TransformStamped(), m, time_ns) for m in mounted])


def sensor(topic: str, reading: Any, time_ns: int) -> Any:
    default_type(topic).write(message := sensor_class(topic)(), reading)
    set_stamp(message.header.stamp, time_ns)
    return message


def trajectory(angles_rad: Mapping[str, float], time_ns: int) -> JointTrajectory:
    set_trajectory(message := JointTrajectory(), JointTrajectoryPoint(), angles_rad, time_ns)
    return message


def octets(data: bytes) -> UInt8MultiArray:
    return UInt8MultiArray(data=array("B", data))


def probe(values: np.ndarray) -> Float32MultiArray:
    message = Float32MultiArray()
    set_floats(message, "data", values)
    message.layout.dim = [
        MultiArrayDimension(size=int(size), stride=math.prod(values.shape[axis:]))
        for axis, size in enumerate(values.shape)
    ]
    return message


def diagnostics(
    name: str, namespace: str, time_ns: int, level: int, text: str, values: Mapping[str, object]
) -> DiagnosticArray:
    status = DiagnosticStatus(level=bytes([level]), name=name, message=text, hardware_id=namespace)
    status.values = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    message = DiagnosticArray(status=[status])
    set_stamp(message.header.stamp, time_ns)
    return message
