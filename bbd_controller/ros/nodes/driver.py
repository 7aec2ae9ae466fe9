"""The `driver` node: puts a serial base on the standard topics, with its own command timeout."""

import math
import time
from functools import cache, partial
from typing import Any

from sensor_msgs.msg import BatteryState, JointState
from std_msgs.msg import String

from bbd_controller.core import signals
from bbd_controller.core.errors import UserError
from bbd_controller.core.signals import ODOMETRY_TOPIC, STILL, DriverState
from bbd_controller.drivers.bases import open_link
from bbd_controller.drivers.dialect import Battery, Command, Report
from bbd_controller.drivers.wheel_odometry import Odometer, wheel_speeds_mps
from bbd_controller.messages import cdr, conversions
from bbd_controller.ros import messages, raw_topics, topics
from bbd_controller.ros.host import Host
from bbd_controller.ros.onboard_node import StatusPublisher, declare_profile

_PERIOD_S = 0.02
_REPEAT_S = 0.5  # For readings that seldom change.
_UNCONFIRMED = "the base is not answering, so the last stop is not confirmed: check the robot"


class DriverNode:
    def __init__(self, host: Host) -> None:
        self._host, self._profile, node = host, declare_profile(host), host.node
        self._odometer = Odometer(self._profile.body.track_m)
        self._twist = STILL
        self._grip: float | None = None
        self._commanded_s = self._repeated_s = -math.inf
        self._report: Report | None = None
        self._has_connected = False
        # Each is created on first use, so that absent sensors have no topic.
        self._sensor = cache(partial(raw_topics.SensorPublisher, node))
        self._publisher = cache(partial(node.create_publisher, qos_profile=topics.RELIABLE))
        self._status = StatusPublisher(host, "driving the base")
        self._state = node.create_publisher(String, topics.DRIVER_STATE, topics.RELIABLE)
        raw_topics.subscribe(node, cdr.COMMAND, topics.COMMAND, self._on_command, topics.RELIABLE)
        node.create_subscription(JointState, topics.EFFECTORS, self._on_effectors, topics.RELIABLE)
        self._link = open_link(self._profile, time.monotonic())
        host.every(_PERIOD_S, self._on_timer)

    def _is_commanded(self) -> bool:
        return time.monotonic() - self._commanded_s <= self._profile.limits.command_timeout_s

    def _is_old(self, message: Any) -> bool:
        """Detect a command that a stalled gate sent late. A zero stamp means now."""
        stamp_ns, timeout_s = conversions.stamp_ns(message), self._profile.limits.command_timeout_s
        return bool(stamp_ns) and self._host.stamp_ns() - stamp_ns > timeout_s * signals.NS_PER_S

    def _on_command(self, message: Any) -> None:
        twist = conversions.read_twist(message.twist)
        # After a silence on either side, the first commands may be a backlog. The gate has latched
        # meanwhile, so ignore everything until its zero arrives.
        if twist == STILL or (self._is_commanded() and not self._is_old(message)):
            self._twist, self._commanded_s = twist, time.monotonic()

    def _on_effectors(self, message: JointState) -> None:
        if 0 <= (grip := conversions.read_effectors(message).get(signals.GRIPPER, -1)) <= 1:
            self._grip = grip

    def _on_timer(self) -> None:
        link, commanded = self._link, self._is_commanded()
        wheels_mps = wheel_speeds_mps(self._twist if commanded else STILL, self._profile)
        reports = link.exchange(Command(*wheels_mps, self._grip), time.monotonic())
        if self._report is None and not link.is_open:
            raise UserError(f"{link.problem}; `bbd doctor` says more")
        self._has_connected = self._has_connected or link.is_connected
        if link.refusal and not self._has_connected:  # Later it is a fault, which the gate latches.
            raise UserError(link.refusal)
        for report in reports:
            self._odometer.roll(report.left_m, report.right_m, report.elapsed_s)
        before, self._report = self._report, reports[-1] if reports else self._report
        problem = link.problem or ("" if commanded else "the driver is getting no commands")
        state = DriverState(problem, _obstacle(self._report), is_connected=link.is_connected)
        self._state.publish(String(data=conversions.DRIVER_STATE.write(state)))
        self._status.update(problem, signals.ERROR)
        if reports:
            self._publish(reports[-1], before)

    def _publish(self, report: Report, before: Report | None) -> None:
        stamp_ns, odometry = self._host.stamp_ns(), self._odometer.odometry
        self._sensor(ODOMETRY_TOPIC).publish(odometry, stamp_ns)
        if messages.TRANSFORMS:
            moved = messages.transforms([conversions.base_mount(odometry)], stamp_ns)
            self._publisher(messages.TRANSFORMS, "tf").publish(moved)
        if report.lights:
            self._sensor(signals.LIGHTS_TOPIC).publish(report.lights, stamp_ns)
        if report.conductivity is not None:
            self._sensor(signals.CONDUCTIVITY_TOPIC).publish(report.conductivity, stamp_ns)
        if due := time.monotonic() - self._repeated_s >= _REPEAT_S:
            self._repeated_s = time.monotonic()
        for topic, name in ((signals.BUMPER_TOPIC, "bumpers"), (topics.CLIFF, "cliffs")):
            if (flags := getattr(report, name)) and (due or flags != getattr(before, name, None)):
                self._sensor(topic).publish(flags, stamp_ns)
        if due and report.battery:
            battery = _battery_state(report.battery, stamp_ns)
            self._publisher(BatteryState, topics.BATTERY).publish(battery)

    def close(self) -> None:
        is_unreachable = self._has_connected and not self._link.is_connected
        self._link.close()
        if is_unreachable:
            self._status.update(_UNCONFIRMED, signals.ERROR)


def _obstacle(report: Report | None) -> str:
    if report and any(report.cliffs):
        return "a cliff"
    return "the bumper" if report and any(report.bumpers) else ""


def _battery_state(battery: Battery, stamp_ns: int) -> BatteryState:
    voltage_v, current_a, charge_ah, capacity_ah = map(float, battery)
    message = BatteryState(voltage=voltage_v, current=current_a, charge=charge_ah, present=True)
    message.capacity, message.design_capacity, message.temperature = capacity_ah, math.nan, math.nan
    message.percentage = min(charge_ah / capacity_ah, 1.0) if capacity_ah > 0 else math.nan
    conversions.set_stamp(message.header.stamp, stamp_ns)
    return message
