"""The `nao` node: puts the NAO driver of drivers/nao on the standard topics."""

import math
import time
from functools import partial
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import BatteryState
from std_msgs.msg import String

from bbd_controller.core import nao, signals
from bbd_controller.core.errors import Failure
from bbd_controller.core.signals import AUDIO_TOPIC, IMAGE_TOPIC, NS_PER_S, Audio, DriverState
from bbd_controller.drivers.nao.driver import PERIOD_S, NaoDriver
from bbd_controller.drivers.nao.sensors import Health, Surroundings
from bbd_controller.messages import cdr, conversions
from bbd_controller.messages.sensors import RANGE, MessageType
from bbd_controller.ros import messages, raw_topics, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.onboard_node import StatusPublisher, declare_profile

HEAD_TOUCH, IMU, TEMPERATURES = "head_touch", "imu", "joint_temperatures"
_TORSO_FRAME = "torso"
_SONAR_S = 0.09  # The sonars measure every 0.1 s.
_REPEAT_S = 0.5  # For readings that seldom change.
_SENSORS = signals.JOINTS_TOPIC, signals.ODOMETRY_TOPIC, signals.BUMPER_TOPIC, IMAGE_TOPIC


class NaoNode:
    def __init__(self, host: Host) -> None:
        profile, node = declare_profile(host), host.node
        slack_arms = node.declare_parameter("slack_arms", False).value
        self._status = StatusPublisher(host, "driving the NAO")
        self._readings = _ReadingPublisher(host)
        self._state = node.create_publisher(String, topics.DRIVER_STATE, topics.RELIABLE)
        raw_topics.subscribe(node, cdr.COMMAND, topics.COMMAND, self._on_command, topics.RELIABLE)
        raw_topics.subscribe(
            node, cdr.TRAJECTORY, topics.TRAJECTORY, self._on_trajectory, topics.RELIABLE
        )
        node.create_subscription(String, topics.GATE_STATE, self._on_gate, topics.RELIABLE)
        host.every(2 * PERIOD_S, self._on_timer)
        self._driver = NaoDriver(profile, self._readings, slack_arms)

    def _on_command(self, message: Any) -> None:
        self._driver.commands.set_twist(conversions.read_twist(message.twist), time.monotonic())

    def _on_trajectory(self, message: Any) -> None:
        self._driver.commands.set_angles(conversions.read_trajectory(message), time.monotonic())

    def _on_gate(self, message: String) -> None:
        if state := conversions.GATE_STATE.read(message.data):
            self._driver.commands.set_armed(state.armed, time.monotonic())

    def _publish(self, state: DriverState) -> None:
        self._state.publish(String(data=conversions.DRIVER_STATE.write(state)))

    def _on_timer(self) -> None:
        try:
            state, media = self._driver.state(), self._driver.media
        except Failure as failure:  # The final state must not claim that the robot is connected.
            self._publish(DriverState(str(failure), "", is_connected=False))
            raise
        self._publish(state)
        level = signals.ERROR if state.problem else signals.WARN
        self._status.update(state.problem or media.problem, level)
        media.wants_images = self._readings.has_subscribers(IMAGE_TOPIC)
        media.wants_sound = self._readings.has_subscribers(AUDIO_TOPIC)

    def close(self) -> None:
        self._driver.close()


class _ReadingPublisher:
    """Publishes from the driver's threads, so that no reading waits for the executor."""

    def __init__(self, host: Host) -> None:
        node, self._host, self._sonar_s = host.node, host, -math.inf
        self._switches: dict[str, tuple[object, float]] = {}
        declared = {IMU: _IMU, **dict.fromkeys(signals.SONAR_TOPICS, _SONAR)}
        self._sensors = {
            topic: raw_topics.SensorPublisher(node, topic, declared.get(topic), qos)
            for topic in (*_SENSORS, AUDIO_TOPIC, HEAD_TOUCH, *declared)
            for qos in [topics.QUEUED if topic == AUDIO_TOPIC else topics.RELIABLE]
        }
        create = partial(node.create_publisher, qos_profile=topics.RELIABLE)
        self._battery = create(BatteryState, topics.BATTERY)
        self._temperatures = create(DiagnosticArray, TEMPERATURES)
        self._transforms = create(messages.TRANSFORMS, "tf") if messages.TRANSFORMS else None

    def has_subscribers(self, topic: str) -> bool:
        return bool(self._sensors[topic].publisher.get_subscription_count())

    def _send_reading(self, topic: str, reading: Any, stamp_ns: int | None = None) -> None:
        self._sensors[topic].publish(reading, stamp_ns or self._host.stamp_ns())

    def on_angles(self, angles: dict[str, float]) -> None:
        self._send_reading(signals.JOINTS_TOPIC, angles)

    def on_image(self, image: np.ndarray) -> None:
        self._send_reading(IMAGE_TOPIC, image)

    def on_sound(self, audio: Audio, began_s: float) -> None:
        self._send_reading(AUDIO_TOPIC, audio, round(began_s * NS_PER_S))

    def on_surroundings(self, surroundings: Surroundings) -> None:
        now_s = time.monotonic()
        self._send_reading(signals.ODOMETRY_TOPIC, surroundings.odometry)
        if self._transforms:
            mounts = [conversions.base_mount(surroundings.odometry)]
            self._transforms.publish(messages.transforms(mounts, self._host.stamp_ns()))
        switches = {signals.BUMPER_TOPIC: surroundings.bumpers, HEAD_TOUCH: surroundings.head_pads}
        for topic, flags in switches.items():
            before, sent_s = self._switches.get(topic, (None, now_s))
            if flags != before or now_s - sent_s >= _REPEAT_S:
                self._switches[topic] = flags, now_s
                self._send_reading(topic, flags)
        if now_s - self._sonar_s >= _SONAR_S:
            self._sonar_s = now_s
            for topic, range_m in zip(signals.SONAR_TOPICS, surroundings.sonars_m, strict=False):
                self._send_reading(topic, range_m)
        if self.has_subscribers(IMU):
            self._send_reading(IMU, surroundings)

    def on_health(self, health: Health) -> None:
        battery, host = BatteryState(), self._host
        for field in ("voltage", "temperature", "charge", "capacity", "design_capacity"):
            setattr(battery, field, math.nan)
        battery.percentage, battery.current, battery.present = health.charge, health.current_a, True
        conversions.set_stamp(battery.header.stamp, host.stamp_ns())
        self._battery.publish(battery)
        heat = (signals.ERROR, f"hot: {', '.join(health.hot)}") if health.hot else (signals.OK, "")
        source = TEMPERATURES, host.namespace, host.stamp_ns()
        temperatures = messages.diagnostics(*source, *heat, health.temperatures_c)
        self._temperatures.publish(temperatures)


def _write_sonar(message: Any, range_m: float) -> None:
    message.header.frame_id, message.field_of_view = _TORSO_FRAME, nao.SONAR_CONE_RAD
    message.min_range, message.max_range = nao.SONAR_RANGE_M
    message.range = range_m


def _write_imu(message: Any, surroundings: Surroundings) -> None:
    """Fill an Imu. The NAO's inertial unit measures no yaw, so yaw is zero."""
    message.header.frame_id = _TORSO_FRAME
    roll_rad, pitch_rad = surroundings.tilt_rad
    conversions.set_rpy(message.orientation, roll_rad, pitch_rad, 0.0)
    conversions.set_xyz(message.angular_velocity, *surroundings.turning_radps)
    conversions.set_xyz(message.linear_acceleration, *surroundings.acceleration_mps2)


_SONAR = RANGE._replace(write=_write_sonar)
_IMU = MessageType("sensor_msgs/msg/Imu", lambda message: message, _write_imu)
