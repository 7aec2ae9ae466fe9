"""Starting and spinning rclpy the way all our processes need it."""

import os
import time
from typing import Any

import rclpy
from rclpy.event_handler import EventHandler
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions

from bbd_controller.core.files import share_dir

_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")
_EVENTS_SHARE = 0.05


def start_ros(arguments: list[str]) -> None:
    # Fast DDS's shared memory can block every `publish` of a process for 333 ms while it checks a
    # new peer's port, which is longer than the gate may take. The variable turns it off. Under
    # LOCALHOST discovery rmw_fastrtps turns it on again; the profile keeps our own nodes off it.
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    if not any(name in os.environ for name in _PROFILE_VARIABLES):
        os.environ.update(
            dict.fromkeys(_PROFILE_VARIABLES, str(share_dir() / "config/fastdds.xml")),
        )
    # With rclpy's own handlers the context would die first, and the last zero would not be sent.
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)


class Executor(SingleThreadedExecutor):
    """rclpy's, at a third of its cost. It builds a wait set in Python for every wake."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        # After each callback it would wake itself, which only a second thread has a use for.
        self._guard.trigger = lambda: None

    def can_execute(self, entity: Any) -> bool:
        """Each topic has two warnings of a mismatched peer. Look for them once a second."""
        if isinstance(entity, EventHandler) and time.monotonic() % 1 > _EVENTS_SHARE:
            return False
        return bool(super().can_execute(entity))

    def spin_for(self, duration_s: float) -> None:
        end_s = time.monotonic() + duration_s
        while (left_s := end_s - time.monotonic()) > 0:
            self.spin_once(timeout_sec=left_s)
