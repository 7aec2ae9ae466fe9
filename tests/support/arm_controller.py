"""An rclpy arm that takes commands as ros2_control's two position controllers do."""

import math
import time
from functools import partial

from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_system_default
from std_msgs.msg import Float64MultiArray, String
from trajectory_msgs.msg import JointTrajectory

from bbd_controller.core.files import share_dir
from bbd_controller.core.signals import JOINTS_TOPIC
from bbd_controller.ros import messages
from tests.support.fake_node import FakeNode
from tests.support.processes import wait_until
from tests.support.robot import spinning

PROFILE = share_dir() / "examples" / "arm.yaml"
URDF = PROFILE.with_suffix(".urdf").read_text()
POSITIONS = {
    "shoulder_pan": 0.2,
    "shoulder_lift": 0.1,
    "elbow": -0.2,
    "wrist_pitch": 0.3,
    "wrist_roll": 0.1,
    "finger": 0.01,
}
_LAG_S = 0.03


class ArmController(FakeNode):
    """The node is the controller, and also publishes joint_states and robot_description.

    With an `interface` it is a forward_command_controller. Otherwise it is a
    joint_trajectory_controller with its default parameters: it rejects a message that lacks one of
    its joints, and starts each trajectory from the measured positions.
    """

    def __init__(self, node, positions=POSITIONS, joints=None, interface=None, urdf=URDF, hz=100):
        super().__init__(node)
        self.positions = dict(positions)
        self.joints = list(joints or sorted(positions))  # Not in the order of the URDF.
        self.commands = []  # (monotonic time, positions by name)
        self.rejected = []  # Why.
        self.is_active = True
        self.stuck = set()
        self._segment, self._moved_s = None, time.monotonic()
        node.declare_parameter("joints", self.joints)
        if interface:
            node.declare_parameter("interface_name", interface)
            taken = Float64MultiArray, "~/commands", self._on_array
        else:
            taken = JointTrajectory, "~/joint_trajectory", self._on_trajectory
        node.create_subscription(*taken, qos_profile_system_default)
        if positions:
            self.add_sensor(JOINTS_TOPIC, 1 / hz, self._joint_states)
            node.create_timer(0.01, self._move)
        if urdf:
            latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
            node.create_publisher(String, "robot_description", latched).publish(String(data=urdf))

    def _joint_states(self):
        return messages.sensor(JOINTS_TOPIC, self.positions, time.time_ns())

    def _on_array(self, message):
        if len(message.data) != len(self.joints) or not all(map(math.isfinite, message.data)):
            self.rejected.append(f"{list(message.data)} for {len(self.joints)} joints")
        else:
            self._take(dict(zip(self.joints, message.data, strict=True)), 0.0)

    def _on_trajectory(self, message):
        point, stamp = message.points[-1] if message.points else None, message.header.stamp
        if sorted(message.joint_names) != sorted(self.joints):
            self.rejected.append(f"the joints {message.joint_names}")
        elif point is None or len(point.positions) != len(self.joints):
            self.rejected.append("no point for every joint")
        elif stamp.sec or stamp.nanosec:  # Only a stamp of zero is right on every clock.
            self.rejected.append("a stamp")
        elif any(point.velocities) or len(point.effort):
            self.rejected.append("a final velocity, or an effort")
        else:
            duration_s = point.time_from_start.sec + point.time_from_start.nanosec / 1e9
            self._take(dict(zip(message.joint_names, point.positions, strict=True)), duration_s)

    def _take(self, targets, duration_s):
        self.commands.append((now_s := time.monotonic(), targets))
        if self.is_active:
            self._segment = now_s, duration_s, dict(self.positions), targets

    def _move(self):
        before_s, self._moved_s = self._moved_s, time.monotonic()
        if segment := self._segment:
            began_s, duration_s, starts, targets = segment
            share = min((self._moved_s + 0.01 - began_s) / duration_s, 1) if duration_s else 1
            closing = -math.expm1((before_s - self._moved_s) / _LAG_S)
            for name in targets.keys() - self.stuck:
                setpoint = starts[name] + share * (targets[name] - starts[name])
                self.positions[name] += closing * (setpoint - self.positions[name])

    def place(self, positions):
        """Move joints by other means, which ends the controller's trajectory."""
        self._segment = None
        time.sleep(0.02)
        self.positions.update(positions)

    def wait_to_move(self, by=0.05):
        before = dict(self.positions)
        wait_until(
            lambda: any(abs(self.positions[name] - at) > by for name, at in before.items()),
            "the arm moved",
        )


def arm_controller(name="arm_controller", namespace="", **options):
    """A context manager that yields the spinning ArmController."""
    return spinning(partial(ArmController, **options), name, namespace)
