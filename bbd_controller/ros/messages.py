"""rclpy's message classes. messages/conversions.py fills and reads their fields."""

import math
from collections.abc import Iterable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import TransformStamped
from std_msgs.msg import Float32MultiArray, MultiArrayDimension
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from bbd_controller.core.signals import Mount
from bbd_controller.messages import conversions
from bbd_controller.messages.sensors import MessageType, default_type

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # The ROS wheels have no tf2_msgs.
    TFMessage = None

TRANSFORMS: Any = TFMessage


def message_class(type_name: str) -> Any:
    module, _, name = type_name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), name)


def sensor_class(topic: str, declared: MessageType | None = None) -> Any:
    return message_class((declared or default_type(topic)).type_name)


def transforms(mounted: Iterable[Mount], time_ns: int) -> Any:
    stamped = [conversions.set_transform(TransformStamped(), mount, time_ns) for mount in mounted]
    return TRANSFORMS(transforms=stamped)


def sensor(topic: str, reading: Any, time_ns: int) -> Any:
    default_type(topic).write(message := sensor_class(topic)(), reading)
    conversions.set_stamp(message.header.stamp, time_ns)
    return message


def trajectory(angles_rad: Mapping[str, float], time_ns: int) -> JointTrajectory:
    message = JointTrajectory()
    conversions.set_trajectory(message, JointTrajectoryPoint(), angles_rad, time_ns)
    return message


def probe(values: np.ndarray) -> Float32MultiArray:
    message = Float32MultiArray()
    conversions.set_floats(message, "data", values)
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
    conversions.set_stamp(message.header.stamp, time_ns)
    return message
