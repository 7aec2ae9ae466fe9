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

    def __init__(self, host: Host, when_well: str) -> None:
        self._host, self._well = host, (signals.OK, when_well)
        self._told: tuple[int, str] | None = None
        host.every(1.0, self._diagnose)

    def tell(self, problem: str, level: int = signals.WARN) -> None:
        if (news := (level, problem) if problem else self._well) != self._told:
            self._told = news
            self._host.log(news[1])
            self._diagnose()

    def _diagnose(self) -> None:
        if self._told:
            self._host.diagnose(*self._told)
