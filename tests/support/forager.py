"""An rclpy robot with a camera and a tasting gripper, in Darwin VII's arena, by the wall clock."""

import time

from geometry_msgs.msg import TwistStamped
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState

from bbd_controller.core import signals
from bbd_controller.core.sensor_settings import BAD, GOOD
from bbd_controller.experiments.darwin7.task import Darwin7Task
from bbd_controller.messages import conversions
from bbd_controller.ros import messages
from bbd_controller.runtime.configure import configure

ROBOT = "turtlebot4"
WITH_GRIPPER = "gripper.fitted=true"
_RATE_HZ = 10
_CONDUCTIVITY = {GOOD: 1.0, BAD: 0.5}
_TOPICS = (
    signals.IMAGE_TOPIC,
    signals.SCAN_TOPIC,
    signals.ODOMETRY_TOPIC,
    signals.CONDUCTIVITY_TOPIC,
)


class Forager:
    def __init__(self, node):
        settings = WITH_GRIPPER, f"rate_hz={_RATE_HZ}"
        self._world = Darwin7Task(configure("darwin7", None, settings, f"sim:{ROBOT}").config, 0)
        self.commands = []  # (monotonic time, *a Twist)
        self._publishers = {
            topic: node.create_publisher(
                messages.sensor_class(topic), topic, qos_profile_sensor_data
            )
            for topic in _TOPICS
        }
        node.create_subscription(TwistStamped, "cmd_vel", self._obey, 10)
        node.create_subscription(JointState, "cmd_effectors", self._grip, 10)
        node.create_timer(1 / _RATE_HZ, self._step)

    def _obey(self, message):
        self.commands.append((time.monotonic(), *conversions.read_twist(message.twist)))

    def _grip(self, message):
        self._world.aim(conversions.read_effectors(message))

    def _step(self):
        twist = signals.Twist(*self.commands[-1][1:]) if self.commands else signals.STILL
        self._world.advance(twist, False)
        readings = dict(self._world.sense())
        readings[signals.CONDUCTIVITY_TOPIC] = _CONDUCTIVITY.get(readings[signals.TASTE_TOPIC], 0.0)
        for topic, publisher in self._publishers.items():
            publisher.publish(messages.sensor(topic, readings[topic], time.time_ns()))
