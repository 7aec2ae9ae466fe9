"""Stopping a NAO over a link of our own, when its driver is frozen or dead."""

import math
import threading
import time
from contextlib import suppress

from bbd_controller.core.errors import Failure
from bbd_controller.drivers.nao import memory_keys, posture, safety_checks, walk
from bbd_controller.drivers.nao.link import Link
from bbd_controller.drivers.nao.sensors import read_tilt_rad

_AGAIN_S = _CLAIM_S = 1.0
_RESTING_S = 6.0


class NaoEmergencyStop:
    def __init__(self, address: str) -> None:
        self._address, self._began_s = address, -math.inf
        self._thread: threading.Thread | None = None
        self._link: Link | None = None
        with suppress(Failure):  # The driver says why. Connecting only in need would be too slow.
            self._link = Link(address)

    def halt(self) -> None:
        """Return at once. It may be called every cycle."""
        is_busy = self._thread is not None and self._thread.is_alive()
        if not is_busy and time.monotonic() - self._began_s > _AGAIN_S:
            self._began_s = time.monotonic()
            self._thread = threading.Thread(target=self._reach, args=(False,))
            self._thread.start()

    def rest(self) -> None:
        self._reach(for_good=True)

    def _reach(self, for_good: bool) -> None:
        try:
            if not (self._link and self._link.session.isConnected()):
                self.close()
                self._link = Link(self._address)
            _stop(self._link, for_good)
        except Failure:  # With no link, the watchdog has ended the walk.
            self.close()

    def close(self) -> None:
        link, self._link = self._link, None
        if link:
            link.close()


def _stop(link: Link, for_good: bool) -> None:
    link.allow(_RESTING_S)
    if not link.attempt("ALMemory.getData", memory_keys.HAS_WOKEN):
        return  # It is not ours to move, or its driver has seen to it.
    halting = walk.halt(link)
    if for_good and _driver_takes_over(link):
        return
    link.attempt("ALRobotPosture.stopMove")
    link.wait(halting, "ALMotion.stopMove")
    if for_good:
        posture.rest(link, safety_checks.is_lying(read_tilt_rad(link)))


def _driver_takes_over(link: Link) -> bool:
    """One that is alive rests the robot as the run ends, and must not be cut off in mid-crouch."""
    give_up_s = time.monotonic() + _CLAIM_S
    while link.call("ALMemory.getData", memory_keys.HAS_WOKEN):
        if time.monotonic() > give_up_s:
            return False
        time.sleep(_CLAIM_S / 20)
    return True
