"""Entry point of a node's process: `python -m bbd_controller.ros.process NAME --ros-args ...`."""

import gc
import os
import sys
import threading
import time
from importlib import import_module
from typing import TYPE_CHECKING

from bbd_controller.core.errors import Failure, explained, unknown
from bbd_controller.core.log import on_log_message
from bbd_controller.ros.lifetime import (
    ERROR_PREFIX,
    FOLDER_VARIABLE,
    PARENT_VARIABLE,
    on_ending_signals,
)
from bbd_controller.ros.releases import require_supported_ros

if TYPE_CHECKING:
    from bbd_controller.ros.host import Host, NodeLogic

# The module of ros/nodes that has each node's `start`.
NODES = {
    **{name: name for name in ("camera", "driver", "gate_guard", "monitor", "nao", "view")},
    **{n: f"{n}.node" for n in ("brain", "hearing", "recorder", "safety_gate", "simulator")},
}
_PARENT_POLL_S = 0.02
_ORPHAN_GRACE_S = 8.0


def _end_with_parent(parent: int, host: "Host") -> None:
    """End this node when its parent dies, by force if it hangs."""
    while os.getppid() == parent:
        time.sleep(_PARENT_POLL_S)
    host.done = True
    time.sleep(_ORPHAN_GRACE_S)
    os._exit(1)


def _run(name: str) -> None:
    if name not in NODES:
        raise unknown("node", name, NODES)
    on_ending_signals(lambda _: os._exit(0))  # Nothing has moved yet.
    usual = gc.get_threshold()
    gc.set_threshold(20_000)  # Collect less often during imports, which make little garbage.
    require_supported_ros()
    import rclpy

    from bbd_controller.ros.host import Host
    from bbd_controller.ros.rclpy_init import start_ros

    os.chdir(os.environ.get(FOLDER_VARIABLE, os.curdir))
    start_ros(sys.argv)
    host = Host(name)
    on_ending_signals(lambda _: setattr(host, "done", True))
    if PARENT_VARIABLE in os.environ:
        watch = int(os.environ[PARENT_VARIABLE]), host
        threading.Thread(target=_end_with_parent, args=watch, daemon=True).start()
    host.log("starting")  # rclpy's first log call is slow: it walks every module.
    on_log_message(host.note)
    try:
        logic: NodeLogic = import_module(f"bbd_controller.ros.nodes.{NODES[name]}").start(host)
        host.log("started")
        gc.freeze()  # Otherwise a full collection would walk the compiler's objects mid-run.
        gc.set_threshold(*usual)
        try:
            while not host.done:
                host.executor.spin_once()  # Every node has a timer, so this returns soon.
        finally:
            logic.close()
    finally:
        host.node.destroy_node()
        rclpy.shutdown()


def main() -> None:
    try:
        with explained():
            _run(sys.argv[1])
    except Failure as failure:
        print(f"{ERROR_PREFIX}{failure}", file=sys.stderr)
        sys.exit(failure.exit_status)


if __name__ == "__main__":
    main()
