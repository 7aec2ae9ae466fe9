"""The `gate_guard` node: sends zero if the gate dies or freezes, for a base that would drive on."""

import time

from std_msgs.msg import Bool, String

from bbd_controller.core import signals
from bbd_controller.core.robot import Wheeled
from bbd_controller.core.signals import STILL
from bbd_controller.ros import topics
from bbd_controller.ros.base_link import BaseLink
from bbd_controller.ros.host import Host
from bbd_controller.ros.parameters import declare
from bbd_controller.ros.settings import Identity

_PERIOD_S = 0.025
_SILENT = "the gate is silent: sending zero"


def start(host: Host) -> "_Guard":
    host.serve(declare(host.node, Identity).robot)
    return _Guard(host)


class _Guard:
    def __init__(self, host: Host) -> None:
        self._host, self._base = host, BaseLink(host)
        self._timeout_s = declare(host.node, Wheeled).limits.command_timeout_s
        self._gate_heard_s: float | None = None
        self._intervening = self._has_sent = False
        self._state = host.node.create_publisher(Bool, topics.GUARD_STATE, topics.RELIABLE)
        host.node.create_subscription(String, topics.GATE_STATE, self._on_gate, topics.BEST_EFFORT)
        host.every(_PERIOD_S, self._on_timer)
        host.every(1.0, self._diagnose)

    def _on_gate(self, _: String) -> None:
        self._gate_heard_s = time.monotonic()

    def _on_timer(self) -> None:
        # The gate arms only on our word, and we give it only when we hear it and reach the base.
        if not self._base.connect() or self._gate_heard_s is None:
            return
        silent = time.monotonic() - self._gate_heard_s > self._timeout_s
        # One zero before the gate can arm, so that an urgent one is never the first on its way.
        if silent or not self._has_sent:
            self._has_sent = True
            self._base.send(STILL, self._host.stamp_ns())
        self._state.publish(Bool(data=silent))
        if silent != self._intervening:
            self._intervening = silent
            self._host.log(_SILENT if silent else "the gate is back")
            self._diagnose()

    def _diagnose(self) -> None:
        if self._intervening:
            self._host.diagnose(signals.ERROR, _SILENT)
        else:
            self._host.diagnose(signals.OK, "watching the gate")

    def close(self) -> None:
        self._base.send(STILL, self._host.stamp_ns())
        self._state.publish(Bool(data=True))
        self._host.diagnose(signals.ERROR, "the guard is shutting down: sending zero")
        self._base.close(self._host.stamp_ns())
