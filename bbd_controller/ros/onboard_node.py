"""Helpers for the nodes that run with the gate: the robot's parameters, and status reporting."""

from bbd_controller.core import signals
from bbd_controller.core.profile import Profile
from bbd_controller.ros.host import Host
from bbd_controller.ros.parameters import declare
from bbd_controller.ros.settings import Identity


def declare_robot(host: Host) -> str:
    host.serve(robot := declare(host.node, Identity).robot)
    return robot


def declare_profile(host: Host) -> Profile:
    declare_robot(host)
    return declare(host.node, Profile)


class StatusPublisher:
    """Logs each change of status, and publishes it on /diagnostics at once and every second."""

    def __init__(self, host: Host, ok_text: str) -> None:
        self._host, self._ok = host, (signals.OK, ok_text)
        self._status: tuple[int, str] | None = None
        host.every(1.0, self._diagnose)

    def update(self, problem: str, level: int = signals.WARN) -> None:
        if (status := (level, problem) if problem else self._ok) != self._status:
            self._status = status
            self._host.log(status[1])
            self._diagnose()

    def _diagnose(self) -> None:
        if self._status:
            self._host.diagnose(*self._status)
