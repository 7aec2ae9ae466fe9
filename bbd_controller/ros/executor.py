"""Chooses a node's executor: FastExecutor on tested rclpy versions, or else the stock one."""

import time
from collections import deque
from importlib.metadata import distributions
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

# The rclpy versions of the `ros` and `ros-kilted` extras, as their metadata gives them.
_TESTED_VERSIONS = "7.1.5", "9.1.2"
_VERSION = next((found.version for found in distributions(name="rclpy")), "")
USES_INTERNALS = _VERSION in _TESTED_VERSIONS
_SLICE_S = 0.005


def make_executor(node: Node) -> Any:
    if USES_INTERNALS:
        from bbd_controller.ros.fast_executor import FastExecutor

        return FastExecutor(node)
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    return executor


def spin_for(executor: Any, duration_s: float) -> None:
    end_s = time.monotonic() + duration_s
    while (left_s := end_s - time.monotonic()) > 0:
        # The stock executor discards other ready callbacks whenever the timeout changes.
        executor.spin_once(left_s if USES_INTERNALS else _SLICE_S)


class _NeverExecuted(ReentrantCallbackGroup):
    def can_execute(self, entity: Any) -> bool:
        return False


class Polled:
    """A subscription read by polling, for a topic that is published faster than it is needed."""

    def __init__(self, node: Node, kind: Any, topic: str, qos: QoSProfile) -> None:
        self._kind, self._depth = kind, qos.depth
        self._queue: deque[bytes] = deque(maxlen=qos.depth)
        group = _NeverExecuted() if USES_INTERNALS else None
        self._subscription = node.create_subscription(
            kind, topic, lambda data: self._queue.append(data), qos, callback_group=group, raw=True
        )

    def take(self) -> list[Any]:
        """Return the messages received since the last call, oldest first."""
        if not USES_INTERNALS:
            return [deserialize_message(self._queue.popleft(), self._kind) for _ in [*self._queue]]
        messages: list[Any] = []
        with (handle := self._subscription.handle):
            while len(messages) < self._depth and (taken := handle.take_message(self._kind, False)):
                messages.append(taken[0])
        return messages
