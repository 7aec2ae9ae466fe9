"""Entry point of a node's process: `python -m bbd_controller.ros.process NAME --ros-args ...`."""

import gc
import os
import sys
import threading
import time
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from bbd_controller.core.errors import Failure, os_errors_as_failures, unknown
from bbd_controller.core.log import on_log_message
from bbd_controller.ros import lifetime
from bbd_controller.ros.releases import require_supported_ros

if TYPE_CHECKING:
    from bbd_controller.ros.host import Host

# What creates each node from a Host, in ros/nodes.
NODES = {
    "brain": "brain.node:start",
    "camera": "camera:CameraNode",
    "driver": "driver:DriverNode",
    "gate_guard": "gate_guard:GuardNode",
    "hearing": "hearing.node:start",
    "monitor": "monitor:MonitorNode",
    "nao": "nao:NaoNode",
    "recorder": "recorder.node:start",
    "safety_gate": "safety_gate.node:start",
    "simulator": "simulator.node:SimulatorNode",
    "view": "view:start",
}
_PARENT_POLL_S = 0.5
_ORPHAN_GRACE_S = 8.0


def _end_with_parent(parent: int, host: "Host") -> None:
    """End this node by force if it hangs when its parent has died."""
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL_S)
    host.done = True
    time.sleep(_ORPHAN_GRACE_S)
    os._exit(1)


def _run(name: str) -> None:
    if name not in NODES:
        raise unknown("node", name, NODES)
    lifetime.on_ending_signals(lambda _: os._exit(0))  # Nothing has moved yet.
    usual = gc.get_threshold()
    gc.set_threshold(20_000)  # Collect less often during imports, which make little garbage.
    require_supported_ros()
    import rclpy

    from bbd_controller.ros.host import Host
    from bbd_controller.ros.rclpy_init import start_ros

    os.chdir(os.environ.get(lifetime.FOLDER_VARIABLE, os.curdir))
    start_ros(sys.argv)
    host = Host(name)
    lifetime.on_ending_signals(lambda _: setattr(host, "done", True))
    if parent := int(os.environ.get(lifetime.PARENT_VARIABLE, 0)):
        threading.Thread(target=_end_with_parent, args=(parent, host), daemon=True).start()
    host.log("starting")  # rclpy's first log call may be slow: it walks every module.
    on_log_message(host.note)
    try:
        logic = resolve_name(f"bbd_controller.ros.nodes.{NODES[name]}")(host)
        host.log("started")
        gc.freeze()  # Otherwise a full collection would walk the compiler's objects mid-run.
        gc.set_threshold(*usual)
        try:
            while not host.done and (not parent or os.getppid() == parent):
                host.executor.spin_once()  # Every node has a timer, so this returns soon.
        finally:
            logic.close()  # Releases resources, and publishes any final stop.
    finally:
        host.node.destroy_node()
        rclpy.shutdown()


def main() -> None:
    try:
        with os_errors_as_failures():
            _run(sys.argv[1])
    except Failure as failure:
        print(f"{lifetime.ERROR_PREFIX}{failure}", file=sys.stderr)
        sys.exit(failure.exit_status)


if __name__ == "__main__":
    main()
