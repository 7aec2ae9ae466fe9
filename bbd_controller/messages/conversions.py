"""Between our signals and the fields of standard messages, be they rclpy's or a bag library's.

Every number passes through `float` or `int`: rclpy sends an int or a NumPy scalar in a float field
as garbage, without an error.
"""

import math
from array import array
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from bbd_controller.core import nao, signals
from bbd_controller.core.json_text import Json, VersionedJson
from bbd_controller.core.signals import NS_PER_S, GateState, Mount, Odometry, Request, Scan, Twist
from bbd_controller.messages import images

WORLD_FRAME, BASE_FRAME, SCAN_FRAME = "odom", "base_footprint", "base_scan"
_POINT_NS = 20_000_000


def set_stamp(stamp: Any, time_ns: int) -> None:
    stamp.sec, stamp.nanosec = divmod(int(time_ns), NS_PER_S)


def time_ns(stamp: Any) -> int:
    return int(stamp.sec * NS_PER_S + stamp.nanosec)


def stamp_ns(message: Any) -> int:
    return time_ns(message.header.stamp)


def set_xyz(target: Any, x: float, y: float, z: float = 0.0) -> None:
    target.x, target.y, target.z = float(x), float(y), float(z)


def set_yaw(quaternion: Any, yaw_rad: float) -> None:
    quaternion.z, quaternion.w = math.sin(yaw_rad / 2), math.cos(yaw_rad / 2)


def read_pose(pose: Any) -> tuple[float, float, float]:
    """Return x, y and the heading."""
    q = pose.orientation
    yaw_rad = math.atan2(2 * (q.w * q.z + q.x * q.y), 1 - 2 * (q.y * q.y + q.z * q.z))
    return pose.position.x, pose.position.y, yaw_rad


def set_twist(target: Any, twist: Twist) -> None:
    target.linear.x, target.angular.z = float(twist.linear_mps), float(twist.angular_radps)


def set_command(message: Any, twist: Twist, time_ns: int) -> None:
    """Fill a TwistStamped."""
    message.header.frame_id = BASE_FRAME
    set_stamp(message.header.stamp, time_ns)
    set_twist(message.twist, twist)


def read_twist(message: Any) -> Twist:
    return Twist(message.linear.x, message.angular.z)


def set_transform(message: Any, mount: Mount, time_ns: int) -> Any:
    """Fill a TransformStamped, and return it."""
    message.header.frame_id, message.child_frame_id = mount.parent, mount.child
    set_stamp(message.header.stamp, time_ns)
    set_xyz(message.transform.translation, *mount.xyz_m)
    (cr, sr), (cp, sp), (cy, sy) = (
        (math.cos(rad / 2), math.sin(rad / 2))
        for rad in (mount.roll_rad, mount.pitch_rad, mount.yaw_rad)
    )
    rotation = message.transform.rotation
    rotation.x, rotation.y = sr * cp * cy - cr * sp * sy, cr * sp * cy + sr * cp * sy
    rotation.z, rotation.w = cr * cp * sy - sr * sp * cy, cr * cp * cy + sr * sp * sy
    return message


def base_mount(pose: Odometry) -> Mount:
    return Mount(WORLD_FRAME, BASE_FRAME, (pose.x_m, pose.y_m, 0.0), pose.heading_rad)


def set_floats(message: Any, field: str, values: np.ndarray) -> None:
    floats = np.ravel(values).astype(np.float32)
    is_rclpy = isinstance(getattr(message, field), array)  # It takes an array far the fastest.
    setattr(message, field, array("f", floats.tobytes()) if is_rclpy else floats)


def _write_range(message: Any, range_m: float) -> None:
    message.header.frame_id = BASE_FRAME
    message.field_of_view, message.min_range, message.max_range = math.tau, 0.0, 1000.0
    message.range = float(range_m)


def _write_scan(message: Any, scan: Scan) -> None:
    message.header.frame_id = SCAN_FRAME
    message.angle_min, message.angle_increment = float(scan.first_rad), float(scan.step_rad)
    message.angle_max = float(scan.first_rad + scan.step_rad * (len(scan.ranges_m) - 1))
    message.range_min, message.range_max = float(scan.min_m), float(scan.max_m)
    set_floats(message, "ranges", scan.ranges_m)


def _read_scan(message: Any) -> Scan:
    ranges_m = np.asarray(message.ranges, np.float32)
    return Scan(
        ranges_m, message.angle_min, message.angle_increment, message.range_min, message.range_max
    )


def _write_odometry(message: Any, odometry: Odometry) -> None:
    message.header.frame_id, message.child_frame_id = WORLD_FRAME, BASE_FRAME
    set_xyz(message.pose.pose.position, odometry.x_m, odometry.y_m)
    set_yaw(message.pose.pose.orientation, odometry.heading_rad)
    set_twist(message.twist.twist, odometry.twist)


def _read_odometry(message: Any) -> Odometry:
    return Odometry(*read_pose(message.pose.pose), read_twist(message.twist.twist))


def _write_numbers(message: Any, values: Any) -> None:
    message.header.frame_id = BASE_FRAME
    set_floats(message, "axes", values)


def _set_doubles(message: Any, field: str, values: Iterable[float]) -> None:
    doubles, is_rclpy = array("d", values), isinstance(getattr(message, field), array)
    setattr(message, field, doubles if is_rclpy else np.array(doubles))


def _write_joints(message: Any, positions: Mapping[str, float]) -> None:
    message.name = list(positions)
    _set_doubles(message, "position", positions.values())


def set_effectors(message: Any, positions: Mapping[str, float], time_ns: int) -> None:
    """Fill a JointState."""
    set_stamp(message.header.stamp, time_ns)
    _write_joints(message, positions)


def part_joints(positions: Mapping[str, float]) -> tuple[dict[str, float], dict[str, float]]:
    """Return those that go on `joint_trajectory`, and those that go on `cmd_effectors`."""
    joints = {name: value for name, value in positions.items() if name in nao.JOINTS}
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


class Sensor(NamedTuple):
    type_name: str
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], None]


# Joy is the standard array of numbers that has a stamp.
NUMBERS = Sensor("sensor_msgs/msg/Joy", lambda m: np.array(m.axes, np.float32), _write_numbers)
_NUMBER = NUMBERS._replace(read=lambda m: float(m.axes[0]) if len(m.axes) else math.nan)
_ANY = NUMBERS._replace(read=lambda m: any(m.axes))
SENSORS = {
    signals.RANGE_TOPIC: Sensor("sensor_msgs/msg/Range", lambda m: m.range, _write_range),
    signals.SCAN_TOPIC: Sensor("sensor_msgs/msg/LaserScan", _read_scan, _write_scan),
    signals.ODOMETRY_TOPIC: Sensor("nav_msgs/msg/Odometry", _read_odometry, _write_odometry),
    signals.JOINTS_TOPIC: Sensor("sensor_msgs/msg/JointState", read_effectors, _write_joints),
    signals.IMAGE_TOPIC: Sensor("sensor_msgs/msg/Image", images.read_image, images.write_image),
    signals.AUDIO_TOPIC: Sensor("sensor_msgs/msg/Image", images.read_audio, images.write_audio),
    **dict.fromkeys((signals.LIGHTS_TOPIC, signals.RAYS_TOPIC, signals.INSTRUCTION_TOPIC), NUMBERS),
    **dict.fromkeys((signals.TASTE_TOPIC, signals.CONDUCTIVITY_TOPIC), _NUMBER),
    **dict.fromkeys((signals.BUMPER_TOPIC, signals.CONTACT_TOPIC), _ANY),
}


PROTOCOL = 2  # Raise it with any change to what a Request or a GateState holds or means.
REQUEST, GATE_STATE = VersionedJson(Request, PROTOCOL), VersionedJson(GateState, PROTOCOL)
DRIVER_STATE = Json(signals.DriverState)
