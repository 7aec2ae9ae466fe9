"""An rclpy base that treats commands as ros2_control's mecanum_drive_controller does."""

import time

from rclpy.qos import QoSProfile, ReliabilityPolicy

from tests.support.robot import Robot

_NAME = "mecanum_drive_controller"
_TOPICS = {"cmd_vel": f"{_NAME}/reference", "odom": f"{_NAME}/odometry"}


class MecanumDriveController(Robot):
    """Drops a reference whose stamp is old, and stops when its last one has become so."""

    command_qos = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)

    def __init__(self, node, reference_timeout=0.5, names=(), **options):
        self._timeout_s = node.declare_parameter("reference_timeout", reference_timeout).value
        self._reference_s = 0.0
        super().__init__(node, names=_TOPICS | dict(names), **options)
        node.create_timer(0.01, self._move)  # The controller manager's default rate.

    def _on_command(self, message):
        stamp_s = message.header.stamp.sec + message.header.stamp.nanosec / 1e9 or self.now_s()
        if self.now_s() - stamp_s <= self._timeout_s:
            self._reference_s = stamp_s
            super()._on_command(message)

    def _move(self):
        super()._move()
        if any(self.twist) and self.now_s() - self._reference_s > self._timeout_s:
            self.commands.append((time.monotonic(), 0.0, 0.0, 0.0))

    def _odometry(self):
        odometry = super()._odometry()
        twist = odometry.twist.twist
        twist.linear.x, twist.angular.z, twist.linear.y = self.twist
        return odometry
