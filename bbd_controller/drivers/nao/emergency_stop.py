"""Stops a NAO over a separate connection when its driver hangs or dies."""

import math
import threading
import time
from contextlib import suppress

from bbd_controller.core.errors import Failure
from bbd_controller.drivers.nao import memory_keys, posture, safety_checks, walk
from bbd_controller.drivers.nao.link import Link
from bbd_controller.drivers.nao.sensors import read_tilt_rad

_RETRY_S = _HANDOVER_S = 1.0
_RESTING_S = 6.0


class NaoEmergencyStop:
    def __init__(self, address: str) -> None:
        self._address, self._began_s = address, -math.inf
        self._thread: threading.Thread | None = None
        self._link: Link | None = None
        with suppress(Failure):  # Connect early, to stop quickly. The driver reports failures.
            self._link = Link(address)

    def halt(self) -> None:
        """Start stopping the robot without blocking. Safe to call every cycle."""
        is_busy = self._thread is not None and self._thread.is_alive()
        if not is_busy and time.monotonic() - self._began_s > _RETRY_S:
            self._began_s = time.monotonic()
            self._thread = threading.Thread(target=self._connect_and_stop, args=(False,))
            self._thread.start()

    def rest(self) -> None:
        self._connect_and_stop(then_rest=True)

    def _connect_and_stop(self, then_rest: bool) -> None:
        try:
            if not (self._link and self._link.session.isConnected()):
                self.close()
                self._link = Link(self._address)
            _stop(self._link, then_rest)
        except Failure:  # Without a connection, the watchdog has stopped the walk.
            self.close()

    def close(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()


def _stop(link: Link, then_rest: bool) -> None:
    link.set_timeout(_RESTING_S)
    if not link.attempt("ALMemory.getData", memory_keys.HAS_WOKEN):
        return  # The driver never woke the robot, or has already rested it.
    halting = walk.halt(link)
    if then_rest and _driver_takes_over(link):
        return
    link.attempt("ALRobotPosture.stopMove")
    link.wait(halting, "ALMotion.stopMove")
    if then_rest:
        posture.rest(link, safety_checks.is_lying(read_tilt_rad(link)))


def _driver_takes_over(link: Link) -> bool:
    """Return whether a live driver has begun to rest the robot, which must not be interrupted."""
    deadline_s = time.monotonic() + _HANDOVER_S
    while link.call("ALMemory.getData", memory_keys.HAS_WOKEN):
        if time.monotonic() > deadline_s:
            return False
        time.sleep(_HANDOVER_S / 20)
    return True
