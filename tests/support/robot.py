"""An rclpy node with a TurtleBot3's topics. Like the real base, it has no command timeout."""

import cmath
import math
import threading
import time
from contextlib import contextmanager

import rclpy
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.time import Time
from sensor_msgs.msg import LaserScan, Range
from std_msgs.msg import String

from bbd_controller.core.signals import STILL
from bbd_controller.ros import topics
from bbd_controller.ros.executor import make_executor
from tests.support.fake_node import FakeNode
from tests.support.lidar import LIDAR_FRAME, description
from tests.support.processes import wait_until


@contextmanager
def spinning(build, name="rig", namespace=""):
    """Yield `build(node)`, with the node spun by a thread in the current ROS_DOMAIN_ID."""
    context = rclpy.Context()
    rclpy.init(args=[], context=context)
    node = rclpy.create_node(name, namespace=namespace, context=context)
    executor, over = make_executor(node), threading.Event()
    built = build(node)

    def spin():
        while not over.is_set():
            executor.spin_once(timeout_sec=0.05)

    thread = threading.Thread(target=spin)
    thread.start()
    try:
        yield built
    finally:
        over.set()
        thread.join()
        node.destroy_node()
        context.shutdown()


def stamp(time_s):
    return Time(seconds=time_s).to_msg()


class Robot(FakeNode):
    command_qos = 10

    def __init__(self, node, stamped=True, beacon_m=(30.0, 0.0), names=(), lidar=True):
        super().__init__(node, names)
        self.beacon_m = beacon_m
        self.x_m = self.y_m = self.heading_rad = 0.0
        self.commands = []  # (monotonic time, *a Twist of core/signals.py)
        self.range_fault = None  # A value to send in place of the range.
        self.ranges_m = [3.0] * 360
        self.scan_fields = {}  # Overrides of the LaserScan's fields.
        self.chaos = None  # A random generator, to drop and delay ranges.
        self._moved_s = self.now_s()
        kind = TwistStamped if stamped else Twist
        self._subscription = node.create_subscription(
            kind, self.name("cmd_vel"), self._on_command, self.command_qos
        )
        self._description = None
        self.add_sensor("beacon/range", 0.02, self._range)
        self.add_sensor("odom", 0.04, self._odometry)
        if lidar:
            self.add_sensor("scan", 0.2, self._scan)

    def now_s(self):
        return time.monotonic()

    @property
    def twist(self):
        return self.commands[-1][1:] if self.commands else STILL

    @property
    def distance_m(self):
        return math.dist((self.x_m, self.y_m), self.beacon_m)

    def describe(self, xyz="0 0 0.1", rpy="0 0 0"):
        """Publish the lidar's mount, as robot_state_publisher does."""
        self._description = self._description or self.node.create_publisher(
            String, "robot_description", topics.LATCHED
        )
        self._description.publish(String(data=description(xyz, rpy)))

    def unsubscribe(self):
        """Unsubscribe from cmd_vel, in the node's own thread."""
        self.node.executor.create_task(self.node.destroy_subscription, self._subscription)

    def moves_since(self, time_s):
        return [
            command for command in list(self.commands) if command[0] > time_s and any(command[1:])
        ]

    def wait_to_move(self):
        since_s = time.monotonic()
        wait_until(lambda: len(self.moves_since(since_s)) > 10, "the robot moved")

    def wait_to_stop(self):
        """Wait for a lasting stop, and return the time at which its first zero arrived."""

        def settled():
            return self.twist == STILL and not self.moves_since(time.monotonic() - 0.4)

        wait_until(settled, "the robot was sent zero", timeout_s=10)
        last_move_s = self.moves_since(0)[-1][0]
        return next(time_s for time_s, *_ in list(self.commands) if time_s > last_move_s)

    def _on_command(self, message):
        self._move()
        twist = getattr(message, "twist", message)
        self.commands.append((time.monotonic(), twist.linear.x, twist.angular.z, twist.linear.y))

    def _move(self):
        now_s, (linear, angular, sideways) = self.now_s(), self.twist
        elapsed_s, self._moved_s = now_s - self._moved_s, now_s
        self.heading_rad += angular * elapsed_s
        step_m = complex(linear, sideways) * cmath.rect(elapsed_s, self.heading_rad)
        self.x_m, self.y_m = self.x_m + step_m.real, self.y_m + step_m.imag

    def _range(self):
        time.sleep(self.chaos.uniform(0, 0.015) if self.chaos else 0)
        self._move()
        is_dropped = self.chaos and self.chaos.random() < 0.4
        return None if is_dropped else Range(range=self.range_fault or self.distance_m)

    def _odometry(self):
        odometry = Odometry()
        odometry.header.stamp = stamp(self.now_s())
        pose = odometry.pose.pose
        pose.position.x, pose.position.y = self.x_m, self.y_m
        pose.orientation.z = math.sin(self.heading_rad / 2)
        pose.orientation.w = math.cos(self.heading_rad / 2)
        return odometry

    def _scan(self):
        ranges_m = self.ranges_m() if callable(self.ranges_m) else self.ranges_m
        step_rad = math.tau / max(len(ranges_m), 1)
        fields = {"angle_increment": step_rad, "range_max": 8.0, **self.scan_fields}
        scan = LaserScan(ranges=ranges_m, **fields)
        scan.header.frame_id, scan.header.stamp = LIDAR_FRAME, stamp(self.now_s())
        return scan
