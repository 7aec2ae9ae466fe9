"""The `recorder` node. It publishes how far it has got, and the run never outruns that unmarked."""

import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TwistStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import serialize_message
from sensor_msgs.msg import BatteryState, JointState, Joy
from std_msgs.msg import Int64, String, UInt8MultiArray
from trajectory_msgs.msg import JointTrajectory

from bbd_controller.core import conversions
from bbd_controller.core.files import OUTCOME_FILE
from bbd_controller.core.robot import SIMULATION_NAMESPACE
from bbd_controller.core.signals import (
    AUDIO_TOPIC,
    IMAGE_TOPIC,
    JOINTS_TOPIC,
    ODOMETRY_TOPIC,
    RANGE_TOPIC,
    SCAN_TOPIC,
    Request,
)
from bbd_controller.core.things import THINGS, THINGS_TOPIC
from bbd_controller.experiments.recorded import open_bag
from bbd_controller.experiments.setup import Setup
from bbd_controller.recording import manifest
from bbd_controller.recording.run_bag import RunBag
from bbd_controller.recording.ticks import tick_head
from bbd_controller.ros import messages, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.run_node import declare_run
from bbd_controller.ros.sensing import subscribe
from bbd_controller.ros.settings import Run

_QUEUE = QoSProfile(depth=1000, reliability=ReliabilityPolicy.BEST_EFFORT)
_ALL_LATCHED = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_SENSOR_WAIT_S = 3.0  # A robot may have no odometry.
_OUTCOME_WAIT_S = 4.0  # Less than `ros2 launch` and the supervisor allow.


def start(host: Host) -> "_Recorder":
    run, setup = declare_run(host)
    return (_Lockstep if setup.simulated else _WallClock)(host, run, setup)


class _Recorder(ABC):
    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        self._host, self._run, self._setup = host, run, setup
        self._bag: RunBag | None = None
        self._has_ticks = False
        _ = setup.brain_file  # Read now: a user's code may be slow to load, or be edited meanwhile.
        node = host.node
        self._progress = node.create_publisher(Int64, topics.RECORDED, topics.RELIABLE)
        if setup.config.is_nao:
            node.create_subscription(JointTrajectory, topics.TRAJECTORY, self._on_joints, _QUEUE)
        node.create_subscription(String, topics.GATE_STATE, self._on_gate, _QUEUE)
        node.create_subscription(DiagnosticArray, topics.DIAGNOSTICS, self._on_diagnostics, _QUEUE)
        node.create_subscription(UInt8MultiArray, topics.TICKS, self._on_tick, topics.TAPE)
        host.every(0.1, self._on_timer)

    @abstractmethod
    def _on_gate(self, message: String, info: Any) -> None: ...

    @abstractmethod
    def _on_tick(self, message: UInt8MultiArray, info: Any) -> None: ...

    @abstractmethod
    def _on_joints(self, message: JointTrajectory) -> None: ...

    def _open(self, now_ns: int) -> RunBag:
        self._bag = open_bag(self._setup, self._run.seed, Path(self._run.out), now_ns)
        return self._bag

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        if self._bag and self._is_ours(message):
            self._bag.write(manifest.DIAGNOSTICS, self._host.stamp_ns(), serialize_message(message))

    def _is_ours(self, message: DiagnosticArray) -> bool:
        """A real robot's own are kept too, but a simulation's and a robot's never mix."""
        sources = {status.hardware_id for status in message.status}
        return (SIMULATION_NAMESPACE in sources) == self._setup.simulated

    def _on_timer(self) -> None:
        if self._bag:
            self._bag.flush_if_due()

    def close(self) -> None:
        if self._bag is None:
            return
        outcome, give_up_s = Path(self._run.out, OUTCOME_FILE), time.monotonic() + _OUTCOME_WAIT_S
        # Told to end with the others, we stay for the last zero and for the outcome.
        while self._has_ticks and not self._bag.failed and time.monotonic() < give_up_s:
            self._host.spin(0.1)
            if outcome.exists():
                break
        self._bag.close(json.loads(outcome.read_bytes()) if outcome.exists() else None)


class _Lockstep(_Recorder):
    """In simulation: writes each tick when all of it is here. The world waits for that."""

    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        super().__init__(host, run, setup)
        self._simulated_bag = self._open(0)
        self._now_ns = self._ticks = 0
        self._parts: dict[str, Any] = {}
        node = host.node
        self._sensors = [topic for topic in setup.sensors if topic != AUDIO_TOPIC]
        node.create_subscription(JointState, topics.EFFECTORS, self._on_effectors, _QUEUE)
        for topic in (*self._sensors, SCAN_TOPIC):
            kind = messages.sensor_class(topic)
            node.create_subscription(kind, topic, partial(self._on_sensor, topic), _QUEUE)
        node.create_subscription(String, topics.REQUEST, self._on_request, _QUEUE)
        node.create_subscription(TwistStamped, topics.COMMAND, self._on_command, _QUEUE)
        node.create_subscription(String, THINGS_TOPIC, self._on_things, topics.TAPE)

    def _on_things(self, message: String) -> None:
        if things := THINGS.read(message.data):
            self._simulated_bag.write_things(things)

    def _on_sensor(self, topic: str, message: Any) -> None:
        self._collect(
            topic, conversions.stamp_ns(message), conversions.SENSORS[topic].read(message)
        )

    def _on_request(self, message: String) -> None:
        if request := conversions.REQUEST.read(message.data):
            self._collect(topics.REQUEST, request.token_ns, request)

    def _on_command(self, message: TwistStamped) -> None:
        twist = conversions.read_twist(message.twist)
        self._collect(topics.COMMAND, conversions.stamp_ns(message), twist)

    def _on_effectors(self, message: JointState) -> None:
        positions = conversions.read_effectors(message)
        self._collect(topics.EFFECTORS, conversions.stamp_ns(message), positions)

    def _on_joints(self, message: JointTrajectory) -> None:
        angles_rad = conversions.read_trajectory(message)
        self._collect(topics.TRAJECTORY, conversions.stamp_ns(message), angles_rad)

    def _on_tick(self, message: UInt8MultiArray, info: Any) -> None:
        record = message.data.tobytes()
        self._collect(topics.TICKS, tick_head(record)[1], record)

    def _on_gate(self, message: String, info: Any) -> None:
        if state := conversions.GATE_STATE.read(message.data):
            self._simulated_bag.write_gate(state.token_ns, state)

    def _collect(self, topic: str, time_ns: int, part: Any) -> None:
        config, parts = self._setup.config, self._parts
        if time_ns != self._now_ns:
            if topic == topics.REQUEST:  # The simulator has asked again.
                self._progress.publish(Int64(data=self._now_ns - config.period_ns))
            return
        parts[topic] = part
        request: Request | None = parts.get(topics.REQUEST)
        has_scan = config.latest_scan_ns(time_ns) == time_ns
        sensors = self._sensors + [SCAN_TOPIC] * has_scan
        if request is None or not parts.keys() >= {*sensors, topics.COMMAND}:
            return
        if request.ticks > self._ticks and topics.TICKS not in parts:
            return
        if conversions.part_joints(request.effectors)[1] and topics.EFFECTORS not in parts:
            return
        if config.is_nao and topics.TRAJECTORY not in parts:
            return
        self._progress.publish(Int64(data=time_ns))  # First, so that the next tick overlaps ours.
        self._simulated_bag.write_simulated_tick(
            time_ns,
            {topic: parts[topic] for topic in sensors},
            parts.get(topics.TICKS, b""),
            request.twist,
            parts[topics.COMMAND],
        )
        effectors = parts.get(topics.EFFECTORS, {}) | parts.get(topics.TRAJECTORY, {})
        self._simulated_bag.write_effectors(time_ns, effectors)
        self._host.run_time_ns, self._now_ns = time_ns, time_ns + config.period_ns
        self._parts, self._ticks, self._has_ticks = {}, request.ticks, True


class _WallClock(_Recorder):
    """On a real robot: writes messages as they came. The bag begins when the gate is heard."""

    def __init__(self, host: Host, run: Run, setup: Setup) -> None:
        super().__init__(host, run, setup)
        self._ticks_taken = 0
        self._unheard = {*setup.sensors} & {RANGE_TOPIC, ODOMETRY_TOPIC, JOINTS_TOPIC}
        self._unheard |= {SCAN_TOPIC} if setup.config.lidar.fitted else set()
        self._begun_s = 0.0
        for topic in conversions.SENSORS.keys() - {IMAGE_TOPIC, AUDIO_TOPIC}:
            self._keep(topic, topic, messages.sensor_class(topic), _QUEUE)
        for topic, kind in ((topics.BATTERY, BatteryState), (topics.CLIFF, Joy)):
            self._keep(topic, topic, kind, _QUEUE)
        if IMAGE_TOPIC in setup.sensors:
            subscribe(host, IMAGE_TOPIC, self._on_picture)
        host.node.create_subscription(JointState, topics.EFFECTORS, self._on_effectors, _QUEUE)
        # Not cmd_vel itself: the gate would take our subscription for the robot's.
        self._keep(manifest.APPLIED, topics.APPLIED, TwistStamped, _QUEUE)
        if messages.TRANSFORMS:
            self._keep("tf", "/tf", messages.TRANSFORMS, _QUEUE)
        host.node.create_subscription(String, topics.REQUEST, self._on_request, _QUEUE)

    def _keep(self, name: str, topic: str, kind: Any, qos: QoSProfile) -> None:
        type_name = f"{kind.__module__.partition('.')[0]}/msg/{kind.__name__}"

        def write(data: bytes, info: Any) -> None:
            if self._bag:
                self._bag.admit(name, type_name)
                self._bag.write(name, max(info["received_timestamp"], self._bag.start_ns), data)
                self._unheard.discard(name)

        self._host.node.create_subscription(kind, topic, write, qos, raw=True)

    def _on_picture(self, read: Callable[[], Any]) -> None:
        if self._bag:
            self._bag.write_picture(self._host.stamp_ns(), read)

    def _on_effectors(self, message: JointState) -> None:
        if self._bag:
            self._bag.write_effectors(self._host.stamp_ns(), conversions.read_effectors(message))

    def _on_joints(self, message: JointTrajectory) -> None:
        if self._bag:
            self._bag.write_effectors(self._host.stamp_ns(), conversions.read_trajectory(message))

    def _begin(self) -> RunBag:
        if messages.TRANSFORMS:  # Only now, because it is sent only once.
            self._keep("tf_static", "/tf_static", messages.TRANSFORMS, _ALL_LATCHED)
        self._begun_s = time.monotonic()
        return self._open(self._host.stamp_ns())

    def _on_gate(self, message: String, info: Any) -> None:
        if state := conversions.GATE_STATE.read(message.data):
            bag = self._bag or self._begin()
            bag.write_gate(max(info["received_timestamp"], bag.start_ns), state)

    def _on_request(self, message: String, info: Any) -> None:
        if self._bag and (request := conversions.REQUEST.read(message.data)):
            self._bag.write_command(manifest.REQUESTED, info["source_timestamp"], request.twist)

    def _on_tick(self, message: UInt8MultiArray, info: Any) -> None:
        if self._bag:  # The brain is on this computer, so its time of sending is on our clock.
            self._bag.write(manifest.TICKS, info["source_timestamp"], serialize_message(message))
            self._ticks_taken, self._has_ticks = self._ticks_taken + 1, True

    def _on_timer(self) -> None:
        super()._on_timer()
        # The brain waits for our first word, so give it only once the sensors are in the bag.
        if self._bag and (not self._unheard or time.monotonic() - self._begun_s > _SENSOR_WAIT_S):
            self._progress.publish(Int64(data=self._ticks_taken))
