"""Extracts the numeric fields to plot from each standard message type.

A message here stands for many: its numbers are arrays, with the messages as their last axis.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from bbd_controller.messages.conversions import read_pose, read_twist

_MAX_VALUES = 64  # Per array message; more is an image or a map, not a time series.
_MAX_JOINTS = 1000
_ATAN2 = np.vectorize(math.atan2, [float])  # NumPy's own rounds by the CPU.
Numbers = dict[str, Any]


def _twist(twist: Any) -> Numbers:
    return read_twist(twist)._asdict()


def _pose(pose: Any) -> Numbers:
    x_m, y_m, heading_rad = read_pose(pose, _ATAN2)
    return {"x_m": x_m, "y_m": y_m, "heading_rad": heading_rad}


def _scan(scan: Any) -> Numbers:
    ranges_m = scan.ranges
    is_valid = (ranges_m > 0) & (ranges_m >= scan.range_min) & (ranges_m <= scan.range_max)
    return {"nearest_m": np.fmin.reduce(np.where(is_valid, ranges_m, np.nan), initial=np.nan)}


def _imu(imu: Any) -> Numbers:
    vectors = {"turn_{}_radps": imu.angular_velocity, "accel_{}_mps2": imu.linear_acceleration}
    return {name.format(a): getattr(v, a) for name, v in vectors.items() for a in "xyz"}


def _joints(state: Any) -> Numbers:
    pairs = zip(state.name[:_MAX_JOINTS], state.position, strict=False)
    return {f"{name}_position": position for name, position in pairs}


def _numbered(name: str, values: Any) -> Numbers:
    return {f"{name}_{i}": value for i, value in enumerate(values[:_MAX_VALUES])}


_NUMERIC = ("Float32", "Float64", *(f"{u}Int{bits}" for u in ("", "U") for bits in (8, 16, 32, 64)))
READERS: dict[str, Callable[[Any], Numbers]] = {
    "geometry_msgs/msg/PoseStamped": lambda m: _pose(m.pose),
    "geometry_msgs/msg/PoseWithCovarianceStamped": lambda m: _pose(m.pose.pose),
    "geometry_msgs/msg/Twist": _twist,
    "geometry_msgs/msg/TwistStamped": lambda m: _twist(m.twist),
    "nav_msgs/msg/Odometry": lambda m: _pose(m.pose.pose) | _twist(m.twist.twist),
    "sensor_msgs/msg/BatteryState": lambda m: {"voltage_v": m.voltage, "charge": m.percentage},
    "sensor_msgs/msg/Imu": _imu,
    "sensor_msgs/msg/JointState": _joints,
    "sensor_msgs/msg/Joy": lambda m: _numbered("axes", m.axes),
    "sensor_msgs/msg/LaserScan": _scan,
    "sensor_msgs/msg/Range": lambda m: {"range_m": m.range},
    **{f"std_msgs/msg/{name}": lambda m: {"data": m.data} for name in ("Bool", *_NUMERIC)},
    **{f"std_msgs/msg/Float{n}MultiArray": lambda m: _numbered("data", m.data) for n in (32, 64)},
}
