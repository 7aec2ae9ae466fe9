"""Client of hardware/nao/bbd_watchdog.py, which executes motion commands on the robot.

Each command carries the watchdog's clock as last read, so that the watchdog can drop one that was
delayed in this process or in the network.
"""

from typing import NamedTuple

from bbd_controller.drivers.nao.link import Link

NO_WATCHDOG = (
    "the NAO may not walk, as its watchdog is not running or is out of date, and it would walk on "
    "if the link were lost: install this release's bbd_watchdog.py as docs/robots/nao.md says"
)
LOST_WATCHDOG = "the NAO's watchdog is not running any more: restart the robot"
_TICKS_PER_S = 100
_STOPPED_READINGS = 15  # 0.6 s. Counted, not timed, so a stalled link is not mistaken for it.


class Status(NamedTuple):
    clock: int = 0
    faults: int = 0
    last_fault: str = ""


class Watchdog:
    def __init__(self, link: Link, status: Status, lifetime_s: float) -> None:
        """A command expires `lifetime_s` after the clock value that it carries."""
        self._link, self._status = link, status
        self._lifetime = round(lifetime_s * _TICKS_PER_S)
        self._unchanged = 0
        self.has_run = False

    def update(self, status: Status) -> str:
        """Store a status, and return the watchdog's fault since the previous one, if any."""
        before, self._status = self._status, status
        self._unchanged = self._unchanged + 1 if status.clock == before.clock else 0
        self.has_run |= not self._unchanged
        return status.last_fault if status.faults > before.faults else ""

    @property
    def is_running(self) -> bool:
        return self.has_run and self._unchanged < _STOPPED_READINGS

    @property
    def clock(self) -> int:
        """The watchdog's clock. Read it before choosing a command, so any later delay counts."""
        return self._status.clock

    def order(self, key: str, clock: int, *arguments: object) -> None:
        self._link.call("ALMemory.insertData", key, [clock, self._lifetime, *arguments])
