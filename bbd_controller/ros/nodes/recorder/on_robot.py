"""The recorder on a real robot."""

import time
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import TwistStamped
from rclpy.qos import QoSProfile
from rclpy.serialization import serialize_message
from sensor_msgs.msg import BatteryState, JointState, Joy
from std_msgs.msg import Int64, String, UInt8MultiArray
from trajectory_msgs.msg import JointTrajectory

from bbd_controller.core import signals
from bbd_controller.core.signals import IMAGE_TOPIC, JOINTS_TOPIC, ODOMETRY_TOPIC, RANGE_TOPIC
from bbd_controller.messages import conversions, sensors
from bbd_controller.recording import manifest
from bbd_controller.recording.run_bag import RunBag
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.nodes.recorder.base import Recorder
from bbd_controller.ros.sensor_subscriptions import subscribe
from bbd_controller.ros.settings import Run
from bbd_controller.runtime.setup import Setup

_SENSOR_WAIT_S = 3.0  # A robot may have no odometry.
_TRANSFORMS = {"tf": topics.BUFFERED, "tf_static": topics.ALL_LATCHED}


class BagClock:
    """The time of day at the bag's start, and steady from then on: NTP may step the computer's."""

    def __init__(self) -> None:
        self.start_ns = time.time_ns()
        self._offset_ns = self.start_ns - time.monotonic_ns()
        self._latest_ns: dict[str, int] = {}

    def now_ns(self) -> int:
        return time.monotonic_ns() + self._offset_ns

    def place(self, topic: str, time_of_day_ns: int) -> int:
        """Return the bag's time for a stamp by DDS. One from before a step is kept in order."""
        age_ns = max(time.time_ns() - time_of_day_ns, 0)
        time_ns = max(self.now_ns() - age_ns, self._latest_ns.get(topic, self.start_ns))
        self._latest_ns[topic] = time_ns
        return time_ns


class RobotRecorder(Recorder):
    """On a real robot: writes messages as received, from the gate's first state on."""

    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        super().__init__(host, run, setup)
        self._subscribe(String, topics.GATE_STATE, self._on_gate)
        self._subscribe(UInt8MultiArray, topics.TICKS, self._on_tick, topics.LOSSLESS)
        self._clock = BagClock()
        self._ticks_taken = 0
        self._missing = {*setup.sensors} & {RANGE_TOPIC, ODOMETRY_TOPIC, JOINTS_TOPIC}
        self._missing |= {signals.SCAN_TOPIC} if setup.config.lidar.fitted else set()
        self._missing -= set() if setup.config.has_base else {ODOMETRY_TOPIC}
        self._begun_s = 0.0
        self._unpublished: list[str] = []
        for topic in {*sensors.ROBOT_TOPICS, *setup.sensors} - {IMAGE_TOPIC, signals.AUDIO_TOPIC}:
            self._record(topic, topic, messages.sensor_class(topic, setup.message_type(topic)))
        self._record(topics.BATTERY, topics.BATTERY, BatteryState)
        self._record(topics.CLIFF, topics.CLIFF, Joy)
        if IMAGE_TOPIC in setup.sensors:
            subscribe(host, IMAGE_TOPIC, self._on_image)
        self._subscribe(JointState, topics.EFFECTORS, self._on_effectors)
        if setup.config.has_joints:
            self._subscribe(JointTrajectory, topics.joint_commands(setup.config), self._on_joints)
        # Not cmd_vel itself: the gate would take this subscription for the robot's.
        self._record(manifest.APPLIED, topics.APPLIED, TwistStamped)
        self._subscribe(String, topics.REQUEST, self._on_request)

    def _time_ns(self) -> int:
        return self._clock.now_ns()

    def _record(self, name: str, topic: str, kind: Any, qos: QoSProfile = topics.BUFFERED) -> None:
        type_name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"

        def write(data: bytes, info: Any) -> None:
            if self._bag:
                self._bag.add_topic(name, type_name)
                self._bag.write(name, self._clock.place(name, info["received_timestamp"]), data)
                self._missing.discard(name)

        self._host.node.create_subscription(kind, topic, write, qos, raw=True)

    def _on_image(self, read: Callable[[], Any]) -> None:
        if self._bag:
            self._bag.write_image(self._time_ns(), read)

    def _on_effectors(self, message: JointState) -> None:
        if self._bag:
            self._bag.write_effectors(self._time_ns(), conversions.read_effectors(message))

    def _on_joints(self, message: JointTrajectory) -> None:
        if self._bag:
            self._bag.write_effectors(self._time_ns(), conversions.read_trajectory(message))

    def _begin(self) -> RunBag:
        if messages.TRANSFORMS:  # Only now, because tf_static is sent only once.
            for name, qos in _TRANSFORMS.items():
                self._record(name, name, messages.TRANSFORMS, qos)
            self._unpublished = [*_TRANSFORMS]
        self._begun_s, self._clock = time.monotonic(), BagClock()
        return self._open(self._clock.start_ns)

    def _record_global_transforms(self) -> None:
        """For a robot that has none in its namespace. Decided early, this takes another's."""
        node = self._host.node
        while self._unpublished:
            own = node.resolve_topic_name(name := self._unpublished.pop())
            if own != f"/{name}" and not node.count_publishers(own):
                self._record(name, f"/{name}", messages.TRANSFORMS, _TRANSFORMS[name])

    def _on_gate(self, message: String, info: Any) -> None:
        if state := conversions.GATE_STATE.read(message.data):
            bag = self._bag or self._begin()
            bag.write_gate(self._clock.place(topics.GATE_STATE, info["received_timestamp"]), state)

    def _on_request(self, message: String, info: Any) -> None:
        if self._bag and (request := conversions.REQUEST.read(message.data)):
            time_ns = self._clock.place(topics.REQUEST, info["source_timestamp"])
            self._bag.write_command(manifest.REQUESTED, time_ns, request.twist)

    def _on_tick(self, message: UInt8MultiArray, info: Any) -> None:
        if self._bag:  # The brain is on this computer, so its time of sending is on this clock.
            time_ns = self._clock.place(topics.TICKS, info["source_timestamp"])
            self._bag.write(manifest.TICKS, time_ns, serialize_message(message))
            self._ticks_taken, self._has_ticks = self._ticks_taken + 1, True

    def _has_all(self, ticks: int) -> bool:
        return self._ticks_taken >= ticks

    def _on_timer(self) -> None:
        super()._on_timer()
        if time.monotonic() - self._begun_s > _SENSOR_WAIT_S:
            self._record_global_transforms()
        # The brain waits for this message, so send it only once the sensors are in the bag.
        if self._bag and (not self._missing or time.monotonic() - self._begun_s > _SENSOR_WAIT_S):
            self._progress.publish(Int64(data=self._ticks_taken))
