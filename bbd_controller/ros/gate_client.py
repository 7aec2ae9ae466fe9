"""A client that monitors safety gates and calls their `stop` and `resume` services."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from std_msgs.msg import String
from std_srvs.srv import Trigger

from bbd_controller.core.signals import GateState
from bbd_controller.messages import conversions
from bbd_controller.ros import topics
from bbd_controller.ros.executor import make_executor, spin_for
from bbd_controller.ros.rclpy_init import start_ros

_GATE_SILENT_S, _POLL_S = 1.0, 0.05


class GateClient:
    def __init__(self, node: Node) -> None:
        self.node = node
        self._executor = make_executor(node)
        self._gate: GateState | None = None
        self._gate_heard_s = 0.0
        self._clients: dict[str, Any] = {}
        self._progress: tuple[float, str] | None = None
        self._note: tuple[float, str] | None = None
        self.mismatch = ""  # Set when the gate's protocol version differs.

    def spin(self, duration_s: float) -> None:
        spin_for(self._executor, duration_s)

    def spin_once(self) -> None:
        """Serve what comes next. A gate's state comes 40 times a second."""
        self._executor.spin_once(_POLL_S)

    def spin_until(self, is_done: Callable[[], object], timeout_s: float) -> None:
        deadline_s = time.monotonic() + timeout_s
        while not is_done() and time.monotonic() < deadline_s:
            self.spin(_POLL_S)

    def gates(self) -> set[str]:
        """Return the namespaces of the gates discovered so far."""
        nodes = self.node.get_node_names_and_namespaces()
        return {namespace for name, namespace in nodes if name == "safety_gate"}

    def call(self, namespace: str, service: str) -> Any:
        """Call a gate's service and return the future, or None if it is not discovered yet."""
        name = f"{namespace.rstrip('/')}/{service}"
        if name not in self._clients:
            self._clients[name] = self.node.create_client(Trigger, name)
        client = self._clients[name]
        return client.call_async(Trigger.Request()) if client.service_is_ready() else None

    def watch(self, namespace: str) -> None:
        """Keep `gate` and `progress` up to date."""

        def on_gate(message: String) -> None:
            text = message.data
            self.mismatch = conversions.GATE_STATE.mismatch(text, "the gate", "this command")
            self._gate = None if self.mismatch else conversions.GATE_STATE.read(text)
            self._gate_heard_s = time.monotonic()

        def on_diagnostics(message: DiagnosticArray) -> None:
            for status in message.status:
                if status.hardware_id != namespace:
                    continue
                self._progress = conversions.read_progress(status) or self._progress
                if any(pair.key == "note" for pair in status.values):
                    self._note = 0.0, status.message

        prefix, subscribe = namespace.rstrip("/"), self.node.create_subscription
        subscribe(String, f"{prefix}/{topics.GATE_STATE}", on_gate, topics.BEST_EFFORT)
        subscribe(DiagnosticArray, topics.DIAGNOSTICS, on_diagnostics, topics.QUEUED)
        self._clients[f"{prefix}/resume"] = self.node.create_client(Trigger, f"{prefix}/resume")

    @property
    def gate(self) -> GateState | None:
        return self._gate if time.monotonic() - self._gate_heard_s < _GATE_SILENT_S else None

    @property
    def progress(self) -> tuple[float, str] | None:
        """The run's progress; before that, a node's start-up note unless the gate is latched."""
        return self._progress or (None if self._gate and not self._gate.armed else self._note)


@contextmanager
def open_gate_client() -> Iterator[GateClient]:
    start_ros([], context := rclpy.Context())
    name = f"_bbd_{os.getpid()}"  # The underscore makes it a hidden node.
    node = Node(name, context=context, enable_rosout=False, start_parameter_services=False)
    try:
        yield GateClient(node)
    finally:
        node.destroy_node()
        context.shutdown()
