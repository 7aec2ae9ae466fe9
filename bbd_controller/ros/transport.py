"""Starting rclpy the way all our processes need it."""

import os

import rclpy
from rclpy.signals import SignalHandlerOptions

from bbd_controller.core.files import share_dir

_PROFILE_VARIABLES = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE")


def start_ros(arguments: list[str]) -> None:
    # Fast DDS's shared memory can block every `publish` of a process for 333 ms while it checks a
    # new peer's port, which is longer than the gate may take. The variable turns it off. Under
    # LOCALHOST discovery rmw_fastrtps turns it on again; the profile keeps our own nodes off it.
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    if not any(name in os.environ for name in _PROFILE_VARIABLES):
        is_past_jazzy = hasattr(rclpy, "InitContextManager")  # Then the old name draws a warning.
        os.environ[_PROFILE_VARIABLES[is_past_jazzy]] = str(share_dir() / "config/fastdds.xml")
        os.environ["RMW_FASTRTPS_USE_QOS_FROM_XML"] = "1"  # Or its memory policy is overridden.
    # With rclpy's own handlers the context would die first, and the last zero would not be sent.
    rclpy.init(args=arguments, signal_handler_options=SignalHandlerOptions.NO)
