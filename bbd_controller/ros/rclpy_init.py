"""Initializes rclpy with this package's middleware, logging and signal settings."""

import os
from pathlib import Path

import rclpy
from rclpy.logging import get_logging_directory
from rclpy.signals import SignalHandlerOptions

from bbd_controller.core.files import share_dir
from bbd_controller.ros import middleware


def start_ros(arguments: list[str], context: rclpy.Context | None = None) -> None:
    middleware.refuse_middleware(rclpy.get_rmw_implementation_identifier())
    middleware.prepare_discovery()
    # Fast DDS's shared memory can block every `publish` of a process for 333 ms while it checks a
    # new peer's port, which is longer than the gate may take. The variable turns it off. Under
    # LOCALHOST discovery rmw_fastrtps turns it on again; the profile keeps these nodes off it.
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    if not any(name in os.environ for name in middleware.PROFILE_VARIABLES):
        is_past_jazzy = hasattr(rclpy, "InitContextManager")  # There the old variable warns.
        variable = middleware.PROFILE_VARIABLES[is_past_jazzy]
        os.environ[variable] = str(share_dir() / "config/fastdds.xml")
        os.environ["RMW_FASTRTPS_USE_QOS_FROM_XML"] = "1"  # Or the memory policy is overridden.
    if not _can_write_logs():
        arguments = [*arguments, "--ros-args", "--disable-external-lib-logs"]
    # With rclpy's own handlers the context would die first, and the last zero would not be sent.
    rclpy.init(args=arguments, context=context, signal_handler_options=SignalHandlerOptions.NO)


def _can_write_logs() -> bool:
    """Check the log folder under HOME: a service may lack it, and rclpy then fails to start."""
    try:
        (folder := Path(get_logging_directory())).mkdir(parents=True, exist_ok=True)
    except (OSError, RuntimeError):
        return False
    return os.access(folder, os.W_OK)
