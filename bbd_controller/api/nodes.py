"""Runs a graph of nodes from this process, and watches its gate."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from bbd_controller.core import held
from bbd_controller.core.errors import UserError
from bbd_controller.core.log import OnProgress
from bbd_controller.ros.graph import Graph
from bbd_controller.ros.middleware import READ_ONCE

_first_values: dict[str, str] = {}  # Of READ_ONCE, when this process first started ROS.


def on_nodes(
    graph: Graph, show: OnProgress, enter_arms: bool, objects: Sequence[str] = ()
) -> int | None:
    """Return the signal that ended the nodes, if one did. They can find the held `objects`."""
    os.environ.update(graph.environment)  # Our own node keeps to the same discovery range.
    from bbd_controller.api.run_monitor import RunMonitor
    from bbd_controller.ros.gate_client import open_gate_client
    from bbd_controller.ros.supervisor import supervise

    with held.shared(list(objects)) as variables, open_gate_client() as client:
        graph = replace(graph, environment=graph.environment | variables)
        return supervise(graph, RunMonitor(client, graph.namespace, show, enter_arms))


@contextmanager
def own_ros_environment(is_real: bool) -> Iterator[None]:
    """Restore the variables that a run sets, so that a later one can still find its robot."""
    if threading.current_thread() is not threading.main_thread():
        raise UserError("only the main thread can run nodes: no other gets an interrupt")
    before = dict(os.environ)
    for name in READ_ONCE:
        value = before.get(name, "") if is_real else ""
        if _first_values.setdefault(name, value) != value and is_real:
            raise UserError(
                f"Fast DDS reads {name} once in a process, and an earlier run here had another "
                "value or was a simulation; restart Python to reach the robot"
            )
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys():
            del os.environ[name]
        os.environ.update(before)
