"""Between our signals and ROS messages.

Every number passes through `float` or `int`: rclpy sends an int or a NumPy scalar in a float field
as garbage, without an error.
"""

import math
from array import array
from collections.abc import Callable, Mapping
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs import msg as geometry
from nav_msgs import msg as navigation
from pydantic import ConfigDict, TypeAdapter, ValidationError
from sensor_msgs.msg import LaserScan, Range
from std_msgs.msg import Float32MultiArray, MultiArrayDimension, String

from bbd_controller.core import signals
from bbd_controller.core.signals import NS_PER_S, GateState, Odometry, Request, Scan, Twist

WORLD_FRAME, BASE_FRAME, SCAN_FRAME = "odom", "base_footprint", "base_scan"
_Value = TypeVar("_Value")


def set_stamp(stamp: Time, time_ns: int) -> None:
    stamp.sec, stamp.nanosec = divmod(int(time_ns), NS_PER_S)


def stamp_ns(message: Any) -> int:
    return int(message.header.stamp.sec * NS_PER_S + message.header.stamp.nanosec)


def set_xyz(target: Any, x: float, y: float, z: float = 0.0) -> None:
    target.x, target.y, target.z = float(x), float(y), float(z)


def set_yaw(target: geometry.Quaternion, yaw_rad: float) -> None:
    target.z, target.w = math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)


def set_twist(target: geometry.Twist, twist: Twist) -> None:
    target.linear.x, target.angular.z = float(twist.linear_mps), float(twist.angular_radps)


def read_twist(message: geometry.Twist) -> Twist:
    return Twist(message.linear.x, message.angular.z)


def _write_range(message: Range, range_m: float) -> None:
    message.header.frame_id = BASE_FRAME
    message.field_of_view, message.min_range, message.max_range = math.tau, 0.0, 1000.0
    message.range = float(range_m)


def _write_scan(message: LaserScan, scan: Scan) -> None:
    message.header.frame_id = SCAN_FRAME
    message.angle_min, message.angle_increment = float(scan.first_rad), float(scan.step_rad)
    message.angle_max = float(scan.first_rad + scan.step_rad * (len(scan.ranges_m) - 1))
    message.range_min, message.range_max = float(scan.min_m), float(scan.max_m)
    message.ranges = _floats(scan.ranges_m)


def _read_scan(message: LaserScan) -> Scan:
    ranges_m = np.frombuffer(message.ranges, np.float32)
    return Scan(
        ranges_m, message.angle_min, message.angle_increment, message.range_min, message.range_max
    )


def _write_odometry(message: navigation.Odometry, odometry: Odometry) -> None:
    message.header.frame_id, message.child_frame_id = WORLD_FRAME, BASE_FRAME
    set_xyz(message.pose.pose.position, odometry.x_m, odometry.y_m)
    set_yaw(message.pose.pose.orientation, odometry.heading_rad)
    set_twist(message.twist.twist, odometry.twist)


def _read_odometry(message: navigation.Odometry) -> Odometry:
    position, q = message.pose.pose.position, message.pose.pose.orientation
    yaw_rad = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
    return Odometry(position.x, position.y, yaw_rad, read_twist(message.twist.twist))


class Sensor(NamedTuple):
    message_type: Any
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], None]


SENSORS = {
    signals.RANGE_TOPIC: Sensor(Range, lambda message: message.range, _write_range),
    signals.SCAN_TOPIC: Sensor(LaserScan, _read_scan, _write_scan),
    signals.ODOMETRY_TOPIC: Sensor(navigation.Odometry, _read_odometry, _write_odometry),
}


class _Json(Generic[_Value]):
    """No standard message has a token or input ages, so these travel as JSON in a String."""

    def __init__(self, kind: type[_Value]) -> None:
        # In a tuple, because pydantic takes no config for a bare dataclass. NaN must survive.
        config = ConfigDict(ser_json_inf_nan="constants")
        self._writer: Any = TypeAdapter(tuple[kind], config=config)  # type: ignore[valid-type]
        self._reader = TypeAdapter(kind)

    def write(self, value: _Value) -> String:
        return String(data=self._writer.dump_json((value,))[1:-1].decode())

    def read(self, message: String) -> _Value | None:
        try:
            return self._reader.validate_json(message.data)
        except ValidationError:
            return None


REQUEST, GATE_STATE = _Json(Request), _Json(GateState)


def _floats(values: np.ndarray) -> "array[float]":
    return array("f", np.asarray(values, np.float32).tobytes())  # Far faster than a list.


def probe(values: np.ndarray) -> Float32MultiArray:
    message = Float32MultiArray(data=_floats(values))
    message.layout.dim = [
        MultiArrayDimension(size=int(size), stride=math.prod(values.shape[axis:]))
        for axis, size in enumerate(values.shape)
    ]
    return message


OK, WARN, ERROR = DiagnosticStatus.OK, DiagnosticStatus.WARN, DiagnosticStatus.ERROR


def diagnostics(
    name: str, namespace: str, time_ns: int, level: bytes, text: str, values: Mapping[str, object]
) -> DiagnosticArray:
    status = DiagnosticStatus(level=level, name=name, message=text, hardware_id=namespace)
    status.values = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    message = DiagnosticArray(status=[status])
    set_stamp(message.header.stamp, time_ns)
    return message
