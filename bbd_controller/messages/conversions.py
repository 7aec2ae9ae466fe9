"""Converts between signals and the fields of standard messages, from rclpy or from rosbags.

Every number passes through `float` or `int`: rclpy sends an int or a NumPy scalar in a float field
as garbage, without an error.
"""

import math
from array import array
from collections.abc import Callable, Container, Iterable, Mapping
from contextlib import suppress
from operator import attrgetter
from typing import Any

import numpy as np

from bbd_controller.core import signals
from bbd_controller.core.json_text import Json, VersionedJson
from bbd_controller.core.signals import NS_PER_S, GateState, Mount, Odometry, Request, Twist
from bbd_controller.messages.forms import Form

WORLD_FRAME, BASE_FRAME, SCAN_FRAME = "odom", "base_footprint", "base_scan"
_POINT_NS = 25_000_000  # The gate's period. In a shorter time, a step would be too fast.


def set_stamp(stamp: Any, time_ns: int) -> None:
    stamp.sec, stamp.nanosec = divmod(int(time_ns), NS_PER_S)


def time_ns(stamp: Any) -> int:
    return int(stamp.sec * NS_PER_S + stamp.nanosec)


def stamp_ns(message: Any) -> int:
    return time_ns(message.header.stamp)


def read_progress(status: Any) -> tuple[float, str] | None:
    """Return the fraction done and the line of text, if a DiagnosticStatus is a run's progress."""
    for pair in status.values:
        if pair.key == "progress":
            with suppress(ValueError):
                return float(pair.value), status.message
    return None


def set_xyz(target: Any, x: float, y: float, z: float = 0.0) -> None:
    target.x, target.y, target.z = float(x), float(y), float(z)


def _quaternion(roll_rad: float, pitch_rad: float, yaw_rad: float) -> tuple[float, ...]:
    """Return x, y, z and w."""
    cr, cp, cy = math.cos(roll_rad / 2), math.cos(pitch_rad / 2), math.cos(yaw_rad / 2)
    sr, sp, sy = math.sin(roll_rad / 2), math.sin(pitch_rad / 2), math.sin(yaw_rad / 2)
    x, y = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
    return x, y, cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy


def set_rpy(target: Any, roll_rad: float, pitch_rad: float, yaw_rad: float) -> None:
    target.x, target.y, target.z, target.w = _quaternion(roll_rad, pitch_rad, yaw_rad)


def read_pose(pose: Any, atan2: Callable[..., Any] = math.atan2) -> tuple[float, float, float]:
    """Return x, y and the heading. A pose of arrays needs an `atan2` of arrays."""
    q = pose.orientation
    yaw_rad = atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
    return pose.position.x, pose.position.y, yaw_rad


_TWIST_PATHS = "linear.x", "linear.y", "angular.z"
_twist_numbers = attrgetter("linear_mps", "sideways_mps", "angular_radps")


def _odometry_numbers(odometry: Odometry) -> tuple[float, ...]:
    x_m, y_m, heading_rad, twist = odometry
    return x_m, y_m, math.sin(heading_rad / 2), math.cos(heading_rad / 2), *_twist_numbers(twist)


def _mount_numbers(mount: Mount) -> tuple[float, ...]:
    return *mount.xyz_m, *_quaternion(mount.roll_rad, mount.pitch_rad, mount.yaw_rad)


_OF_BASE = {"header.frame_id": WORLD_FRAME, "child_frame_id": BASE_FRAME}
_POSE_PATHS = "position.x", "position.y", "orientation.z", "orientation.w"
_TRANSFORM_PATHS = [f"transform.translation.{axis}" for axis in "xyz"]
_TRANSFORM_PATHS += [f"transform.rotation.{axis}" for axis in "xyzw"]
_write_transform = Form({}, _TRANSFORM_PATHS, _mount_numbers)
write_base = Form(_OF_BASE, _TRANSFORM_PATHS, lambda pose: _mount_numbers(base_mount(pose)))
write_command = Form(
    {"header.frame_id": BASE_FRAME}, [f"twist.{path}" for path in _TWIST_PATHS], _twist_numbers
)
write_odometry = Form(
    _OF_BASE,
    [*(f"pose.pose.{p}" for p in _POSE_PATHS), *(f"twist.twist.{p}" for p in _TWIST_PATHS)],
    _odometry_numbers,
)


def set_command(message: Any, twist: Twist, time_ns: int) -> None:
    """Fill a TwistStamped."""
    write_command(message, twist)
    set_stamp(message.header.stamp, time_ns)


def read_twist(message: Any) -> Twist:
    return Twist(message.linear.x, message.angular.z, message.linear.y)


def set_transform(message: Any, mount: Mount, time_ns: int) -> Any:
    """Fill a TransformStamped, and return it."""
    message.header.frame_id, message.child_frame_id = mount.parent, mount.child
    set_stamp(message.header.stamp, time_ns)
    _write_transform(message, mount)
    return message


def base_mount(pose: Odometry) -> Mount:
    return Mount(WORLD_FRAME, BASE_FRAME, (pose.x_m, pose.y_m, 0.0), pose.heading_rad)


def set_floats(message: Any, field: str, values: np.ndarray) -> None:
    floats = np.ravel(values).astype(np.float32)
    is_rclpy = isinstance(getattr(message, field), array)  # rclpy is fastest with an array.
    setattr(message, field, array("f", floats.tobytes()) if is_rclpy else floats)


def _set_doubles(message: Any, field: str, values: Iterable[float]) -> None:
    doubles, is_rclpy = array("d", values), isinstance(getattr(message, field), array)
    setattr(message, field, doubles if is_rclpy else np.array(doubles))


def write_joints(message: Any, positions: Mapping[str, float]) -> None:
    message.name = list(positions)
    _set_doubles(message, "position", positions.values())


def set_effectors(message: Any, positions: Mapping[str, float], time_ns: int) -> None:
    """Fill a JointState."""
    set_stamp(message.header.stamp, time_ns)
    write_joints(message, positions)


def split_joints(
    positions: Mapping[str, float], names: Container[str]
) -> tuple[dict[str, float], dict[str, float]]:
    """Split positions into the joints of `names`, and the others, for `cmd_effectors`."""
    joints = {name: value for name, value in positions.items() if name in names}
    return joints, {name: value for name, value in positions.items() if name not in joints}


def set_trajectory(message: Any, point: Any, angles_rad: Mapping[str, float], time_ns: int) -> None:
    """Fill a JointTrajectory with one point, to be reached by the next command."""
    set_stamp(message.header.stamp, time_ns)
    _set_doubles(point, "positions", angles_rad.values())
    set_stamp(point.time_from_start, _POINT_NS)
    message.joint_names, message.points = list(angles_rad), [point] * bool(angles_rad)


def read_trajectory(message: Any) -> dict[str, float]:
    positions = message.points[-1].positions if len(message.points) else ()
    return dict(zip(message.joint_names, map(float, positions), strict=False))


def read_effectors(message: Any) -> dict[str, float]:
    return dict(zip(message.name, map(float, message.position), strict=False))


PROTOCOL = 4  # Increment on any change to the fields or meaning of Request or GateState.
REQUEST, GATE_STATE = VersionedJson(Request, PROTOCOL), VersionedJson(GateState, PROTOCOL)
DRIVER_STATE = Json(signals.DriverState)
