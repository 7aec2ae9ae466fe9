"""What a real robot's gate must keep hearing from, beside the brain and the lidar."""

import time
from functools import partial

from sensor_msgs.msg import Range
from std_msgs.msg import Bool, String

from bbd_controller.core import conversions
from bbd_controller.core.errors import UserError
from bbd_controller.core.profile import Profile
from bbd_controller.core.signals import RANGE_TOPIC, SONAR_TOPICS
from bbd_controller.ros import topics
from bbd_controller.ros.base_link import BaseLink
from bbd_controller.ros.host import Host
from bbd_controller.safety.gate import Gate
from bbd_controller.safety.heartbeat import Heartbeat
from bbd_controller.safety.sonar import Sonars

_BASE_WAIT_S = 8.0


class Lookout:
    def __init__(self, host: Host, profile: Profile, gate: Gate, base: BaseLink) -> None:
        self._host, self._gate, self._base = host, gate, base
        limits, subscribe = profile.limits, host.node.create_subscription
        self._guard = Heartbeat("the gate's guard", limits.command_timeout_s)
        self._driver = Heartbeat("the driver", limits.command_timeout_s)
        self._hearing: Heartbeat | None = None
        self._clock = Heartbeat(topics.CLOCK, limits.sensor_timeout_s)
        self._nodes, self._clock_ns = [self._guard], 0
        self._follows_clock = profile.base.use_sim_time
        self._odometry = None
        self._base_due_s: float | None = time.monotonic() + _BASE_WAIT_S
        subscribe(Bool, topics.GUARD_STATE, self._on_guard, topics.BEST_EFFORT)
        if profile.has_driver:
            gate.is_preparing = profile.is_nao
            self._nodes.insert(0, self._driver)
            self._base_due_s = None  # Our driver says for itself why it cannot start.
            subscribe(String, topics.DRIVER_STATE, self._on_driver, topics.BEST_EFFORT)
        if profile.listens:
            self._hearing = Heartbeat("the hearing node", limits.sensor_timeout_s)
            subscribe(String, topics.HEARING_STATE, self._on_hearing, topics.BEST_EFFORT)
        if profile.needs_odometry:
            self._odometry = base.follow_odometry(limits.sensor_timeout_s)
        self._sonars = None
        if profile.is_nao and not profile.has_driver:  # Our own driver judges them itself.
            self._sonars = Sonars(profile)
            for topic in SONAR_TOPICS:
                subscribe(Range, topic, partial(self._on_sonar, topic), topics.BEST_EFFORT)

    def _on_sonar(self, topic: str, message: Range) -> None:
        assert self._sonars is not None
        self._sonars.take(topic, message.range, self._host.now_s())
        self._gate.take_contact(self._sonars.obstacle)

    def _on_guard(self, intervening: Bool) -> None:
        if not intervening.data:
            self._guard.beat(time.monotonic())
        elif self._driver.is_lost(time.monotonic()):
            self._gate.fail(self._driver.problem(time.monotonic()))
        else:
            self._gate.fail("the guard stopped the robot")

    def _on_driver(self, message: String) -> None:
        if state := conversions.DRIVER_STATE.read(message.data):
            self._driver.beat(time.monotonic(), state.problem)
            self._gate.fail(state.problem)  # On arrival: the next state must not hide this one.
            self._gate.take_contact(state.obstacle)
            self._gate.is_preparing = state.is_preparing

    def _on_hearing(self, message: String) -> None:
        assert self._hearing is not None
        self._hearing.beat(time.monotonic(), message.data)

    def look(self) -> None:
        """Tell the gate what is wrong with the robot."""
        now_s, connected = time.monotonic(), self._base.connect()
        absent = "" if connected else f"no robot subscribes to {self._base.topic}"
        if connected:
            self._base_due_s = None
        elif self._base_due_s is not None and now_s > self._base_due_s:
            raise UserError(
                f"{absent}: start its bringup, in this ROS_DOMAIN_ID; `bbd doctor` says more"
            )
        problems = [absent, *(node.problem(now_s) for node in self._nodes)]
        if self._follows_clock:  # By the wall: a clock that stands still would age nothing.
            before_ns, self._clock_ns = self._clock_ns, self._host.now_ns()
            if self._clock_ns > before_ns:
                self._clock.beat(now_s)
            problems.append(self._clock.problem(now_s))
        for sensor in (self._odometry, self._sonars):
            problems.append(sensor.problem(self._host.now_s()) if sensor else "")
        self._gate.robot_problem = next(filter(None, problems), "")
        self._gate.is_starting = not all(node.has_been_well for node in self._nodes)
        if self._hearing:  # No problem by itself: the brain may have no use for a range.
            self._gate.why_silent[RANGE_TOPIC] = self._hearing.problem(now_s)
            self._gate.is_starting |= not self._hearing.has_been_well
