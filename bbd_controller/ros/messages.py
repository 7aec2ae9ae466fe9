"""rclpy's message classes. core/conversions.py fills and reads their fields."""

import math
from array import array
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_msgs.msg import Float32MultiArray, MultiArrayDimension, UInt8MultiArray

from bbd_controller.core.conversions import SENSORS, set_floats, set_stamp

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # The ROS wheels have no tf2_msgs.
    TFMessage = None

TRANSFORMS: Any = TFMessage


def sensor_class(topic: str) -> Any:
    module, _, name = SENSORS[topic].type_name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), name)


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
