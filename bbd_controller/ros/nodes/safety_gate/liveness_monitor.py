"""Monitors the base, driver, guard, hearing node, odometry and clock for a real robot's gate."""

import time
from functools import lru_cache

from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, String

from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import ODOMETRY_TOPIC, RANGE_TOPIC
from bbd_controller.messages import conversions
from bbd_controller.ros import topics
from bbd_controller.ros.cmd_vel_publisher import CmdVelPublisher
from bbd_controller.ros.host import Host
from bbd_controller.ros.lidar import Lidar
from bbd_controller.ros.middleware import where_we_look
from bbd_controller.safety.delivery import StopDelivery
from bbd_controller.safety.gate import Gate
from bbd_controller.safety.heartbeat import Heartbeat

_BASE_WAIT_S = 8.0
# The maximum age of the contact with the base that an odometry or driver message proves.
_ODOMETRY_AGE_S, _DRIVER_AGE_S = 0.05, 0.55
_read_driver_state = lru_cache(1)(conversions.DRIVER_STATE.read)  # It seldom changes.


class LivenessMonitor:
    def __init__(
        self,
        host: Host,
        profile: Profile,
        gate: Gate,
        base: CmdVelPublisher,
        lidar: Lidar,
        delivery: StopDelivery,
    ) -> None:
        self._host, self._gate, self._base = host, gate, base
        self._lidar, self._delivery = lidar, delivery
        self._base_heartbeat = Heartbeat("the base", profile.limits.sensor_timeout_s)
        self._is_subscribed, self._has_driver = False, profile.has_driver
        self._has_base = profile.has_base
        limits, subscribe = profile.limits, host.node.create_subscription
        self._guard = Heartbeat("the gate's guard", limits.command_timeout_s)
        self._driver = Heartbeat("the driver", limits.command_timeout_s)
        self._hearing: Heartbeat | None = None
        self._clock = Heartbeat(topics.CLOCK, limits.sensor_timeout_s)
        self._nodes, self._clock_ns = [self._guard] * profile.has_base, 0
        self._follows_clock = profile.base.use_sim_time
        self._odometry = None
        self._base_due_s: float | None = time.monotonic() + _BASE_WAIT_S
        subscribe(Bool, topics.GUARD_STATE, self._on_guard, topics.BEST_EFFORT)
        if profile.has_driver:
            gate.is_preparing = profile.walks
            self._nodes.insert(0, self._driver)
            self._base_due_s = None  # The driver itself reports why it cannot start.
            subscribe(String, topics.DRIVER_STATE, self._on_driver, topics.BEST_EFFORT)
        if profile.listens:
            self._hearing = Heartbeat("the hearing node", limits.sensor_timeout_s)
            subscribe(String, topics.HEARING_STATE, self._on_hearing, topics.BEST_EFFORT)
        if profile.needs_odometry:
            self._odometry = base.follow_odometry(limits.sensor_timeout_s)
        if profile.has_base and not profile.has_driver:
            subscribe(
                Odometry, ODOMETRY_TOPIC, lambda _: self.on_feedback(), topics.BEST_EFFORT, raw=True
            )

    def on_feedback(self) -> None:
        """Note a message from the robot: its odometry, or without a base its joint states."""
        self._base_heartbeat.beat(now_s := time.monotonic())
        if self._is_subscribed:
            self._delivery.reach(now_s - _ODOMETRY_AGE_S)

    def _on_guard(self, intervening: Bool) -> None:
        self._gate.check_clock(self._host.now_ns())
        if not intervening.data:
            self._guard.beat(time.monotonic())
        elif self._driver.is_lost(time.monotonic()):
            self._gate.fail(self._driver.problem(time.monotonic()))
        else:
            self._gate.fail("the guard stopped the robot")

    def _on_driver(self, message: String) -> None:
        if state := _read_driver_state(message.data):
            self._driver.beat(time.monotonic(), state.problem)
            self._gate.fail(state.problem)  # Latch now: the next state must not hide this one.
            self._gate.set_contact(state.obstacle)
            self._gate.is_preparing = state.is_preparing
            problem = "" if state.is_connected else "it is cut off"
            self._base_heartbeat.beat(time.monotonic(), problem)
            if state.is_connected:
                self._delivery.reach(time.monotonic() - _DRIVER_AGE_S)

    def _on_hearing(self, message: String) -> None:
        assert self._hearing is not None
        self._hearing.beat(time.monotonic(), message.data)

    def is_base_reachable(self) -> bool:
        """For a ROS base without odometry, this checks only that it subscribes to `cmd_vel`."""
        has_no_feedback = not (self._has_driver or self._base_heartbeat.has_been_heard)
        return self._is_subscribed and (
            has_no_feedback or not self._base_heartbeat.problem(time.monotonic())
        )

    def update(self) -> None:
        """Update the gate's `robot_problem`, `is_starting` and `why_silent`."""
        now_s, connected = time.monotonic(), not self._has_base or self._base.connect()
        self._is_subscribed = connected
        if not self._base_heartbeat.has_been_heard and self.is_base_reachable():
            self._delivery.reach(now_s - _ODOMETRY_AGE_S)
        absent = "" if connected else f"no robot subscribes to {self._base.topic}"
        if connected:
            self._base_due_s = None
        elif self._base_due_s is not None and now_s > self._base_due_s:
            raise UserError(
                f"{absent}: start its bringup, {where_we_look()}; `bbd doctor` says more"
            )
        problems = [absent, *(node.problem(now_s) for node in self._nodes)]
        if self._follows_clock:  # Timed on the wall clock: a stopped /clock would never time out.
            before_ns, self._clock_ns = self._clock_ns, self._host.now_ns()
            if self._clock_ns > before_ns:
                self._clock.beat(now_s)
            problems.append(self._clock.problem(now_s))
        problems.append(self._odometry.problem(self._host.now_s()) if self._odometry else "")
        awaited = "" if self._gate.armed or not self._has_base else self._lidar.awaited()
        problems += [self._lidar.located.problem, awaited]
        self._gate.robot_problem = next(filter(None, problems), "")
        are_up = all(node.has_been_healthy for node in self._nodes)
        self._gate.is_starting = bool(awaited) or not are_up
        if self._hearing:  # Not a fault by itself, since the brain may not use the range.
            self._gate.why_silent[RANGE_TOPIC] = self._hearing.problem(now_s)
            self._gate.is_starting |= not self._hearing.has_been_healthy
