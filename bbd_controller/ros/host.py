"""The context of every node: its rclpy node and executor, clock, timers and diagnostics."""

import os
import socket
import time
from collections.abc import Callable
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rosgraph_msgs.msg import Clock as ClockMessage

from bbd_controller.core.errors import UserError
from bbd_controller.core.namespaces import SIMULATION_NAMESPACE, is_in_simulation
from bbd_controller.core.robot import is_simulated
from bbd_controller.core.signals import NS_PER_S, OK
from bbd_controller.messages.conversions import time_ns
from bbd_controller.ros import messages, topics
from bbd_controller.ros.executor import Polled, make_executor, spin_for


class Host:
    def __init__(self, name: str) -> None:
        self.node = node = Node(name)
        self.executor = make_executor(self.node)
        self.namespace: str = self.node.get_namespace()
        self.done = False  # Set by the node's logic or a signal handler to end the node.
        self.run_time_ns: int | None = None  # The simulation's time; None on a real robot.
        self._clock: Polled | None = None  # An external simulator's /clock, if followed.
        self._clock_ns = 0
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._statuses = node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, topics.QUEUED)
        self._lock = socket.socket(socket.AF_UNIX)

    def serve(self, robot: str) -> None:
        """Check that the namespace suits the robot, and that this node is not already running."""
        if is_simulated(robot) != is_in_simulation(self.namespace):
            raise UserError(
                f"robot {robot} cannot run in namespace {self.namespace}: simulations, and only "
                f"they, run under {SIMULATION_NAMESPACE}"
            )
        domain, name = self.node.context.get_domain_id(), self.node.get_fully_qualified_name()
        try:  # An abstract socket is a lock that the kernel releases on any exit.
            self._lock.bind(os.fsencode(f"\0bbd {domain} {name}"))
        except OSError:
            raise UserError(
                f"{name} is already running in ROS_DOMAIN_ID {domain}; end that run, or give this "
                "one another --namespace or ROS_DOMAIN_ID"
            ) from None
        if is_simulated(robot):
            self.run_time_ns = 0

    def follow_clock(self) -> None:
        """Use the /clock of an external simulator, such as Gazebo or Webots, from now on."""
        # Polled, because it may be published at 1 kHz.
        self._clock = Polled(self.node, ClockMessage, topics.CLOCK, topics.BEST_EFFORT)

    def now_ns(self) -> int:
        """Return the time that is used for the age of readings and commands."""
        if self._clock is None:
            return time.monotonic_ns()
        for message in self._clock.take():
            self._clock_ns = time_ns(message.clock)
        return self._clock_ns

    def now_s(self) -> float:
        return self.now_ns() / NS_PER_S

    def stamp_ns(self) -> int:
        """Return the time for a message's header."""
        if self.run_time_ns is not None:
            return self.run_time_ns
        return time.time_ns() if self._clock is None else self.now_ns()

    def every(self, period_s: float, callback: Callable[[], None]) -> Any:
        """Create a timer on the steady clock, which neither a simulation nor NTP affects."""
        return self.node.create_timer(period_s, callback, clock=self._steady)

    def spin(self, duration_s: float) -> None:
        spin_for(self.executor, duration_s)

    def diagnose(self, level: int, text: str, **values: object) -> None:
        name = self.node.get_fully_qualified_name()
        message = messages.diagnostics(name, self.namespace, self.stamp_ns(), level, text, values)
        self._statuses.publish(message)

    def note(self, text: str) -> None:
        """Report a slow start-up step in the log, and to `bbd run` through /diagnostics."""
        self.log(text)
        self.diagnose(OK, text, note=True)

    def log(self, text: str) -> None:
        self.node.get_logger().info(text)
