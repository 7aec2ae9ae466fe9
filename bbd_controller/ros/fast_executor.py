"""A single-threaded executor that wakes several times more cheaply than rclpy's.

For every callback rclpy builds a wait set and a coroutine in Python, twice, which dominates a
node's load. This one serves timers and subscriptions directly, and leaves the rest to rclpy. It
uses rclpy's internals, so executor.py selects it only on the versions that CI tests.
"""

import time
from contextlib import suppress
from typing import Any

from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.subscription import Subscription
from rclpy.timer import Timer

from bbd_controller.core.signals import NS_PER_S

_EVENTS_S = 1.0  # How often rclpy may handle events, such as a peer's incompatible type or QoS.


class FastExecutor(SingleThreadedExecutor):
    """Spins one node. No other thread may destroy that node's entities."""

    def __init__(self, node: Node) -> None:
        super().__init__(context=node.context)
        self.add_node(node)
        self._node, self._events_s = node, 0.0
        self._sizes: tuple[int, ...] = ()
        self._wait_set: Any = None

    def spin_once(self, timeout_sec: float | None = None) -> None:
        """Wait for work, then run every ready callback."""
        node = self._node
        subscriptions = list(filter(super().can_execute, node.subscriptions))
        guards, timers = [self._guard, *node.guards], list(node.timers)
        self._wait(timeout_sec, subscriptions, guards, timers, [*node.clients], [*node.services])
        ready = self._wait_set.get_ready_entities
        taken, triggered = ready("subscription"), ready("guard_condition")
        for timer in timers:  # First: after a stall, the gate must latch before reading a backlog.
            if timer.handle.is_timer_ready():
                timer.handle.call_timer()
                timer.callback()
        for subscription in subscriptions:
            if subscription.handle.pointer in taken:
                _deliver(subscription)
        for guard in guards[1:]:
            if guard.handle.pointer in triggered:
                guard.callback()
        if triggered or ready("client") or ready("service") or time.monotonic() > self._events_s:
            self._leave_to_rclpy()

    def can_execute(self, entity: Any) -> bool:
        """Keep timers and subscriptions from rclpy, which would go on serving a busy node."""
        return not isinstance(entity, Subscription | Timer) and super().can_execute(entity)

    def _wait(self, timeout_s: float | None, *kinds: list[Any]) -> None:
        if (sizes := tuple(map(len, kinds))) != self._sizes:
            self._sizes = sizes
            self._wait_set = rclpy_implementation.WaitSet(*sizes, 0, self.context.handle)
        waits = self._wait_set
        waits.clear_entities()
        adders = waits.add_subscription, waits.add_guard_condition, waits.add_timer
        for add, entities in zip(
            (*adders, waits.add_client, waits.add_service), kinds, strict=True
        ):
            for entity in entities:
                add(entity.handle)
        waits.wait(-1 if timeout_s is None else round(timeout_s * NS_PER_S))

    def _leave_to_rclpy(self) -> None:
        self._events_s = time.monotonic() + _EVENTS_S
        with suppress(TimeoutException):
            while True:
                task, *_ = self.wait_for_ready_callbacks(timeout_sec=0)
                task()
                task.result()  # Re-raises the callback's exception.


def _deliver(subscription: Subscription) -> None:
    if taken := subscription.handle.take_message(subscription.msg_type, subscription.raw):
        is_plain = subscription._callback_type is Subscription.CallbackType.MessageOnly
        subscription.callback(*taken[: 1 if is_plain else 2])
