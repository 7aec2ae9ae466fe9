"""rclpy's message classes. messages/conversions.py fills and reads their fields."""

import math
from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from geometry_msgs.msg import TransformStamped, TwistStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Float32MultiArray, MultiArrayDimension
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from bbd_controller.core.robot import RobotSettings
from bbd_controller.core.signals import Mount, Request
from bbd_controller.messages import conversions
from bbd_controller.messages.sensors import MessageType, default_type
from bbd_controller.ros import topics

try:
    from tf2_msgs.msg import TFMessage
except ImportError:  # The ROS wheels have no tf2_msgs.
    TFMessage = None

TRANSFORMS: Any = TFMessage


def commands(has_joints: bool) -> list[tuple[str, Any, Callable[[Any], Any]]]:
    """Return the topic, the class and the reader of each message that a gate commands with."""
    return [
        (topics.COMMAND, TwistStamped, lambda message: conversions.read_twist(message.twist)),
        (topics.EFFECTORS, JointState, conversions.read_effectors),
        *[(topics.TRAJECTORY, JointTrajectory, conversions.read_trajectory)] * has_joints,
    ]


def is_answered(request: Request, robot: RobotSettings, received: Mapping[str, Any]) -> bool:
    """Return whether each topic on which a simulation's gate answers `request` is received."""
    _, effectors = conversions.split_joints(request.effectors, robot.joint_model.joints)
    due = {topics.COMMAND: True, topics.EFFECTORS: effectors, topics.TRAJECTORY: robot.has_joints}
    return all(topic in received for topic, is_due in due.items() if is_due)


def sensor_class(topic: str, declared: MessageType | None = None) -> Any:
    module, _, name = (declared or default_type(topic)).type_name.replace("/", ".").rpartition(".")
    return getattr(import_module(module), name)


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
