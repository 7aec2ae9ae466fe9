"""Chooses a node's executor: FastExecutor on tested rclpy versions, or else the stock one."""

import time
from collections import deque
from importlib.metadata import distributions
from typing import Any

from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.qos import QoSProfile
from rclpy.serialization import deserialize_message

from bbd_controller.ros.deferred import Deferred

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


class Polled:
    """A subscription read by polling, for a topic that is published faster than it is needed."""

    def __init__(self, node: Node, kind: Any, topic: str, qos: QoSProfile) -> None:
        self._kind, self._depth = kind, qos.depth
        self._queue: deque[bytes] = deque(maxlen=qos.depth)
        group = Deferred(is_due=not USES_INTERNALS)
        self._subscription = node.create_subscription(
            kind, topic, lambda data: self._queue.append(data), qos, callback_group=group, raw=True
        )

    def take(self) -> list[Any]:
        """Return the messages received since the last call, oldest first."""
        return [deserialize_message(data, self._kind) for data in self.take_raw()]

    def take_raw(self) -> list[bytes]:
        """Like `take`, but in CDR."""
        if not USES_INTERNALS:
            return [self._queue.popleft() for _ in [*self._queue]]
        messages: list[bytes] = []
        take = self._subscription.handle.take_message
        while len(messages) < self._depth and (taken := take(self._kind, True)):
            messages.append(taken[0])
        return messages
