"""The `gate_guard` node: stops the base when the gate or the driver goes silent."""

import time

from std_msgs.msg import Bool, String

from bbd_controller.core import signals
from bbd_controller.core.signals import STILL
from bbd_controller.drivers.bases import open_emergency_stop
from bbd_controller.ros import topics
from bbd_controller.ros.cmd_vel_publisher import CmdVelPublisher
from bbd_controller.ros.host import Host
from bbd_controller.ros.onboard_node import StatusPublisher, declare_profile
from bbd_controller.safety.heartbeat import Heartbeat

_PERIOD_S = 0.025


class GuardNode:
    def __init__(self, host: Host) -> None:
        self._profile = profile = declare_profile(host)
        self._host, self._base = host, CmdVelPublisher(host)
        self._has_sent = False
        self._status = StatusPublisher(host, "watching the gate")
        self._state = host.node.create_publisher(Bool, topics.GUARD_STATE, topics.RELIABLE)
        self._gate = self._watch("the gate", topics.GATE_STATE)
        self._driver: Heartbeat | None = None
        self._emergency_stop = open_emergency_stop(profile) if profile.has_driver else None
        if profile.has_driver:
            self._driver = self._watch("the driver", topics.DRIVER_STATE)
        if profile.needs_odometry:
            self._base.follow_odometry(profile.limits.sensor_timeout_s)
        host.every(_PERIOD_S, self._on_timer)

    def _watch(self, name: str, topic: str) -> Heartbeat:
        heartbeat = Heartbeat(name, self._profile.limits.command_timeout_s)
        self._host.node.create_subscription(
            String, topic, lambda _: heartbeat.beat(time.monotonic()), topics.BEST_EFFORT, raw=True
        )
        return heartbeat

    def _on_timer(self) -> None:
        now_s, gate, driver = time.monotonic(), self._gate, self._driver
        lost = [heartbeat for heartbeat in (gate, driver) if heartbeat and heartbeat.is_lost(now_s)]
        if self._emergency_stop and driver in lost:
            self._emergency_stop.halt()
        # The gate arms only on this node's heartbeat, which needs the gate, driver and base.
        hears_all = gate.has_been_heard and (driver is None or driver.has_been_heard)
        if not self._base.connect() or not hears_all:
            return
        # Send one zero before the gate can arm, so an urgent zero is never the first message.
        if lost or not self._has_sent:
            self._has_sent = True
            self._base.send(STILL, self._host.stamp_ns())
        self._state.publish(Bool(data=bool(lost)))
        problem = f"{lost[0].problem(now_s)}: sending zero" if lost else ""
        self._status.update(problem, signals.ERROR)

    def close(self) -> None:
        self._base.send(STILL, self._host.stamp_ns())
        if self._emergency_stop and self._driver:
            if self._driver.has_been_heard:  # Otherwise another program may own the port.
                self._emergency_stop.rest()
            self._emergency_stop.close()
        self._state.publish(Bool(data=True))
        self._host.diagnose(signals.ERROR, "the guard is shutting down: sending zero")
        self._base.close(self._host.stamp_ns())
