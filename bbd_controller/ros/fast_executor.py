"""A single-threaded executor that wakes several times more cheaply than rclpy's.

For every callback rclpy builds a wait set and a coroutine in Python, twice, which dominates a
node's load. This one serves timers and subscriptions directly, and leaves the rest to rclpy. It
uses rclpy's internals, so executor.py selects it only on the versions that CI tests.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.subscription import Subscription
from rclpy.timer import Timer

from bbd_controller.core.signals import NS_PER_S
from bbd_controller.ros.deferred import Deferred

_EVENTS_S = 1.0  # How often rclpy may handle events, such as a peer's incompatible type or QoS.
# A node that keeps spinning this quickly, as in lockstep, waits on its subscriptions alone, and on
# its services and the rest only once in so many spins.
_QUICK_S, _QUICK_SPINS = 0.002, 8


class FastExecutor(SingleThreadedExecutor):
    """Spins one node. No other thread may destroy that node's entities."""

    def __init__(self, node: Node) -> None:
        super().__init__(context=node.context)
        self.add_node(node)
        self._node, self._events_s, self._has_changed = node, 0.0, True
        self._spun_s, self._quick_spins = 0.0, 0

    def wake(self) -> None:
        """The node calls this whenever it gains or loses an entity."""
        self._has_changed = True
        super().wake()

    def spin_once(self, timeout_sec: float | None = None) -> None:
        """Wait for work, then run every ready callback."""
        if self._has_changed:
            self._list_entities()
        waits, now_s = self._wait_set, time.monotonic()
        self._quick_spins = self._quick_spins + 1 if now_s - self._spun_s < _QUICK_S else 0
        self._spun_s, entities = now_s, self._waited
        is_quick = self._quick_spins > _QUICK_SPINS and self._quick_spins % _QUICK_SPINS
        if is_quick and timeout_sec is None and self._subscriptions:
            entities, timeout_sec = self._waited[: len(self._subscriptions)], _QUICK_S
        waits.clear_entities()
        for add, handle in entities:
            add(handle)
        for group, handle, _ in self._deferred:
            if group.is_due:
                waits.add_subscription(handle)
        waits.wait(-1 if timeout_sec is None else round(timeout_sec * NS_PER_S))
        ready = waits.get_ready_entities
        for handle, timer in self._timers:  # First: after a stall, the gate must latch at once.
            if handle.is_timer_ready():
                handle.call_timer()
                timer.callback()
        taken = ready("subscription")
        for pointer, deliver in self._subscriptions:
            if pointer in taken and not self._has_changed:  # A callback may have destroyed it.
                deliver()
        for group, _, deliver in self._deferred:  # One above may have made it due.
            if group.is_due and not self._has_changed:
                deliver()
        if entities is self._waited:
            self._serve_others(ready)

    def can_execute(self, entity: Any) -> bool:
        """Keep timers and subscriptions from rclpy, which would go on serving a busy node."""
        return not isinstance(entity, Subscription | Timer) and super().can_execute(entity)

    def _list_entities(self) -> None:
        self._has_changed, node = False, self._node
        subscriptions, timers, self._guards = [*node.subscriptions], [*node.timers], [*node.guards]
        prompt = [each for each in subscriptions if not isinstance(each.callback_group, Deferred)]
        others = [self._guard, *self._guards], timers, [*node.clients], [*node.services]
        sizes = len(subscriptions), *map(len, others), 0
        self._wait_set = waits = rclpy_implementation.WaitSet(*sizes, self.context.handle)
        kinds = "subscription", "guard_condition", "timer", "client", "service"
        self._waited = [
            (getattr(waits, f"add_{kind}"), entity.handle)
            for kind, entities in zip(kinds, (prompt, *others), strict=True)
            for entity in entities
        ]
        self._timers = [(timer.handle, timer) for timer in timers]
        self._subscriptions = [(each.handle.pointer, _delivery(each)) for each in prompt]
        self._deferred = [
            (each.callback_group, each.handle, _delivery(each))
            for each in subscriptions
            if each not in prompt
        ]

    def _serve_others(self, ready: Callable[[str], list[int]]) -> None:
        if triggered := ready("guard_condition"):
            for guard in self._guards:
                if guard.handle.pointer in triggered:
                    guard.callback()
        if triggered or ready("client") or ready("service") or time.monotonic() > self._events_s:
            self._leave_to_rclpy()

    def _leave_to_rclpy(self) -> None:
        self._events_s = time.monotonic() + _EVENTS_S
        with suppress(TimeoutException):
            while True:
                task, *_ = self.wait_for_ready_callbacks(timeout_sec=0)
                task()
                task.result()  # Re-raises the callback's exception.


def _delivery(subscription: Subscription) -> Callable[[], None]:
    """Return a function that passes the subscription's next message, if any, to its callback."""
    take, callback = subscription.handle.take_message, subscription.callback
    kind, is_raw = subscription.msg_type, subscription.raw
    arguments = 1 if subscription._callback_type is Subscription.CallbackType.MessageOnly else 2

    def deliver() -> None:
        if taken := take(kind, is_raw):
            callback(*taken[:arguments])

    return deliver
