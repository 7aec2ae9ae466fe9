"""rclpy bases with the topics, parameters and description that their real drivers have."""

import math
import time
from functools import partial

from std_msgs.msg import String

from bbd_controller.core.signals import JOINTS_TOPIC
from bbd_controller.ros import messages, topics
from tests.support.base_urdfs import base_urdf
from tests.support.robot import Robot, spinning

# Each has a node's name, its topics, its parameters, and whether it takes TwistStamped.
TURTLEBOT3 = "turtlebot3_node", {}, {"wheels.separation": 0.16, "wheels.radius": 0.033}, False
DIFF_DRIVE = (
    "diffbot_base_controller",
    {"cmd_vel": "~/cmd_vel", "odom": "~/odom"},
    {
        "wheel_separation": 0.21,
        "wheel_radius": 0.045,
        "cmd_vel_timeout": 0.5,
        "linear.x.max_velocity": 0.15,
        "linear.x.max_acceleration": math.nan,
        "angular.z.max_velocity": 4.0,
    },
    True,
)
MECANUM = (
    "mecanum_drive_controller",
    {"cmd_vel": "~/reference", "odom": "~/odometry"},
    {"kinematics.wheels_radius": 0.05, "reference_timeout": 0.0},
    True,
)
PLAIN = "base", {}, {}, False


URDF = base_urdf()


def _build(node, names, parameters, stamped, urdf, lidar):
    robot = Robot(node, stamped, names=names, lidar=lidar)
    for name, value in parameters.items():
        node.declare_parameter(name, value)
    wheels = {"left_wheel_joint": 40.0, "right_wheel_joint": -3.0}
    robot.add_sensor(
        JOINTS_TOPIC, 0.05, lambda: messages.sensor(JOINTS_TOPIC, wheels, time.time_ns())
    )
    if urdf:
        node.create_publisher(String, "robot_description", topics.LATCHED).publish(
            String(data=urdf)
        )
    return robot


def described_base(kind, namespace="", urdf=URDF, lidar=True):
    """A context manager that yields the spinning Robot."""
    name, names, parameters, stamped = kind
    options = {"names": names, "parameters": parameters, "stamped": stamped}
    return spinning(partial(_build, **options, urdf=urdf, lidar=lidar), name, namespace)
