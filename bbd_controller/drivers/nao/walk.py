"""Walking. NAOqi keeps a velocity for ever, so only the watchdog on the robot ever sets one.

We leave orders for it in ALMemory. Each bears the watchdog's clock as we last read it, so one that
was held up on the way is too old to be obeyed.
"""

import math
import time
from typing import Any

from bbd_controller.core import nao
from bbd_controller.core.signals import STILL, Twist
from bbd_controller.drivers.nao import keys
from bbd_controller.drivers.nao.link import Link, Refused

NO_WATCHDOG = (
    "the NAO may not walk, as its watchdog is not running and it would walk on if the link were "
    "lost: install bbd_watchdog.py as docs/nao.md says"
)
_ORDER_S = 0.035
_STOPPED_S = 0.6  # A clock that stands for so long is a dead watchdog's.


def halt(link: Link) -> Any:
    """Return the future of both feet being down."""
    link.call("ALMemory.insertData", keys.WALK_ORDER, [])
    return link.begin("ALMotion.stopMove")


class Walk:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._clock: int | None = None
        self._ticked_s = self._ordered_s = -math.inf
        self._is_walking = False
        self._halting: Any = None

    def take_clock(self, clock: int) -> None:
        if self._clock not in (None, clock):
            self._ticked_s = time.monotonic()
        self._clock = clock

    @property
    def is_watched(self) -> bool:
        return time.monotonic() - self._ticked_s < _STOPPED_S

    def go(self, twist: Twist) -> None:
        now_s = time.monotonic()
        if (twist == STILL and not self._is_walking) or now_s - self._ordered_s < _ORDER_S:
            return
        if not self.is_watched:
            raise Refused(NO_WATCHDOG)
        if self._halting is None or self._halting.isFinished():
            excess = max(abs(twist[0]) / nao.WALK_MPS, abs(twist[1]) / nao.WALK_RADPS, 1.0)
            order = [self._clock, *(float(speed / excess) for speed in twist)]
            self._is_walking, self._ordered_s = True, now_s
            self._link.call("ALMemory.insertData", keys.WALK_ORDER, order)

    def stop(self) -> None:
        if self._is_walking:
            self._halting, self._is_walking = halt(self._link), False

    def await_stop(self) -> None:
        self.stop()
        while self._halting is not None and not self._link.is_done(self._halting):
            pass
