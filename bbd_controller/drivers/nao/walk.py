"""Sends walk commands through the on-robot watchdog, because NAOqi's velocity has no timeout."""

import math
import time
from typing import Any

from bbd_controller.core import nao
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.drivers.nao import memory_keys
from bbd_controller.drivers.nao.link import Link, Refused
from bbd_controller.drivers.nao.watchdog import NO_WATCHDOG, Watchdog

_ORDER_S = 0.035


def halt(link: Link) -> Any:
    """Stop walking. Return a future that finishes when both feet are down."""
    link.call("ALMemory.insertData", memory_keys.WALK_ORDER, [])
    return link.begin("ALMotion.stopMove")


class Walk:
    def __init__(self, link: Link, watchdog: Watchdog) -> None:
        self._link, self._watchdog = link, watchdog
        self._ordered_s = -math.inf
        self._is_walking = False
        self._halting: Any = None

    def go(self, twist: Twist, clock: int) -> None:
        now_s = time.monotonic()
        if (twist == STILL and not self._is_walking) or now_s - self._ordered_s < _ORDER_S:
            return
        if not self._watchdog.is_running:
            raise Refused(NO_WATCHDOG)
        if self._halting is None or self._halting.isFinished():
            excess = max(abs(twist[0]) / nao.WALK_MPS, abs(twist[1]) / nao.WALK_RADPS, 1.0)
            self._is_walking, self._ordered_s = True, now_s
            speeds = [float(each / excess) for each in twist[:2]]
            self._watchdog.order(memory_keys.WALK_ORDER, clock, *speeds)

    def stop(self) -> None:
        if self._is_walking:
            self._halting, self._is_walking = halt(self._link), False

    def await_stop(self) -> None:
        self.stop()
        if self._halting is not None:
            self._link.finish(self._halting)
